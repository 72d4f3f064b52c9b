import { Failure } from '../../../core/common/errors.js';
import { MICROS_PER_HOUR } from '../../../core/types/timestamp.js';
import {
  dayName,
  fractionPiece,
  halfDayName,
  type Layout,
  literal,
  type Moment,
  monthName,
  type NumberName,
  numberPiece,
  type Piece,
  printOnly,
  weekFrom,
  zonePiece,
} from './layout.js';
import { dayOfYear, weekdayOf, yearOf } from './parts.js';

/** A way to write patterns. */
export interface Notation {
  /** Matches each token of a pattern. */
  readonly tokens: RegExp;
  readonly expand?: (pattern: string) => string;
  /** The piece for a token, or undefined for an unknown one. */
  readonly pieceFor: (token: string) => Piece | undefined;
}

const STRFTIME_NUMBERS: Record<string, readonly [name: NumberName, width: number]> = {
  Y: ['year', 4],
  y: ['shortYear', 2],
  m: ['month', 2],
  d: ['day', 2],
  j: ['dayOfYear', 3],
  G: ['isoYear', 4],
  V: ['isoWeek', 2],
  u: ['isoWeekday', 1],
  w: ['weekday', 1],
  H: ['hour', 2],
  I: ['halfDayHour', 2],
  M: ['minute', 2],
  S: ['second', 2],
};

const STRFTIME_OTHERS: Record<string, () => Piece> = {
  a: () => dayName(3),
  A: dayName,
  b: () => monthName(3),
  h: () => monthName(3),
  B: monthName,
  p: halfDayName,
  g: () => fractionPiece(3),
  f: () => fractionPiece(6),
  n: () => fractionPiece(9),
  z: () => zonePiece('+00'),
  Z: () => zonePiece(''),
  U: () => printOnly((moment) => weekFrom(0, moment), 2),
  W: () => printOnly((moment) => weekFrom(1, moment), 2),
  '%': () => literal('%'),
};

const STRFTIME_SHORTHANDS: Record<string, string> = {
  '%c': '%Y-%m-%d %H:%M:%S',
  '%x': '%Y-%m-%d',
  '%F': '%Y-%m-%d',
  '%X': '%H:%M:%S',
  '%T': '%H:%M:%S',
};

export const STRFTIME: Notation = {
  tokens: /%-?.?|[^%]+/gs,
  expand: (pattern) => pattern.replace(/%./g, (token) => STRFTIME_SHORTHANDS[token] ?? token),
  pieceFor: (token) => {
    if (!token.startsWith('%')) return literal(token);
    const isUnpadded = token.startsWith('%-');
    const number = STRFTIME_NUMBERS[token.slice(isUnpadded ? 2 : 1)];
    if (!number) return STRFTIME_OTHERS[token.slice(1)]?.();
    const [name, width] = number;
    return numberPiece(name, isUnpadded ? 1 : width, width);
  },
};

/** In Java's default locale, a week runs from Sunday and belongs to the year of its Saturday. */
function saturdayOf({ days }: Moment): number {
  return days + 6 - weekdayOf(days);
}

function twoDigits(name: NumberName): (count: number) => Piece {
  return (count) => numberPiece(name, count, Math.max(count, 2));
}

function javaYear(count: number): Piece {
  return count === 2 ? numberPiece('shortYear', 2, 2) : numberPiece('year', count, Math.max(count, 4));
}

/** The piece for each of Java's letters, by how often it is repeated. */
const JAVA_LETTERS: Record<string, (count: number) => Piece> = {
  G: () => ({ print: ({ year }) => (year > 0 ? 'AD' : 'BC') }),
  y: javaYear,
  Y: (count) =>
    printOnly((moment) => yearOf(saturdayOf(moment)) % (count === 2 ? 100 : Number.POSITIVE_INFINITY), count),
  Q: (count) => printOnly(({ month }) => Math.ceil(month / 3), count),
  M: (count) => (count <= 2 ? numberPiece('month', count, 2) : monthName(count === 3 ? 3 : undefined)),
  w: (count) => printOnly((moment) => Math.ceil(dayOfYear(saturdayOf(moment)) / 7), count),
  W: (count) => printOnly(({ day, days }) => Math.ceil((day + 6 - weekdayOf(days)) / 7), count),
  D: (count) => numberPiece('dayOfYear', count, 3),
  d: twoDigits('day'),
  F: (count) => printOnly(({ day }) => Math.ceil(day / 7), count),
  E: (count) => dayName(count <= 3 ? 3 : undefined),
  // SimpleDateFormat's `u` is the day of the week, and DateTimeFormatter's `uuuu` is the year.
  u: (count) => (count < 4 ? numberPiece('isoWeekday', count, count) : javaYear(count)),
  a: halfDayName,
  H: twoDigits('hour'),
  h: twoDigits('halfDayHour'),
  k: (count) => printOnly(({ time }) => Math.floor(time / MICROS_PER_HOUR) || 24, count),
  K: (count) => printOnly(({ time }) => Math.floor(time / MICROS_PER_HOUR) % 12, count),
  m: twoDigits('minute'),
  s: twoDigits('second'),
  S: fractionPiece,
  z: () => zonePiece('UTC'),
  Z: () => zonePiece('+0000'),
  X: () => zonePiece('Z'),
};

export const JAVA: Notation = {
  tokens: /([a-zA-Z])\1*|''|'(?:[^']|'')+'|'|[^a-zA-Z']+/g,
  pieceFor: (token) => {
    if (/^[a-z]/i.test(token)) return JAVA_LETTERS[token[0]]?.(token.length);
    if (token === "'") return undefined;
    if (token === "''") return literal("'");
    return literal(token.startsWith("'") ? token.slice(1, -1).replaceAll("''", "'") : token);
  },
};

export function compile(notation: Notation, pattern: string, purpose: 'print' | 'read'): Layout | Failure {
  const expanded = notation.expand?.(pattern) ?? pattern;
  const layout: Piece[] = [];
  for (const token of (purpose === 'read' ? expanded.trim() : expanded).match(notation.tokens) ?? []) {
    const piece = notation.pieceFor(token);
    if (!piece) return new Failure('ARGUMENT', `The date pattern '${pattern}' has the unknown field ${token}.`);
    if (purpose === 'read' && !piece.read) {
      return new Failure('UNSUPPORTED', `The field ${token} of the date pattern '${pattern}' can only be printed.`);
    }
    layout.push(piece);
  }
  return layout;
}
