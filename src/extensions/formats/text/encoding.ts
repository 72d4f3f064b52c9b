import { encodeText } from '../../../core/vector/utf8.js';
import { concatBytes, hasPrefix } from '../io/bytes.js';
import { lineError, type Report } from './report.js';
import { checkUtf8, unshared } from './utf8-check.js';

// TextDecoder decodes but does not name an encoding, and a detection library would change values: chardet 2.2 misses
// UTF-16 without a byte order mark, and takes a short Windows-1252 file for Windows-1257 (`crème` becomes `crčme`).

const BYTE_ORDER_MARKS = { 'utf-8': [0xef, 0xbb, 0xbf], 'utf-16le': [0xff, 0xfe], 'utf-16be': [0xfe, 0xff] };

function markedEncoding(head: Uint8Array) {
  return Object.entries(BYTE_ORDER_MARKS).find(([, mark]) => hasPrefix(head, mark)) ?? [];
}

/** By the byte order mark, or else as UTF-16 by the zero byte in each of its ASCII characters. */
export function sniffEncoding(head: Uint8Array): string | undefined {
  const sample = head.subarray(0, 1024);
  const oddZerosLead = sample.reduce((sum, byte, at) => (byte === 0 ? sum + (at % 2 ? 1 : -1) : sum), 0);
  const unmarked = oddZerosLead > 0 ? 'utf-16le' : 'utf-16be';
  return markedEncoding(head)[0] ?? (Math.abs(oddZerosLead) > sample.length / 5 ? unmarked : undefined);
}

/** The standard name of an encoding, or undefined if the platform does not know it. */
export function encodingNamed(label: string): string | undefined {
  try {
    return new TextDecoder(label.replace(/^latin[-_]/i, 'latin').replace(/^utf[-_]?(8[-_]sig|8)$/i, 'utf-8')).encoding;
  } catch {
    return undefined;
  }
}

/** Tells damaged UTF-8, an error, from Windows-1252: valid characters beyond ASCII against invalid bytes. */
function isMostlyUtf8(bytes: Uint8Array, decoded: string): boolean {
  // A U+FFFD that the file itself holds is valid.
  const own = new TextDecoder('latin1').decode(bytes).match(/\xef\xbf\xbd/g) ?? [];
  const valid = decoded.replaceAll('\ufffd', '') + '\ufffd'.repeat(own.length);
  return (valid.match(/\P{ASCII}/gu) ?? []).length >= bytes.length - encodeText(valid).length;
}

/** The number of bytes at the end that begin a UTF-8 character and do not finish it. */
function partialCharacter(bytes: Uint8Array): number {
  return [0xc0, 0xe0, 0xf0].findIndex((leastLead, back) => bytes[bytes.length - 1 - back] >= leastLead) + 1;
}

/**
 * Turns a file into valid UTF-8, block by block. UTF-8 and Windows-1252 agree on ASCII, so the choice between them
 * waits for the first block that holds anything else, however late it comes.
 */
export class Transcoder {
  private isAtStart = true;
  private hasRepaired = false;
  private decoder: TextDecoder | undefined;
  /** The partial character that ended the last block. */
  private carry: Uint8Array = new Uint8Array(0);

  constructor(
    public encoding: string | undefined,
    private readonly report: Report,
  ) {}

  get isKnownUtf8(): boolean {
    return this.encoding === 'utf-8';
  }

  /** Whether its output so far is exactly its input, but for a byte order mark and the carried bytes. */
  get isTransparent(): boolean {
    return (this.encoding === undefined || this.isKnownUtf8) && !this.hasRepaired;
  }

  get carriedBytes(): number {
    return this.carry.length;
  }

  /** Makes it begin in the middle of a file, after a transparent transcoder. */
  resume(isKnownUtf8: boolean): void {
    this.isAtStart = false;
    if (isKnownUtf8) this.encoding = 'utf-8';
  }

  /** Gives a view of `raw` where that is UTF-8 already. `lineAt` turns an offset in `raw` into a line number. */
  toUtf8(raw: Uint8Array, isLast: boolean, lineAt: (offset: number) => number): Uint8Array {
    const fresh = this.isAtStart ? this.withoutMark(raw) : raw;
    const bytes = this.carry.length === 0 ? unshared(fresh) : concatBytes([this.carry, fresh]);
    this.isAtStart = false;
    if (this.encoding !== undefined && !this.isKnownUtf8) return this.decode(bytes, isLast, lineAt);

    const whole = bytes.subarray(0, bytes.length - (isLast ? 0 : partialCharacter(bytes)));
    this.carry = bytes.slice(whole.length);
    const validity = checkUtf8(whole);
    if (validity === 'utf-8') this.encoding = 'utf-8';
    if (validity !== 'invalid') return whole;

    const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(whole);
    const repaired = encodeText(text);
    const line = lineAt(repaired.findIndex((byte, at) => byte !== whole[at]) + raw.length - bytes.length);
    if (this.encoding === undefined && !isMostlyUtf8(whole, text)) {
      const message = 'the file is not UTF-8, so it was read as Windows-1252. The option encoding names another.';
      this.report.notice({ topic: 'encoding', line, message });
      this.encoding = 'windows-1252';
      this.carry = new Uint8Array(0);
      return this.decode(bytes, isLast, lineAt);
    }
    this.encoding = 'utf-8';
    if (!this.report.ignoreErrors) throw this.invalidText(line, 'this line');
    this.report.notice({ topic: 'encoding', line, message: 'bytes that are not UTF-8 were replaced by U+FFFD.' });
    this.hasRepaired = true;
    return repaired;
  }

  private withoutMark(head: Uint8Array): Uint8Array {
    this.encoding ??= sniffEncoding(head);
    const [marked, mark] = markedEncoding(head);
    // The option `utf-16` leaves the byte order to the mark.
    if (!mark || marked?.slice(0, 5) !== this.encoding?.slice(0, 5)) return head;
    this.encoding = marked;
    return head.subarray(mark.length);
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

  private invalidText(line: number, subject: string): Error {
    const message = `${subject} is not valid ${this.encoding?.toUpperCase()}. The file is damaged or mixes encodings`;
    return lineError(this.report.file, line, `${message}, or it needs the option encoding.`);
  }
}
