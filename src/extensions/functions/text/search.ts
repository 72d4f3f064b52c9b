import type { Kernel, ScalarFunction } from '../../../core/functions/definition.js';
import { type Resolve, signature } from '../../../core/functions/signatures.js';
import { TextBuilder } from '../../../core/functions/value-limits.js';
import type { Exact } from '../../../core/types/exact.js';
import { BIGINT, BOOLEAN, INTEGER, VARCHAR } from '../../../core/types/sql-type.js';
import { encodeText } from '../../../core/vector/utf8.js';
import { rememberLast } from '../common/remember-last.js';
import { either } from '../common/resolvers.js';
import { arrayContains } from '../nested/arrays.js';
import { mapContains } from '../nested/maps.js';
import { characterCount, mapCharacters, sliceText } from './characters.js';
import { TEXT_KERNELS } from './kernel-loader.js';
import { LikePattern } from './like.js';
import { findOccurrence, forEachPart } from './occurrences.js';
import type { Place } from './search-kernels.js';

/** A test that, for a constant part, runs as a LIKE pattern. */
function partTest(test: (text: string, part: string) => boolean, place: Place, cost: number): Resolve {
  const piecesFor = (part: string) => [...(place === 'start' ? [] : ['']), part, ...(place === 'end' ? [] : [''])];
  const kernel = TEXT_KERNELS.kernel(({ matchKernel, varyingPartKernel }): Kernel => {
    const constant = matchKernel((part) => new LikePattern(piecesFor(part).map(encodeText)));
    const varying = varyingPartKernel(place);
    return { select: (args, out) => constant.select?.(args, out) ?? varying.select?.(args, out) };
  });
  return signature([VARCHAR, VARCHAR], BOOLEAN, test, { cost, kernel });
}

function position(text: string, part: string): number {
  const index = findOccurrence(text, part);
  return index < 0 ? 0 : characterCount(text.slice(0, index)) + 1;
}

export function locate(part: string, text: string, start: Exact = 1): number {
  if (start < 1 || start > characterCount(text) + 1) return 0;
  const found = position(sliceText(text, [Number(start) - 1, Infinity]), part);
  return found && found + Number(start) - 1;
}

function replace(text: string, from: string, to: string): string {
  if (from === '') return text;
  const result = new TextBuilder();
  forEachPart(text, from, (part, isLast) => {
    result.add(part);
    if (!isLast) result.add(to);
    return true;
  });
  return result.finish();
}

const translationFor = rememberLast((from, to) => {
  const replacements = to[Symbol.iterator]();
  const translation = new Map<string, string>();
  for (const character of from) {
    const replacement = replacements.next().value ?? '';
    if (!translation.has(character)) translation.set(character, replacement);
  }
  return translation;
});

function translate(text: string, from: string, to: string): string {
  const translation = translationFor(from, to);
  return mapCharacters(text, (character) => translation.get(character) ?? character);
}

export const TEXT_SEARCH_FUNCTIONS: readonly ScalarFunction[] = [
  {
    name: 'starts_with',
    aliases: ['prefix', '^@'],
    usage: 'starts_with(text, prefix)',
    description: 'Whether the text begins with the prefix.',
    resolve: partTest((text, part) => text.startsWith(part), 'start', 4),
  },
  {
    name: 'ends_with',
    aliases: ['suffix'],
    usage: 'ends_with(text, suffix)',
    description: 'Whether the text ends with the suffix.',
    resolve: partTest((text, part) => text.endsWith(part), 'end', 5),
  },
  {
    name: 'contains',
    usage: 'contains(whole, part)',
    description: 'Whether a text holds another, an array an element, or a map a key.',
    resolve: either(
      partTest((text, part) => findOccurrence(text, part) >= 0, 'anywhere', 12),
      arrayContains,
      mapContains,
    ),
  },
  {
    name: 'strpos',
    aliases: ['instr', 'position'],
    usage: 'strpos(text, part)',
    description: 'Where the part first occurs, counting from 1, or 0; also `position(part IN text)`.',
    resolve: signature([VARCHAR, VARCHAR], BIGINT, position, {
      cost: 15,
      kernel: TEXT_KERNELS.kernel((kernels, memory) => kernels.positionKernel(memory)),
    }),
  },
  {
    name: 'locate',
    usage: 'locate(part, text[, start])',
    description: 'Where the part first occurs at or after `start`, or 0.',
    resolve: signature([VARCHAR, VARCHAR, BIGINT], INTEGER, locate, { optional: 1, cost: 70 }),
  },
  {
    name: 'replace',
    usage: 'replace(text, from, to)',
    description: 'Replaces every occurrence.',
    resolve: signature([VARCHAR, VARCHAR, VARCHAR], VARCHAR, replace, {
      cost: 40,
      kernel: TEXT_KERNELS.kernel((kernels, memory) => kernels.replaceKernel(memory)),
    }),
  },
  {
    name: 'translate',
    usage: 'translate(text, from, to)',
    description: 'Replaces each character of `from` with the one at its place in `to`, or drops it if there is none.',
    resolve: signature([VARCHAR, VARCHAR, VARCHAR], VARCHAR, translate, { cost: 300 }),
  },
];
