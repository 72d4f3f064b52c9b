import { errorAt, locate, SkepError } from '../common/errors.js';
import type { Dialect } from '../common/settings.js';
import { SqlLexer } from '../parser/generated/SqlLexer.js';
import { ScriptLexer } from '../parser/lexer.js';
import type { QueryParameters } from './options.js';

/** SQL together with the values of its parameters. Only the `sql` tag makes one. */
export class SqlFragment {
  /** The text around the holes, so one more than there are values. */
  readonly #pieces: readonly string[];
  readonly #values: readonly unknown[];

  private constructor(pieces: readonly string[], values: readonly unknown[]) {
    this.#pieces = pieces;
    this.#values = values;
  }

  /** The SQL, with `$1`, `$2`… in its holes. */
  get text(): string {
    return SqlFragment.render(this).text;
  }

  /** The value of each hole, in order. */
  get values(): readonly unknown[] {
    return [...this.#values];
  }

  /** @internal */
  static of(strings: readonly string[], holes: readonly unknown[]): SqlFragment {
    const pieces = [strings[0]];
    const values: unknown[] = [];
    for (const [index, hole] of holes.entries()) {
      const inner = hole instanceof SqlFragment ? hole : new SqlFragment(['', ''], [hole]);
      const [first, ...others] = inner.#pieces;
      pieces.push(joined(pieces.pop() as string, first));
      for (const piece of others) pieces.push(piece);
      for (const value of inner.#values) values.push(value);
      // A comment at the end of the inner text must not swallow the rest of the outer line.
      const ending = inner.#pieces.some((piece) => piece.includes('--')) ? '\n' : '';
      pieces.push(joined(pieces.pop() + ending, strings[index + 1]));
    }
    return new SqlFragment(pieces, values);
  }

  /** @internal The text, and the offset of each hole in it. */
  static render(fragment: SqlFragment): { text: string; holes: number[] } {
    const [first, ...others] = fragment.#pieces;
    const holes: number[] = [];
    let text = first;
    for (const [index, piece] of others.entries()) {
      if (!APART.test(fragment.#pieces[index].slice(-1))) text += ' ';
      holes.push(text.length);
      text += joined(`$${index + 1}`, piece);
    }
    return { text, holes };
  }
}

const APART = /^[\s(),;]?$/;

/** Keeps the last token of one text and the first of the next from running together. */
function joined(left: string, right: string): string {
  return APART.test(left.slice(-1)) || APART.test(right.slice(0, 1)) ? left + right : `${left} ${right}`;
}

/**
 * A template tag whose holes become parameters, never text. A hole that holds another `sql` template is spliced in
 * with its own parameters.
 *
 * @example
 * const recent = sql`day >= ${since}`;
 * await db.query(sql`SELECT * FROM orders WHERE id IN ${ids} AND ${recent}`);
 */
export function sql(strings: TemplateStringsArray, ...holes: unknown[]): SqlFragment {
  if (!Array.isArray(strings?.raw)) throw new SkepError('ARGUMENT', 'sql is a template tag: write sql`SELECT …`.');
  if (strings.some((text) => text === undefined)) {
    throw new SkepError('ARGUMENT', 'The template has an invalid escape. Write a backslash as \\\\.');
  }
  return SqlFragment.of(strings, holes);
}

/** Refuses a hole that would be read as text, and a numbered parameter that would take a hole's value. */
function checkHoles(text: string, holes: readonly number[], dialect: Dialect): void {
  const lexer = new ScriptLexer(text);
  let next = 0;
  for (let token = lexer.read(dialect); token.type !== SqlLexer.EOF; token = lexer.read(dialect)) {
    while (holes[next] < token.start) next++;
    if (holes[next] === token.start) continue;
    if (holes[next] < token.end) {
      throw errorAt(token, 'ARGUMENT', 'A hole of the sql tag is inside quotes. Put the whole value in the hole.');
    }
    if (token.type === SqlLexer.PARAMETER && /^.\d*$/.test(token.text)) {
      throw errorAt(token, 'ARGUMENT', 'A template with holes can have other parameters only by name, as in $name.');
    }
  }
}

/** @internal The text to parse, and the values of any holes in it. */
export function readSource(source: unknown, dialect: Dialect): { text: string; values: readonly unknown[] } {
  if (typeof source === 'string') return { text: source, values: [] };
  if (!(source instanceof SqlFragment)) {
    throw new SkepError('ARGUMENT', `The SQL must be a string or an sql template, not ${typeof source}.`);
  }
  const { text, holes } = SqlFragment.render(source);
  try {
    if (holes.length > 0) checkHoles(text, holes, dialect);
  } catch (error) {
    throw error instanceof SkepError ? locate(error, text) : error;
  }
  return { text, values: source.values };
}

/** @internal A copy of the caller's parameters, with the values of a template's holes. */
export function parametersWith(holes: readonly unknown[], given: QueryParameters | undefined): QueryParameters {
  if (given === undefined || given === null) return holes;
  if (Array.isArray(given)) {
    if (holes.length === 0 || given.length === 0) return [...holes, ...given];
    throw new SkepError('ARGUMENT', 'A template with holes takes no array of parameters.');
  }
  if (Object.prototype.toString.call(given) !== '[object Object]') {
    throw new SkepError('ARGUMENT', 'The parameters must be in an array or a plain object.');
  }
  const { signal, onProgress } = given as Record<string, unknown>;
  if (signal instanceof AbortSignal || typeof onProgress === 'function') {
    throw new SkepError('ARGUMENT', 'Options come after the parameters, as in query(sql, [], { signal }).');
  }
  return { ...given, ...Object.fromEntries(holes.map((value, index) => [index + 1, value])) };
}
