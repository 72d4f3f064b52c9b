import { Failure } from '../../../core/common/errors.js';
import type { ScalarFunction } from '../../../core/functions/definition.js';
import type { Exact } from '../../../core/types/exact.js';
import { BOOLEAN, VARCHAR } from '../../../core/types/sql-type.js';
import type { Value } from '../../../core/types/value.js';
import { like, noSuchGroup, type RegexShape, regexCall, TEXTS, withGroup } from '../../functions/regex/calls.js';
import { extracting, replacing, selectMatching, splittingAtMatches } from '../../functions/regex/kernels.js';
import { parseTemplate, type SplitRule, split, substitute } from '../../functions/regex/matches.js';
import { compileRegex, type Regex } from '../../functions/regex/regex.js';
import { compileLike, type LikePattern } from '../../functions/text/like.js';

const JAVA_CLASS =
  /\\(?:([pP])\{(Lower|Upper|ASCII|Alpha|Digit|Alnum|Punct|Graph|Print|Blank|Cntrl|XDigit|Space)\}|u([\da-fA-F]{4})|Q.*?(?:\\E|$)|.)|\[\^?\]?|\]/gs;

/** Compiles a pattern in Java's syntax, whose named classes and `\uXXXX` RE2 spells differently. */
export function compileJavaRegex(pattern: string): Regex | Failure {
  let inBrackets = false;
  let hasSetOperation = false;
  const translated = pattern.replace(JAVA_CLASS, (token, sign?: string, name?: string, hex?: string) => {
    if (token[0] !== '\\') {
      hasSetOperation ||= inBrackets && token !== ']';
      inBrackets = token !== ']';
    }
    if (!name) return hex ? `\\x{${hex}}` : token;
    const posix = `[:${sign === 'P' ? '^' : ''}${name.toLowerCase()}:]`;
    return inBrackets ? posix : `[${posix}]`;
  });
  // RE2 would read `[a-z&&[^x]]` without complaint, and mean something else.
  if (hasSetOperation) return new Failure('UNSUPPORTED', 'Skep does not support a character class inside another.');
  return compileRegex(translated, '');
}

const JAVA_SYNTAX: RegexShape = { compile: compileJavaRegex, takesOptions: false };

/** Hive's backslash escapes only a wildcard, and is otherwise an ordinary character. */
function compileHiveLike(pattern: string, escapeCharacter: string): LikePattern | Failure {
  return escapeCharacter
    ? compileLike(pattern, escapeCharacter)
    : compileLike(pattern.replace(/\\(?![%_])/g, '\\\\'), '\\');
}

function hiveExtract(regex: Regex, text: string, group: Exact = 1): Value | Failure {
  const [match] = regex.matchesIn(text);
  return match ? (noSuchGroup(regex, group) ?? match.group(Number(group))) : '';
}

const JAVA_TEMPLATE = /\$(\d)|\\(.)|([^\\$]+)|./gs;

function hiveReplace(regex: Regex, text: string, replacement: string): string | Failure {
  const template = parseTemplate(replacement, JAVA_TEMPLATE, regex);
  if (template) return substitute(text, regex.matchesIn(text), template);
  if (!regex.foundIn(text)) return text;
  return new Failure(
    'ARGUMENT',
    'In a replacement, $ must be followed by the number of a group, and \\ by a character.',
  );
}

/** As in Java, an empty match splits nothing off only at the start of the text. */
const JAVA_SPLIT: SplitRule = (_start, end) => end === 0;

export function hiveSplit(regex: Regex, text: string): string[] {
  return split(regex, text, JAVA_SPLIT);
}

export const PATTERN_VARIANTS: readonly ScalarFunction[] = [
  {
    name: 'like',
    usage: 'text LIKE pattern',
    description: 'A backslash escapes `%` and `_`.',
    example: ["'50%' LIKE '50\\%'", 'true'],
    resolve: like(compileHiveLike),
  },
  {
    name: 'rlike',
    aliases: ['regexp'],
    usage: 'text RLIKE regex',
    description: 'An empty regular expression matches nothing.',
    example: ["'bee' RLIKE ''", 'false'],
    resolve: regexCall(BOOLEAN, (regex, text) => regex.source !== '' && regex.foundIn(text), {
      ...JAVA_SYNTAX,
      select: (regex, memory) => (regex.source === '' ? undefined : selectMatching(regex, memory, 'part')),
    }),
  },
  {
    name: 'regexp_extract',
    usage: 'regexp_extract(text, regex[, group])',
    description: 'The group is 1 unless given. One that took no part in the match is NULL.',
    example: ["regexp_extract('ab-123', '([a-z]+)-([0-9]+)')", 'ab'],
    resolve: regexCall(VARCHAR, hiveExtract, {
      ...withGroup(1),
      ...JAVA_SYNTAX,
      evaluate: (regex, memory, group) => extracting(regex, memory, group ?? 1, null),
    }),
  },
  {
    name: 'regexp_replace',
    usage: 'regexp_replace(text, regex, replacement)',
    description: 'Replaces every match. `$1` to `$9` stand for groups.',
    example: ["regexp_replace('a1b22', '([0-9]+)', '<$1>')", 'a<1>b<22>'],
    resolve: regexCall(VARCHAR, hiveReplace, {
      ...JAVA_SYNTAX,
      extra: VARCHAR,
      required: 3,
      evaluate: (regex, memory, replacement) =>
        replacing(regex, memory, parseTemplate(replacement, JAVA_TEMPLATE, regex), 'all'),
      isSafe: (regex, replacement) =>
        typeof replacement?.constant === 'string' &&
        parseTemplate(replacement.constant, JAVA_TEMPLATE, regex) !== undefined,
    }),
  },
  {
    name: 'split',
    usage: 'split(text, regex)',
    description: 'The separator is a regular expression.',
    example: ["split('a1b22c', '[0-9]+')", '[a, b, c]'],
    resolve: regexCall(TEXTS, hiveSplit, {
      ...JAVA_SYNTAX,
      evaluate: (regex, memory) => splittingAtMatches(regex, memory, JAVA_SPLIT),
    }),
  },
];
