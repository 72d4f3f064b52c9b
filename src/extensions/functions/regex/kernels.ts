import { type Allocator, Scratch } from '../../../core/memory/allocator.js';
import type { Exact } from '../../../core/types/exact.js';
import { VectorScratch } from '../../../core/vector/gather.js';
import { narrowed, type Selection } from '../../../core/vector/selection.js';
import { encodeText, viewOf } from '../../../core/vector/utf8.js';
import { type TextVector, textVector } from '../../../core/vector/vector.js';
import { type Evaluate, rewriting, type Select, splitting } from '../text/byte-kernel.js';
import { characterLength } from '../text/characters.js';
import { LikePattern } from '../text/like.js';
import { likeSelector } from '../text/like-kernel.js';
import { Dfa } from './dfa.js';
import type { SplitRule, Template } from './matches.js';
import { compileNfa, MAX_GROUP } from './nfa.js';
import type { Regex } from './regex.js';
import { isAnchored, parseRegex, type RegexNode, requiredText, wholeText } from './syntax.js';

// The functions of matches.ts on bytes, for a constant pattern. Whatever the DFA cannot do is left to them.

/** A search for less would pass over too few rows to pay. */
const MIN_REQUIRED_TEXT = 3;

/** Picks the rows that hold the literal text that every match has. */
function prefilter(tree: RegexNode): (text: TextVector, rows: Selection) => Selection {
  const required = isAnchored(tree) ? '' : requiredText(tree);
  if (required.length < MIN_REQUIRED_TEXT) return (_, rows) => rows;
  const select = likeSelector(new LikePattern(['', required, ''].map(encodeText)));
  const scratch = new Scratch(Int32Array);
  return (text, rows) => select(text, rows, scratch.take(rows.length));
}

export function selectMatching(regex: Regex, memory: Allocator, extent: 'part' | 'whole'): Select | undefined {
  const parsed = parseRegex(regex.source, regex.flags);
  const tree = parsed && extent === 'whole' ? wholeText(parsed) : parsed;
  const nfa = tree && compileNfa(tree, regex.groupCount);
  if (!nfa) return undefined;
  const dfa = new Dfa(nfa, memory);
  const candidatesOf = prefilter(tree);
  const kept = new Scratch(Int32Array);
  return (text, args, out) => {
    const { bytes, starts, ends } = text;
    const rows = candidatesOf(text, args.rows);
    // `out` may be the buffer of the rows, which must stay as they are if the DFA gives up.
    const matching = kept.take(rows.length);
    let count = 0;
    for (let k = 0; k < rows.length && !dfa.gaveUp; k++) {
      if (dfa.test(bytes, starts[rows[k]], ends[rows[k]])) matching[count++] = rows[k];
    }
    if (dfa.gaveUp) return undefined;
    out.set(matching.subarray(0, count));
    return narrowed(args.rows, out, count);
  };
}

function withDfa(
  regex: Regex,
  memory: Allocator,
  groups: readonly Exact[],
  build: (dfa: Dfa, tree: RegexNode) => Evaluate,
): Evaluate | undefined {
  const tree = parseRegex(regex.source, regex.flags);
  const nfa = tree && compileNfa(tree, regex.groupCount);
  if (!nfa || groups.some((group) => group < 0 || group > Math.min(regex.groupCount, MAX_GROUP))) return undefined;
  const dfa = new Dfa(nfa, memory);
  const evaluate = build(dfa, tree);
  return (text, args) => {
    const result = dfa.gaveUp ? undefined : evaluate(text, args);
    return dfa.gaveUp ? undefined : result;
  };
}

/** Finds the match after the last one. The search goes on one character after an empty match. */
function findNext(dfa: Dfa, bytes: Uint8Array, start: number, end: number): boolean {
  const last = dfa.groups[1];
  if (dfa.groups[0] < last) return dfa.find(bytes, start, last, end);
  return last < end && dfa.find(bytes, start, last + characterLength(bytes[last]), end);
}

/** `unused` is the result for a group that took no part in the match. */
export function extracting(regex: Regex, memory: Allocator, group: Exact, unused: '' | null): Evaluate | undefined {
  const slot = 2 * Number(group);
  return withDfa(regex, memory, [group], (dfa, tree) => {
    const candidatesOf = prefilter(tree);
    const scratch = new VectorScratch();
    return (text, { rows, size }) => {
      const starts = scratch.int32.takeZeroed(size);
      const ends = scratch.ends.takeZeroed(size);
      const nulls = unused === null ? scratch.nulls.takeZeroed(size) : null;
      const candidates = candidatesOf(text, rows);
      for (let k = 0; k < candidates.length; k++) {
        const row = candidates[k];
        if (!dfa.find(text.bytes, text.starts[row], text.starts[row], text.ends[row])) continue;
        if (dfa.groups[slot] >= 0) {
          starts[row] = dfa.groups[slot];
          ends[row] = dfa.groups[slot + 1];
        } else if (nulls) {
          nulls[row] = 1;
        }
      }
      return textVector(text.type, text.bytes, starts, ends, nulls);
    };
  });
}

export function extractingAll(regex: Regex, memory: Allocator, group: Exact = 0): Evaluate | undefined {
  const slot = 2 * Number(group);
  return withDfa(regex, memory, [group], (dfa) =>
    splitting(memory, (bytes, _view, start, end, parts) => {
      for (let found = dfa.find(bytes, start, start, end); found; found = findNext(dfa, bytes, start, end)) {
        parts.add(dfa.groups[slot], dfa.groups[slot + 1]);
      }
    }),
  );
}

export function splittingAtMatches(regex: Regex, memory: Allocator, skips: SplitRule): Evaluate | undefined {
  return withDfa(regex, memory, [], (dfa) =>
    splitting(memory, (bytes, _view, start, end, parts) => {
      const { groups } = dfa;
      let partStart = start;
      for (let found = dfa.find(bytes, start, start, end); found; found = findNext(dfa, bytes, start, end)) {
        if (skips(groups[0] - start, groups[1] - start, partStart - start, end - start)) continue;
        parts.add(partStart, groups[0]);
        partStart = groups[1];
      }
      parts.add(partStart, end);
    }),
  );
}

/** With `apart`, an empty match that directly follows another match is not replaced. */
export function replacing(
  regex: Regex,
  memory: Allocator,
  template: Template | undefined,
  which: 'first' | 'apart' | 'all',
): Evaluate | undefined {
  if (!template) return undefined;
  const pieces = template.map((piece) => (typeof piece === 'number' ? piece : viewOf(encodeText(piece))));
  const lengths = pieces.map((piece) => (typeof piece === 'number' ? 0 : piece.byteLength));
  const used = template.filter((piece) => typeof piece === 'number');
  return withDfa(regex, memory, used, (dfa) =>
    rewriting(memory, (bytes, view, start, end, output) => {
      const { groups } = dfa;
      let copied = start;
      let lastEnd = -1;
      for (let found = dfa.find(bytes, start, start, end); found; found = findNext(dfa, bytes, start, end)) {
        if (which === 'apart' && groups[1] === lastEnd) continue;
        output.add(view, copied, groups[0]);
        for (let index = 0; index < pieces.length; index++) {
          const piece = pieces[index];
          if (typeof piece === 'number') output.add(view, groups[2 * piece], groups[2 * piece + 1]);
          else output.add(piece, 0, lengths[index]);
        }
        copied = lastEnd = groups[1];
        if (which === 'first') break;
      }
      output.add(view, copied, end);
    }),
  );
}
