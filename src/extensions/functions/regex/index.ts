import { Failure } from '../../../core/common/errors.js';
import type { Argument, ScalarFunction } from '../../../core/functions/definition.js';
import { hiveVariant, type Resolve, rememberLast, signature } from '../../../core/functions/signatures.js';
import { checkArrayLength, TextBuilder } from '../../../core/functions/value-limits.js';
import type { Exact } from '../../../core/types/exact.js';
import { arrayOf, BIGINT, BOOLEAN, type SqlType, VARCHAR } from '../../../core/types/sql-type.js';
import type { Value } from '../../../core/types/value.js';
import { lowerText, mapCharacters } from '../text/characters.js';
import { caseKernel } from '../text/kernels.js';
import { compileLike, type LikePattern, matchKernel } from '../text/like.js';
import { compileJavaRegex, compileRegex, type Match, type Regex } from './regex.js';

type Compile<Pattern> = (pattern: string, options: string) => Pattern | Failure;

/** Compiles a constant pattern, so that a bad one is an error at once. Undefined if it may vary from row to row. */
function constantPattern<Pattern>(
  compile: Compile<Pattern>,
  pattern: Argument,
  options?: Argument,
): Pattern | undefined {
  const [source, letters] = [pattern.constant, options ? options.constant : ''];
  if (typeof source !== 'string' || typeof letters !== 'string') return undefined;
  const compiled = compile(source, letters);
  if (compiled instanceof Failure) throw compiled.toError();
  return compiled;
}

function like(compile: Compile<LikePattern>, ignoreCase = false): Resolve {
  return (args) => {
    const patternFor = rememberLast(compile);
    const resolved = signature(
      [VARCHAR, VARCHAR, VARCHAR],
      BOOLEAN,
      (text: string, source: string, escapeCharacter?: string) => {
        const pattern = patternFor(source, escapeCharacter);
        return pattern instanceof Failure ? pattern : pattern.test(ignoreCase ? lowerText(text) : text);
      },
      {
        optional: 1,
        cost: ignoreCase ? 40 : 12,
        kernel: (memory) => matchKernel(compile, ignoreCase ? caseKernel('lower', memory) : undefined),
      },
    )(args);
    return resolved && { ...resolved, canFail: !constantPattern(patternFor, args[1], args[2]) };
  };
}

/** Hive's backslash escapes only a wildcard, and is otherwise an ordinary character. */
function compileHiveLike(pattern: string, escapeCharacter: string): LikePattern | Failure {
  return escapeCharacter
    ? compileLike(pattern, escapeCharacter)
    : compileLike(pattern.replace(/\\(?![%_])/g, '\\\\'), '\\');
}

interface RegexShape {
  /** The type of an argument between the pattern and the options. */
  readonly extra?: SqlType;
  readonly required?: number;
  /** The pattern is in Java's syntax, and there are no options. */
  readonly java?: boolean;
  /** Whether the extra argument is sure not to make a row fail. */
  readonly isSafe?: (regex: Regex, extra?: Argument) => boolean;
}

/** A function of `(text, pattern[, extra][, options])`. */
function regexCall<Extra>(
  returns: SqlType,
  logic: (regex: Regex, text: string, extra: Extra, options: string) => Value | Failure,
  { extra, required = 2, java = false, isSafe = () => true }: RegexShape = {},
): Resolve {
  const types = extra ? [VARCHAR, VARCHAR, extra, VARCHAR] : [VARCHAR, VARCHAR, VARCHAR];
  return (args) => {
    if (java && args.length === types.length) return undefined;
    const regexFor = rememberLast(java ? compileJavaRegex : compileRegex);
    const scalar = (text: string, pattern: string, third: Value, fourth?: string) => {
      const options = ((extra ? fourth : third) ?? '') as string;
      const regex = regexFor(pattern, options);
      return regex instanceof Failure ? regex : logic(regex, text, third as Extra, options);
    };
    const cost = returns === BOOLEAN ? 150 : 600;
    const resolved = signature(types, returns, scalar, { optional: types.length - required, cost })(args);
    if (!resolved) return undefined;
    const regex = constantPattern(regexFor, args[1], args[types.length - 1]);
    return { ...resolved, canFail: !regex || !isSafe(regex, args[2]) };
  };
}

function noSuchGroup(regex: Regex, group: Exact): Failure | undefined {
  if (group >= 0 && group <= regex.groupCount) return undefined;
  return new Failure('ARGUMENT', `There is no group ${group} in a regular expression with ${regex.groupCount}.`);
}

function withGroup(defaultGroup: number): RegexShape {
  return {
    extra: BIGINT,
    isSafe(regex, argument) {
      const group = argument ? argument.constant : defaultGroup;
      return typeof group === 'number' && !noSuchGroup(regex, group);
    },
  };
}

