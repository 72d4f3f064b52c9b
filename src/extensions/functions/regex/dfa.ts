import { checkInterrupt } from '../../../core/common/guard.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import { characterLength, codePointAt, isContinuationByte } from '../text/characters.js';
import { MAX_GROUP, type Nfa } from './nfa.js';
import type { Assertion } from './syntax.js';

/*
 * A lazy DFA on UTF-8. A state is the NFA's live threads in order of preference, and is made when a text first reaches it.
 * Groups take a second pass: each transition remembers which thread led to which, so the winner is traced back to its start.
 */

/** What assertions see of the character on one side of a position. */
type Side = 'edge' | 'newline' | 'word' | 'other';

const HOLDS: Record<Assertion, (before: Side, after: Side) => boolean> = {
  textStart: (before) => before === 'edge',
  textEnd: (_, after) => after === 'edge',
  lineStart: (before) => before === 'edge' || before === 'newline',
  lineEnd: (_, after) => after === 'edge' || after === 'newline',
  wordBoundary: (before, after) => (before === 'word') !== (after === 'word'),
  noWordBoundary: (before, after) => (before === 'word') === (after === 'word'),
};

function sideOf(character: string): Side {
  if (character === '\n') return 'newline';
  return /\w/.test(character) ? 'word' : 'other';
}

/** Characters that the pattern cannot tell apart. */
interface CharacterClass {
  readonly side: Side;
  readonly passes: readonly boolean[];
}

interface State {
  readonly before: Side;
  readonly threads: readonly number[];
}

/** A state is named by where its row of the table starts, and has a column for each class. */
const COLUMNS = 128;
const UNKNOWN = 0;
const END_OF_TEXT = 1;
/** The state with no threads. Its row stays unknown, which ends the inner loops. */
const DEAD = COLUMNS;

const MAX_STATES = 4096;
const MAX_LINKS = 1 << 21;
const MAX_TRAIL = 1 << 24;
const BYTES_BETWEEN_CHECKS = 1 << 20;

export class Dfa {
  /** Set for good when the automaton outgrows its limits. What it has said of the current batch is then void. */
  gaveUp = false;
  /** After `find`, each group's start and end, or -1 for one that took no part. */
  readonly groups = new Int32Array(2 * MAX_GROUP + 2);

  private readonly classes: CharacterClass[] = [
    { side: 'other', passes: [] },
    { side: 'edge', passes: [] },
  ];
  private readonly classIds = new Map<string, number>();
  /** Unknown for every byte past ASCII. */
  private readonly byteClasses = new Uint8Array(256);
  private codePointClasses = new Uint8Array(0);

  private readonly states: State[] = [
    { before: 'other', threads: [] },
    { before: 'other', threads: [] },
  ];
  private readonly stateIds = new Map<string, number>();
  /** The first state of a search that starts after a byte, or at 256, where the text does. */
  private readonly firstStates = new Int32Array(257);
  /** Each transition's target, negated if a match ends before the character. */
  private table = new Int32Array(0);
  /** Where each transition's links start. */
  private linkStarts = new Int32Array(0);
  /** Pairs of a parent thread and the slots saved since, as bits: one for the match, then one for each thread of the target. */
  private links = new Int32Array(0);
  private linkCount = 0;
  /** The transition that `find` took at each offset. */
  private trail = new Int32Array(0);
  private uncheckedBytes = 0;

  constructor(
    private readonly nfa: Nfa,
    private readonly memory: Allocator,
  ) {}

  test(bytes: Uint8Array, start: number, end: number): boolean {
    const { byteClasses } = this;
    let state = this.firstState(256);
    this.countWork(end - start);
    for (let at = start; ; at += characterLength(bytes[at])) {
      const { table } = this;
      for (; at < end; at++) {
        const target = table[state + byteClasses[bytes[at]]];
        if (target <= 0) break;
        state = target;
      }
      if (state === DEAD) return false;
      const transition = this.transition(state, bytes, at, end);
      state = this.table[transition];
      if (state < 0) return true;
      if (at >= end || this.gaveUp) return false;
    }
  }

  /** Looks for the first match at or after `from` in the text from `start` to `end`, and fills `groups`. */
  find(bytes: Uint8Array, start: number, from: number, end: number): boolean {
    if (end - from >= MAX_TRAIL) this.gaveUp = true;
    if (this.gaveUp) return false;
    if (end - from >= this.trail.length) this.trail = this.memory.grow(this.trail, end - from + 1);
    const { byteClasses, trail } = this;
    let state = this.firstState(from === start ? 256 : bytes[from - 1]);
    let matchEnd = -1;
    let at = from;
    for (; ; at += characterLength(bytes[at])) {
      const { table } = this;
      for (; at < end; at++) {
        const transition = state + byteClasses[bytes[at]];
        const target = table[transition];
        if (target === UNKNOWN) break;
        trail[at - from] = transition;
        if (target < 0) matchEnd = at;
        state = target < 0 ? -target : target;
      }
      if (state === DEAD) break;
      trail[at - from] = this.transition(state, bytes, at, end);
      if (this.gaveUp) return false;
      const target = this.table[trail[at - from]];
      if (target < 0) matchEnd = at;
      if (at >= end) break;
      state = target < 0 ? -target : target;
    }
    this.countWork(at - from);
    if (matchEnd >= 0) this.traceBack(bytes, from, matchEnd);
    return matchEnd >= 0;
  }

