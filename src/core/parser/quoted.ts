import type { Dialect } from './tokens.js';

/** How a quoted text ends, and how it holds characters that cannot stand for themselves. */
export interface Quoting {
  readonly closer: string;
  /** Whether the closer, written twice, stands for itself. */
  readonly doubling: boolean;
  readonly unescape?: (text: string) => string;
}

const HIVE_ESCAPE = /\\(?:u([0-9a-fA-F]{4})|([01][0-7]{2})|(.))/gs;
// `\%` and `\_` keep their backslash, for LIKE.
const HIVE_LETTERS: Record<string, string> = {
  0: '\0',
  b: '\b',
  n: '\n',
  r: '\r',
  t: '\t',
  Z: '\x1a',
  '%': '\\%',
  _: '\\_',
};

function unescapeHive(text: string): string {
  return text.replace(HIVE_ESCAPE, (_, hex?: string, octal?: string, letter = '') => {
    if (hex) return String.fromCharCode(Number.parseInt(hex, 16));
    if (octal) return String.fromCharCode(Number.parseInt(octal, 8));
    return HIVE_LETTERS[letter] ?? letter;
  });
}

const POSTGRES_ESCAPE =
  /((?:\\x[\da-fA-F]{1,2}|\\[0-7]{1,3})+)|\\(u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|\\(.)/gs;
const POSTGRES_LETTERS: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

/** In `E'…'`, a run of octal and hexadecimal escapes spells UTF-8 bytes. */
function decodeByteEscapes(escapes: string): string {
  const codes = escapes.slice(1).split('\\');
  const bytes = codes.map((code) => (code[0] === 'x' ? Number.parseInt(code.slice(1), 16) : Number.parseInt(code, 8)));
  return new TextDecoder().decode(Uint8Array.from(bytes));
}

function unescapePostgres(text: string): string {
  return text.replace(POSTGRES_ESCAPE, (_, bytes?: string, unicode?: string, letter = '') => {
    if (bytes) return decodeByteEscapes(bytes);
    if (unicode) return String.fromCodePoint(Number.parseInt(unicode.slice(1), 16));
    return POSTGRES_LETTERS[letter] ?? letter;
  });
}

/** The rules for the text that follows an opening such as `'`, `E'` or `$$`. */
export function quotingOf(opening: string, dialect: Dialect): Quoting {
  if (opening === '$$') return { closer: opening, doubling: false };
  const closer = opening[opening.length - 1];
  if (opening === "E'" || opening === "e'") return { closer, doubling: true, unescape: unescapePostgres };
  const isHiveString = dialect === 'hive' && (opening === "'" || opening === '"');
  return isHiveString ? { closer, doubling: false, unescape: unescapeHive } : { closer, doubling: true };
}

function isEscaped(sql: string, index: number): boolean {
  let backslashes = 0;
  while (sql[index - backslashes - 1] === '\\') backslashes++;
  return backslashes % 2 === 1;
}

/** Reads from just after the opening. Gives undefined if the text never closes. */
export function readQuoted(sql: string, start: number, quoting: Quoting): { value: string; end: number } | undefined {
  const { closer, doubling } = quoting;
  let value = '';
  let pieceStart = start;
  for (let at = sql.indexOf(closer, start); at >= 0; at = sql.indexOf(closer, at + 1)) {
    if (quoting.unescape && isEscaped(sql, at)) continue;
    value += sql.slice(pieceStart, at);
    if (!doubling || sql[at + 1] !== closer) {
      return { value: quoting.unescape ? quoting.unescape(value) : value, end: at + closer.length };
    }
    pieceStart = ++at;
  }
  return undefined;
}
