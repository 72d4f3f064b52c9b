import { encodeText } from '../../../core/vector/utf8.js';
import { concatBytes, hasPrefix } from '../io/bytes.js';
import { lineError, type Report } from './report.js';

const BYTE_ORDER_MARKS = [
  { encoding: 'utf-8', bytes: [0xef, 0xbb, 0xbf] },
  { encoding: 'utf-16le', bytes: [0xff, 0xfe] },
  { encoding: 'utf-16be', bytes: [0xfe, 0xff] },
];

/** The standard name of an encoding, or undefined if the platform does not know it. */
export function encodingNamed(label: string): string | undefined {
  try {
    return new TextDecoder(label.replace(/^latin[-_]/i, 'latin').replace(/^utf[-_]?(8[-_]sig|8)$/i, 'utf-8')).encoding;
  } catch {
    return undefined;
  }
}

/** Without a byte order mark, UTF-16 shows in the zero byte of each Latin letter, digit and separator. */
function unmarkedUtf16(head: Uint8Array): string | undefined {
  const zeros = [0, 0];
  const length = Math.min(head.length, 1024);
  for (let at = 0; at < length; at++) if (head[at] === 0) zeros[at & 1]++;
  const [even, odd] = zeros;
  if (Math.abs(odd - even) <= length / 5) return undefined;
  return odd > even ? 'utf-16le' : 'utf-16be';
}

function isAscii(bytes: Uint8Array): boolean {
  const lead = -bytes.byteOffset & 3;
  const count = (Math.max(0, bytes.length - lead) >> 4) << 2;
  const words = count > 0 ? new Int32Array(bytes.buffer, bytes.byteOffset + lead, count) : new Int32Array(0);
  const edges = [...bytes.subarray(0, lead), ...bytes.subarray(lead + 4 * count)];
  return (unionOfBits(words) & 0x80808080) === 0 && edges.every((byte) => byte < 0x80);
}

function unionOfBits(words: Int32Array): number {
  let bits = 0;
  for (let at = 0; at < words.length; at += 4) bits |= words[at] | words[at + 1] | words[at + 2] | words[at + 3];
  return bits;
}

function sequenceLength(lead: number): number {
  if (lead < 0xc2 || lead > 0xf4) return lead < 0x80 ? 1 : 0;
  if (lead < 0xe0) return 2;
  return lead < 0xf0 ? 3 : 4;
}

/** The length of the UTF-8 character at `at`, or 0 if none begins there. */
function characterLength(bytes: Uint8Array, at: number): number {
  const lead = bytes[at];
  const length = sequenceLength(lead);
  for (let i = 1; i < length; i++) if ((bytes[at + i] & 0xc0) !== 0x80) return 0;
  const second = bytes[at + 1];
  const isOverlong = (lead === 0xe0 && second < 0xa0) || (lead === 0xf0 && second < 0x90);
  const isNoCharacter = (lead === 0xed && second >= 0xa0) || (lead === 0xf4 && second >= 0x90);
  return isOverlong || isNoCharacter ? 0 : length;
}

/** Counts the valid characters beyond ASCII and the bytes that belong to no character. */
function surveyUtf8(bytes: Uint8Array): { valid: number; invalid: number; firstInvalid: number } {
  const survey = { valid: 0, invalid: 0, firstInvalid: 0 };
  for (let at = 0; at < bytes.length; at++) {
    if (bytes[at] < 0x80) continue;
    const length = characterLength(bytes, at);
    if (length > 0) {
      survey.valid++;
      at += length - 1;
    } else if (survey.invalid++ === 0) survey.firstInvalid = at;
  }
  return survey;
}

/** Whether the bytes are ASCII or, in a file that is known to be UTF-8, valid as that. */
export function isCleanText(bytes: Uint8Array, isKnownUtf8: boolean): boolean {
  return isAscii(bytes) || (isKnownUtf8 && surveyUtf8(bytes).invalid === 0);
}