function extract(regex: Regex, text: string, group: Exact = 0): string | Failure {
  if (group > regex.groupCount) return '';
  const [match] = regex.matchesIn(text);
  return noSuchGroup(regex, group) ?? match?.group(Number(group)) ?? '';
}

function hiveExtract(regex: Regex, text: string, group: Exact = 1): Value | Failure {
  const [match] = regex.matchesIn(text);
  return match ? (noSuchGroup(regex, group) ?? match.group(Number(group))) : '';
}

function extractAll(regex: Regex, text: string, group: Exact = 0): Value | Failure {
  const found: Value[] = [];
  for (const match of regex.matchesIn(text)) {
    const failure = noSuchGroup(regex, group);
    if (failure) return failure;
    checkArrayLength(found.push(match.group(Number(group))));
  }
  return found;
}

/** A replacement's literal pieces and the numbers of the groups between them. */
type Template = readonly (string | number)[];

const RE2_TEMPLATE = /\\(\d)|\\(\\)|([^\\]+)|./g;
const JAVA_TEMPLATE = /\$(\d)|\\(.)|([^\\$]+)|./gs;

/** `syntax` captures a group's number, an escaped character or plain text. Any other token gives undefined. */
function parseTemplate(replacement: string, syntax: RegExp, regex: Regex): Template | undefined {
  const template: (string | number)[] = [];
  for (const [, group, escaped, plain] of replacement.matchAll(syntax)) {
    if (group ? Number(group) > regex.groupCount : !escaped && !plain) return undefined;
    checkArrayLength(template.push(group ? Number(group) : (escaped ?? plain)));
  }
  return template;
}

function substitute(text: string, matches: Iterable<Match>, template: Template): string {
  const result = new TextBuilder();
  let copied = 0;
  for (const match of matches) {
    result.add(text.slice(copied, match.start()));
    for (const piece of template) result.add(typeof piece === 'string' ? piece : (match.group(piece) ?? ''));
    copied = match.end();
  }
  result.add(text.slice(copied));
  return result.finish();
}

/** RE2, unlike Java, does not replace an empty match that directly follows another match. */
function* replacedMatches(regex: Regex, text: string, all: boolean): Generator<Match> {
  let lastEnd = -1;
  for (const match of regex.matchesIn(text)) {
    if (match.end() > lastEnd) yield match;
    if (!all) return;
    lastEnd = match.end();
  }
}

function replace(regex: Regex, text: string, replacement: string, options: string): string {
  const template = parseTemplate(replacement, RE2_TEMPLATE, regex);
  return template ? substitute(text, replacedMatches(regex, text, options.includes('g')), template) : text;
}

function hiveReplace(regex: Regex, text: string, replacement: string): string | Failure {
  const template = parseTemplate(replacement, JAVA_TEMPLATE, regex);
  if (template) return substitute(text, regex.matchesIn(text), template);
  if (!regex.foundIn(text)) return text;
  return new Failure(
    'ARGUMENT',
    'In a replacement, $ must be followed by the number of a group, and \\ by a character.',
  );
}

/** An empty match splits nothing off the start of a part; at the end of the text it does so only in Hive. */
function split(regex: Regex, text: string, inHive: boolean): string[] {
  const parts: string[] = [];
  let partStart = 0;
  for (const match of regex.matchesIn(text)) {
    const skipped = inHive ? match.end() === 0 : match.end() === partStart;
    if (skipped || (!inHive && match.start() === text.length)) continue;
    checkArrayLength(parts.push(text.slice(partStart, match.start())));
    partStart = match.end();
  }
  return [...parts, text.slice(partStart)];
}

/** Splits as Java does. */
export function hiveSplit(regex: Regex, text: string): string[] {
  return split(regex, text, true);
}

const TEXTS = arrayOf(VARCHAR);

