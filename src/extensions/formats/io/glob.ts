import { RE2JS } from 're2js';
import { SkepError } from '../../../core/common/errors.js';

const WILDCARD = /\*\*\/|\*\*$|\*|\?|\[[^\]/]+\]|[^*?[]+|\[/g;

export function isGlob(path: string): boolean {
  return /[*?]|\[[^\]/]+\]/.test(path);
}

function translate(piece: string): string {
  if (piece === '**/') return '(?:[^/]*/)*';
  if (piece === '**') return '.*';
  if (piece === '*') return '[^/]*';
  if (piece === '?') return '[^/]';
  if (piece.length === 1 || !piece.startsWith('[')) return RE2JS.quote(piece);
  const members = piece.slice(1, -1).replace(/[\\[]/g, '\\$&');
  return `[${members.replace(/^!/, '^')}]`;
}

/**
 * Matches paths against a pattern with `*`, `?`, `[a-z]` and `**`, in linear time. Glob libraries compile to a
 * backtracking `RegExp`, which a pattern such as `*a*a*a*a*a*a*a*a*a*ab` keeps busy for seconds on one short name.
 */
export function globMatcher(pattern: string): (path: string) => boolean {
  try {
    const expression = RE2JS.compile(pattern.replace(WILDCARD, translate), RE2JS.DOTALL);
    return (path) => expression.matches(path);
  } catch (cause) {
    throw new SkepError('FILE', `'${pattern}' is not a valid pattern of file names.`, { cause });
  }
}
