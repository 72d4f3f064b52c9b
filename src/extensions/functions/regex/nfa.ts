import { cached } from '../../../core/common/collections.js';
import { type CharacterTest, characterTest } from './regex.js';
import { type Assertion, canBeEmpty, isAnchored, type RegexNode, type Repeat } from './syntax.js';

/** One step of Thompson's automaton. `next` and `other` are places in the program, and `next` is preferred. */
export type Instruction =
  | { readonly kind: 'read'; readonly test: number; readonly next: number }
  | { readonly kind: 'split'; readonly next: number; readonly other: number }
  | { readonly kind: 'assert'; readonly assertion: Assertion; readonly next: number }
  /** Notes the position as the start (an even slot) or the end of a group. */
  | { readonly kind: 'save'; readonly slot: number; readonly next: number }
  | { readonly kind: 'match' };

export interface Nfa {
  readonly program: readonly Instruction[];
  readonly entry: number;
  readonly tests: readonly CharacterTest[];
  readonly slotCount: number;
}

/** The slots of the groups up to this one fit in the bits of an integer. Later groups are not captured. */
export const MAX_GROUP = 14;
const MAX_INSTRUCTIONS = 3000;
const ANY_CHARACTER: RegexNode = { kind: 'set', source: '(?s:.)' };

class Compiler {
  readonly program: Instruction[] = [{ kind: 'match' }];
  readonly tests: CharacterTest[] = [];
  isSupported = true;
  private readonly testIds = new Map<string, number>();

  /** Adds the node's instructions, which go on to `next`, and gives the place of the first. */
  compile(node: RegexNode, next: number): number {
    if (!this.isSupported) return next;
    switch (node.kind) {
      case 'literal':
        return this.read(node.character, () => (character) => character === node.character, next);
      case 'set':
        return this.read(node.source, () => characterTest(node.source), next);
      case 'assertion':
        return this.add({ kind: 'assert', assertion: node.assertion, next });
      case 'sequence':
        return node.items.reduceRight((rest, item) => this.compile(item, rest), next);
      case 'choice':
        return node.items
          .map((item) => this.compile(item, next))
          .reduceRight((other, first) => this.add({ kind: 'split', next: first, other }));
      case 'group': {
        if (node.index > MAX_GROUP) return this.compile(node.body, next);
        const end = this.add({ kind: 'save', slot: 2 * node.index + 1, next });
        return this.add({ kind: 'save', slot: 2 * node.index, next: this.compile(node.body, end) });
      }
      case 'repeat':
        return this.repeat(node, next);
    }
  }

  private add(instruction: Instruction): number {
    if (this.program.length >= MAX_INSTRUCTIONS) this.isSupported = false;
    return this.program.push(instruction) - 1;
  }

  private read(key: string, makeTest: () => CharacterTest, next: number): number {
    return this.add({ kind: 'read', test: cached(this.testIds, key, () => this.tests.push(makeTest()) - 1), next });
  }

  private repeat({ body, min, max, isGreedy }: Repeat, next: number): number {
    // Engines differ in which match they prefer when a turn of a loop can be empty.
    if (max > 1 && canBeEmpty(body)) this.isSupported = false;
    const optional = (turn: number): Instruction =>
      isGreedy ? { kind: 'split', next: turn, other: next } : { kind: 'split', next, other: turn };
    let first = next;
    if (max === Infinity) {
      first = this.add(optional(next));
      this.program[first] = optional(this.compile(body, first));
    } else {
      for (let turn = min; turn < max; turn++) first = this.add(optional(this.compile(body, first)));
    }
    for (let turn = 0; turn < min; turn++) first = this.compile(body, first);
    return first;
  }
}

/** The automaton that searches for the pattern, or undefined if that must be left to re2js. */
export function compileNfa(pattern: RegexNode, groupCount: number): Nfa | undefined {
  const compiler = new Compiler();
  const match = compiler.compile({ kind: 'group', index: 0, body: pattern }, 0);
  const skipped: Repeat = { kind: 'repeat', body: ANY_CHARACTER, min: 0, max: Infinity, isGreedy: false };
  const entry = isAnchored(pattern) ? match : compiler.compile(skipped, match);
  const { isSupported, program, tests } = compiler;
  return isSupported ? { program, entry, tests, slotCount: 2 * Math.min(groupCount, MAX_GROUP) + 2 } : undefined;
}
