// The values of quoted tokens. The grammar has already found where each ends.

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

/** The value of a string or a quoted name of Sql.g4, such as `'it''s'`, `E'a\n'`, `$$a$$` or `"a"`. */
export function unquote(text: string): string {
  if (text.startsWith('$$')) return text.slice(2, -2);
  const quote = text[text.length - 1];
  const body = text.slice(text.indexOf(quote) + 1, -1).replaceAll(quote + quote, quote);
  return text[0] === 'E' || text[0] === 'e' ? unescapePostgres(body) : body;
}

/** The value of a string of HiveStringLexer.g4. */
export function unquoteHive(text: string): string {
  return unescapeHive(text.slice(1, -1));
}
