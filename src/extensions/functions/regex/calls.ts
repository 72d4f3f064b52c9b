import { Failure } from '../../../core/common/errors.js';
import type { Argument } from '../../../core/functions/definition.js';
import { type Resolve, signature } from '../../../core/functions/signatures.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import { arrayOf, BIGINT, BOOLEAN, type SqlType, VARCHAR } from '../../../core/types/sql-type.js';
import type { Value } from '../../../core/types/value.js';
import { rememberLast } from '../common/remember-last.js';
import { allocating, byteKernel, bytePredicate, type Evaluate, type Select } from '../text/byte-kernel.js';
import { lowerText } from '../text/characters.js';
import { TEXT_KERNELS } from '../text/kernel-loader.js';
import type { LikePattern } from '../text/like.js';
import { REGEX_KERNELS } from './kernel-loader.js';
import type * as Kernels from './kernels.js';
import { compileRegex, noSuchGroup, type Regex } from './regex.js';

export const TEXTS = arrayOf(VARCHAR);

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

export function like(compile: Compile<LikePattern>, ignoreCase = false): Resolve {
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
        kernel: TEXT_KERNELS.kernel(({ matchKernel, changingCase }, memory) =>
          matchKernel(compile, ignoreCase ? changingCase('lower', memory) : undefined),
        ),
      },
    )(args);
    return resolved && { ...resolved, canFail: !constantPattern(patternFor, args[1], args[2]) };
  };
}

type OnBytes<Work> = (
  kernels: typeof Kernels,
  regex: Regex,
  memory: Allocator,
  extra: never,
  options: string,
) => Work | undefined;

export interface RegexShape {
  /** The type of an argument between the pattern and the options. */
  readonly extra?: SqlType;
  readonly required?: number;
  readonly compile?: Compile<Regex>;
  readonly takesOptions?: boolean;
  /** Whether the extra argument is sure not to make a row fail. */
  readonly isSafe?: (regex: Regex, extra?: Argument) => boolean;
  /** The same logic on bytes, for a constant pattern: `select` for a predicate, and else `evaluate`. */
  readonly select?: OnBytes<Select>;
  readonly evaluate?: OnBytes<Evaluate>;
}

/** A function of `(text, pattern[, extra][, options])`. */
export function regexCall<Extra>(
  returns: SqlType,
  logic: (regex: Regex, text: string, extra: Extra, options: string) => Value | Failure,
  shape: RegexShape,
): Resolve {
  const { extra, required = 2, compile = compileRegex, takesOptions = true, isSafe = () => true } = shape;
  const types = extra ? [VARCHAR, VARCHAR, extra, VARCHAR] : [VARCHAR, VARCHAR, VARCHAR];
  return (args) => {
    if (!takesOptions && args.length === types.length) return undefined;
    const regexFor = rememberLast(compile);
    const optionsOf = (third: Value, fourth?: string) => ((extra ? fourth : third) ?? '') as string;
    const scalar = (text: string, pattern: string, third: Value, fourth?: string) => {
      const options = optionsOf(third, fourth);
      const regex = regexFor(pattern, options);
      return regex instanceof Failure ? regex : logic(regex, text, third as Extra, options);
    };
    const kernel = REGEX_KERNELS.kernel((kernels, memory) => {
      const prepare = <Work>(onBytes?: OnBytes<Work>) =>
        allocating(memory, (own, pattern: string, third: never, fourth?: string) => {
          const options = optionsOf(third, fourth);
          const regex = regexFor(pattern, options);
          return regex instanceof Failure ? undefined : onBytes?.(kernels, regex, own, third, options);
        });
      return shape.select ? bytePredicate(prepare(shape.select)) : byteKernel(prepare(shape.evaluate));
    });
    const cost = returns === BOOLEAN ? 60 : 150;
    const resolved = signature(types, returns, scalar, { optional: types.length - required, cost, kernel })(args);
    if (!resolved) return undefined;
    const regex = constantPattern(regexFor, args[1], args[types.length - 1]);
    return { ...resolved, canFail: !regex || !isSafe(regex, args[2]) };
  };
}

export function withGroup(defaultGroup: number): RegexShape {
  return {
    extra: BIGINT,
    isSafe(regex, argument) {
      const group = argument ? argument.constant : defaultGroup;
      return typeof group === 'number' && !noSuchGroup(regex, group);
    },
  };
}