export const PATTERN_FUNCTIONS: readonly ScalarFunction[] = [
  {
    name: 'like',
    usage: 'text LIKE pattern [ESCAPE character]',
    description: 'Whether the whole text matches. `%` stands for any text and `_` for one character.',
    example: ["'beehive' LIKE 'b_e%'", 'true'],
    resolve: like(compileLike),
  },
  {
    name: 'ilike',
    usage: 'text ILIKE pattern [ESCAPE character]',
    description: 'LIKE, ignoring case.',
    example: ["'Beehive' ILIKE '%HIVE'", 'true'],
    resolve: like((pattern, escapeCharacter) => compileLike(lowerText(pattern), lowerText(escapeCharacter)), true),
  },
  {
    name: 'regexp_matches',
    aliases: ['rlike', 'regexp_like'],
    usage: 'regexp_matches(text, regex[, options])',
    description:
      "Whether the regular expression, in RE2's syntax, matches anywhere; also `text RLIKE regex`. Options: `i` ignores case, `s` lets `.` match a newline, `l` takes the pattern literally.",
    example: ["regexp_matches('beehive', 'e+h')", 'true'],
    resolve: regexCall(BOOLEAN, (regex, text) => regex.foundIn(text)),
  },
  {
    name: 'regexp_full_match',
    aliases: ['similar to'],
    usage: 'regexp_full_match(text, regex[, options])',
    description: 'Whether the regular expression matches the whole text; also `text SIMILAR TO regex`.',
    example: ["regexp_full_match('beehive', 'e+h')", 'false'],
    resolve: regexCall(BOOLEAN, (regex, text) => regex.matchesAll(text)),
  },
  {
    name: 'regexp_extract',
    usage: 'regexp_extract(text, regex[, group[, options]])',
    description: 'The first match, or a group of it. Without one, the empty text.',
    example: ["regexp_extract('ab-123', '(\\w+)-(\\d+)', 2)", '123'],
    resolve: regexCall(VARCHAR, extract, withGroup(0)),
  },
  {
    name: 'regexp_extract_all',
    usage: 'regexp_extract_all(text, regex[, group[, options]])',
    description: 'Every match, or a group of each.',
    example: ["regexp_extract_all('a1b22', '\\d+')", '[1, 22]'],
    resolve: regexCall(TEXTS, extractAll, withGroup(0)),
  },
  {
    name: 'regexp_replace',
    usage: 'regexp_replace(text, regex, replacement[, options])',
    description: 'Replaces the first match, or with the option `g` every match. `\\1` to `\\9` stand for groups.',
    example: ["regexp_replace('a1b22', '(\\d+)', '<\\1>', 'g')", 'a<1>b<22>'],
    resolve: regexCall(VARCHAR, replace, { extra: VARCHAR, required: 3 }),
  },
  {
    name: 'regexp_split_to_array',
    aliases: ['string_split_regex', 'str_split_regex'],
    usage: 'regexp_split_to_array(text, regex[, options])',
    description: 'The parts of the text between matches.',
    example: ["regexp_split_to_array('a1b22c', '\\d+')", '[a, b, c]'],
    resolve: regexCall(TEXTS, (regex, text) => split(regex, text, false)),
  },
  {
    name: 'regexp_escape',
    usage: 'regexp_escape(text)',
    description: 'A regular expression that matches the text literally.',
    example: ["regexp_escape('a.b')", 'a\\.b'],
    resolve: signature(
      [VARCHAR],
      VARCHAR,
      (text: string) => mapCharacters(text, (each) => (/[\w\u0080-\uffff]/.test(each) ? each : `\\${each}`)),
      { cost: 200 },
    ),
  },
  hiveVariant({
    name: 'like',
    usage: 'text LIKE pattern',
    description: 'A backslash escapes `%` and `_`.',
    example: ["'50%' LIKE '50\\%'", 'true'],
    resolve: like(compileHiveLike),
  }),
  hiveVariant({
    name: 'rlike',
    aliases: ['regexp'],
    usage: 'text RLIKE regex',
    description: 'An empty regular expression matches nothing.',
    example: ["'bee' RLIKE ''", 'false'],
    resolve: regexCall(BOOLEAN, (regex, text) => regex.source !== '' && regex.foundIn(text), { java: true }),
  }),
  hiveVariant({
    name: 'regexp_extract',
    usage: 'regexp_extract(text, regex[, group])',
    description: 'The group is 1 unless given. One that took no part in the match is NULL.',
    example: ["regexp_extract('ab-123', '([a-z]+)-([0-9]+)')", 'ab'],
    resolve: regexCall(VARCHAR, hiveExtract, { ...withGroup(1), java: true }),
  }),
  hiveVariant({
    name: 'regexp_replace',
    usage: 'regexp_replace(text, regex, replacement)',
    description: 'Replaces every match. `$1` to `$9` stand for groups.',
    example: ["regexp_replace('a1b22', '([0-9]+)', '<$1>')", 'a<1>b<22>'],
    resolve: regexCall(VARCHAR, hiveReplace, {
      java: true,
      extra: VARCHAR,
      required: 3,
      isSafe: (regex, replacement) =>
        typeof replacement?.constant === 'string' &&
        parseTemplate(replacement.constant, JAVA_TEMPLATE, regex) !== undefined,
    }),
  }),
  hiveVariant({
    name: 'split',
    usage: 'split(text, regex)',
    description: 'The separator is a regular expression.',
    example: ["split('a1b22c', '[0-9]+')", '[a, b, c]'],
    resolve: regexCall(TEXTS, hiveSplit, { java: true }),
  }),
];
