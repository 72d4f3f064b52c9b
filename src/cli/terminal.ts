import { isatty } from 'node:tty';
import { complete } from '../core/common/work.js';
import { writeAll } from '../platform/node/descriptors.js';

export const STDOUT = 1;
export const STDERR = 2;
type Descriptor = typeof STDOUT | typeof STDERR;

const STYLES = { bold: 1, dim: 2, red: 31, yellow: 33 };
export type Paint = (style: keyof typeof STYLES, text: string) => string;

export const plain: Paint = (_style, text) => text;

function streamOf(descriptor: Descriptor): NodeJS.WriteStream {
  return descriptor === STDOUT ? process.stdout : process.stderr;
}

/** Node's `hasColors` honours NO_COLOR and TERM=dumb. */
export function paintFor(descriptor: Descriptor): Paint {
  if (!isatty(descriptor) || !streamOf(descriptor).hasColors()) return plain;
  return (style, text) => `\x1b[${STYLES[style]}m${text}\x1b[0m`;
}

/** In columns. A pipe or a file has no limit. */
export function widthOf(descriptor: Descriptor): number {
  return isatty(descriptor) ? streamOf(descriptor).columns || 80 : Number.POSITIVE_INFINITY;
}

/** Control characters, and those that reorder the text around them. */
const UNSAFE = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;
const ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Makes data safe to show: nothing in it can move the cursor or command the terminal. */
export function escapeControls(text: string): string {
  return text.replace(UNSAFE, (character) => {
    const code = character.charCodeAt(0);
    return (
      ESCAPES[character] ??
      (code < 0x100 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u${code.toString(16).padStart(4, '0')}`)
    );
  });
}

export function escapeLines(text: string): string {
  return text.split('\n').map(escapeControls).join('\n');
}

/** Returns once the text has been taken, so nothing piles up in memory or is lost at exit. */
export function print(descriptor: Descriptor, text: string): void {
  complete(writeAll(descriptor, descriptor === STDOUT ? 'stdout' : 'stderr', Buffer.from(text)));
}

/** A message has nowhere else to go, so one that cannot be written is dropped. */
function tell(text: string): void {
  try {
    print(STDERR, `${text}\n`);
  } catch {}
}

export function note(message: string): void {
  tell(paintFor(STDERR)('dim', message));
}

export function warn(message: string): void {
  tell(`${paintFor(STDERR)('yellow', 'Warning:')} ${escapeLines(message)}`);
}

export function reportError(message: string): void {
  tell(`${paintFor(STDERR)('red', 'Error:')} ${escapeLines(message)}`);
}

export function counted(count: number, noun: string): string {
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ',')} ${noun}${count === 1 ? '' : 's'}`;
}