/** The length of the bytes without a last character that is cut short. */
function wholeCharacters(bytes: Uint8Array): number {
  for (let at = Math.max(0, bytes.length - 3); at < bytes.length; at++) {
    if (at + sequenceLength(bytes[at]) > bytes.length) return at;
  }
  return bytes.length;
}

/**
 * Turns a file into valid UTF-8, stretch by stretch. UTF-8 and Windows-1252 agree on ASCII, so the choice between them
 * waits for the first stretch that holds anything else, however late it comes.
 */
export class Transcoder {
  private isAtStart = true;
  private decoder: TextDecoder | undefined;
  /** The beginning of a UTF-8 character that the last stretch cut short. */
  private held: Uint8Array = new Uint8Array(0);

  constructor(
    private encoding: string | undefined,
    private readonly report: Report,
  ) {}

  get isKnownUtf8(): boolean {
    return this.encoding === 'utf-8';
  }

  /** Whether what it has given so far is exactly what it was given. */
  get isTransparent(): boolean {
    return (this.encoding === undefined || this.isKnownUtf8) && this.held.length === 0;
  }

  /** Gives a view of `raw` where that is UTF-8 already. `lineAt` turns an offset in `raw` into a line number. */
  toUtf8(raw: Uint8Array, isLast: boolean, lineAt: (offset: number) => number): Uint8Array {
    const fresh = this.isAtStart ? this.withoutMark(raw) : raw;
    const bytes = this.held.length === 0 ? fresh : concatBytes([this.held, fresh]);
    this.isAtStart = false;
    if (this.encoding !== undefined && this.encoding !== 'utf-8') return this.decode(bytes, isLast, lineAt);
    if (isAscii(bytes)) return bytes;

    const whole = bytes.subarray(0, isLast ? bytes.length : wholeCharacters(bytes));
    this.held = bytes.slice(whole.length);
    const { valid, invalid, firstInvalid } = surveyUtf8(whole);
    if (valid >= Math.max(1, invalid)) this.encoding = 'utf-8';
    if (invalid === 0) return whole;

    const line = lineAt(firstInvalid + raw.length - bytes.length);
    if (this.encoding === undefined) {
      const message = 'the file is not UTF-8, so it was read as Windows-1252. The option encoding names another.';
      this.report.notice({ topic: 'encoding', line, message });
      this.encoding = 'windows-1252';
      this.held = new Uint8Array(0);
      return this.decode(bytes, isLast, lineAt);
    }
    if (!this.report.ignoreErrors) throw this.invalidText(line, 'this line');
    this.report.notice({ topic: 'encoding', line, message: 'bytes that are not UTF-8 were replaced by U+FFFD.' });
    return encodeText(new TextDecoder('utf-8', { ignoreBOM: true }).decode(whole));
  }

  private withoutMark(head: Uint8Array): Uint8Array {
    const mark = BYTE_ORDER_MARKS.find(({ bytes }) => hasPrefix(head, bytes));
    // `utf-16` leaves the byte order to the mark.
    if (mark && (this.encoding ?? mark.encoding).slice(0, 5) === mark.encoding.slice(0, 5)) {
      this.encoding = mark.encoding;
      return head.subarray(mark.bytes.length);
    }
    this.encoding ??= unmarkedUtf16(head);
    return head;
  }

  private decode(bytes: Uint8Array, isLast: boolean, lineAt: (offset: number) => number): Uint8Array {
    this.decoder ??= new TextDecoder(this.encoding, { fatal: true, ignoreBOM: true });
    try {
      // Unless it streams, Node's decoder takes Windows-1252 for Latin-1, which lacks the euro sign and curly quotes.
      return encodeText(this.decoder.decode(bytes, { stream: true }) + (isLast ? this.decoder.decode() : ''));
    } catch {
      throw this.invalidText(lineAt(0), 'the text from here on');
    }
  }

  private invalidText(line: number, place: string): Error {
    const message = `${place} is not valid ${this.encoding?.toUpperCase()}. The file is damaged or mixes encodings`;
    return lineError(this.report.file, line, `${message}, or it needs the option encoding.`);
  }
}
