// ANTLR builds its automata for looking ahead as it parses, which is a third of a short command's time. So the build
// parses common SQL, and the command starts with what that has taught. Anything else is worked out as usual.
import { SqlParser } from '../parser/generated/SqlParser.js';
import { parseScript } from '../parser/parse.js';
import { type PredictionState, READY_PREDICTIONS } from '../parser/statement-parser.js';

/** An automaton can have cycles, so it is written out as a tree of only this height. */
const MAX_LOOKAHEAD = 4;

function asTree({ edges, isAcceptState, prediction }: PredictionState, height: number): PredictionState {
  const subtrees: Record<string, PredictionState> = {};
  for (const [index, target] of height > 0 ? Object.entries(edges) : []) {
    if (target) subtrees[index] = asTree(target, height - 1);
  }
  return { edges: subtrees, isAcceptState, prediction };
}

/** The parser's automata once it has read the script, as JSON. */
export function learnPredictions(script: string): string {
  Array.from(parseScript(script, () => 'standard'));
  const { decisionToDFA } = new SqlParser(undefined as never).interpreter;
  return JSON.stringify(decisionToDFA.map(({ s0 }) => s0 && asTree(s0, MAX_LOOKAHEAD)));
}

export function adoptPredictions(json: string): void {
  READY_PREDICTIONS.push(...JSON.parse(json));
}