  private traceBack(bytes: Uint8Array, from: number, matchEnd: number): void {
    const { groups, links, linkStarts, trail } = this;
    for (let slot = 2; slot < this.nfa.slotCount; slot++) groups[slot] = -1;
    let saved = 0;
    for (let at = matchEnd, thread = -1; ; ) {
      const link = linkStarts[trail[at - from]] + 2 * thread + 2;
      // A group in a loop keeps its last turn, which is the first that this pass meets.
      for (let slots = links[link + 1] & ~saved; slots !== 0; slots &= slots - 1) {
        groups[31 - Math.clz32(slots & -slots)] = at;
        saved |= slots;
      }
      if ((saved & 1) !== 0) return;
      thread = links[link];
      do at--;
      while (isContinuationByte(bytes[at]));
    }
  }

  private countWork(bytes: number): void {
    this.uncheckedBytes += bytes;
    if (this.uncheckedBytes < BYTES_BETWEEN_CHECKS) return;
    this.uncheckedBytes = 0;
    checkInterrupt();
  }

  private firstState(before: number): number {
    if (this.firstStates[before] === UNKNOWN) {
      const side = before === 256 ? 'edge' : sideOf(String.fromCharCode(before));
      this.firstStates[before] = this.stateOf(side, [this.nfa.entry]);
    }
    return this.firstStates[before];
  }

  /** The place in the table for the character at `at`, which is filled in if this is its first use. */
  private transition(state: number, bytes: Uint8Array, at: number, end: number): number {
    let column = END_OF_TEXT;
    if (at < end) {
      const codePoint = codePointAt(bytes, at);
      const known = codePoint < this.codePointClasses.length ? this.codePointClasses[codePoint] : UNKNOWN;
      column = known === UNKNOWN ? this.classify(codePoint) : known;
    }
    if (this.table[state + column] === UNKNOWN && !this.gaveUp) this.addTransition(state, column);
    return state + column;
  }

  private classify(codePoint: number): number {
    checkInterrupt();
    const character = String.fromCodePoint(codePoint);
    const side = sideOf(character);
    const passes = this.nfa.tests.map((test) => test(character));
    const key = side + passes.map(Number).join('');
    const column = this.classIds.get(key) ?? this.classes.push({ side, passes }) - 1;
    this.classIds.set(key, column);
    if (column >= COLUMNS) {
      this.gaveUp = true;
      return UNKNOWN;
    }
    if (codePoint < 0x80) this.byteClasses[codePoint] = column;
    this.codePointClasses = this.memory.grow(this.codePointClasses, codePoint + 1);
    this.codePointClasses[codePoint] = column;
    return column;
  }

  private stateOf(before: Side, threads: readonly number[]): number {
    if (threads.length === 0) return DEAD;
    const key = before + String.fromCharCode(...threads);
    const state = this.stateIds.get(key) ?? (this.states.push({ before, threads }) - 1) * COLUMNS;
    this.stateIds.set(key, state);
    if (this.states.length > MAX_STATES) this.gaveUp = true;
    this.table = this.memory.grow(this.table, state + COLUMNS);
    this.linkStarts = this.memory.grow(this.linkStarts, state + COLUMNS);
    return state;
  }

  /** Runs the threads over one character, as Pike's machine does: a match ends all that are less preferred. */
  private addTransition(state: number, column: number): void {
    checkInterrupt();
    const { before, threads } = this.states[state / COLUMNS];
    const { side, passes } = this.classes[column];
    const visited = new Set<number>();
    const survivors: number[] = [];
    const links = [0, 0];
    const reachesMatch = (place: number, parent: number, slots: number): boolean => {
      if (visited.has(place)) return false;
      visited.add(place);
      const step = this.nfa.program[place];
      switch (step.kind) {
        case 'split':
          return reachesMatch(step.next, parent, slots) || reachesMatch(step.other, parent, slots);
        case 'assert':
          return HOLDS[step.assertion](before, side) && reachesMatch(step.next, parent, slots);
        case 'save':
          return reachesMatch(step.next, parent, slots | (1 << step.slot));
        case 'read':
          if (!passes[step.test]) return false;
          survivors.push(step.next);
          links.push(parent, slots);
          return false;
        case 'match':
          links.splice(0, 2, parent, slots);
          return true;
      }
    };
    const matches = threads.some((place, thread) => reachesMatch(place, thread, 0));
    const target = this.stateOf(side, survivors);
    this.links = this.memory.grow(this.links, this.linkCount + links.length);
    this.links.set(links, this.linkCount);
    this.table[state + column] = matches ? -target : target;
    this.linkStarts[state + column] = this.linkCount;
    this.linkCount += links.length;
    if (this.linkCount > MAX_LINKS) this.gaveUp = true;
  }
}
