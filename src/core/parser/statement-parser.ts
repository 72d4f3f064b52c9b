// ANTLR's runtime serves listeners, error recovery and lazy token streams at every step. Skep uses none of them, and
// these classes leave them out.
import {
  BufferedTokenStream,
  ParserATNSimulator,
  type ParserRuleContext,
  PredictionContextCache,
  PredictionMode,
  TerminalNode,
  type Token,
  type TokenSource,
  type TokenStream,
} from 'antlr4ng';
import { checkInterrupt } from '../common/guard.js';
import { LIMITS } from '../common/limits.js';
import { addChild } from './context.js';
import { SqlParser } from './generated/SqlParser.js';
import { columnsError, nestingError, type SqlToken, stackingError } from './tokens.js';

const TOKENS_PER_CHECKPOINT = 64;

/** A state of the automaton that chooses among a decision's alternatives. An edge's index is a token's type plus 1. */
export interface PredictionState {
  readonly edges: { readonly [index: number]: PredictionState | undefined };
  readonly isAcceptState: boolean;
  readonly prediction: number;
}

/** By decision: automata that were built ahead of time. The command comes with some, as building them takes long. */
export const READY_PREDICTIONS: (PredictionState | undefined)[] = [];

/** The tokens of one statement, the last of them an EOF. */
class StatementTokens extends BufferedTokenStream {
  load(tokens: SqlToken[]): void {
    for (let index = 0; index < tokens.length; index++) tokens[index].tokenIndex = index;
    this.tokens = tokens;
    this.p = 0;
    this.fetchedEOF = true;
  }

  override LT(offset: number): Token | null {
    return offset === 1 ? this.tokens[this.p] : super.LT(offset);
  }

  override LA(offset: number): number {
    return offset === 1 ? this.tokens[this.p].type : super.LA(offset);
  }

  override consume(): void {
    this.p++;
  }

  /** The alternative that the coming tokens lead to in an automaton, unless it lacks a transition. */
  follow(start: PredictionState | undefined): number | undefined {
    let state = start;
    for (let at = this.p; state && at < this.tokens.length; at++) {
      state = state.edges[this.tokens[at].type + 1];
      if (state?.isAcceptState) return state.prediction;
    }
    return undefined;
  }
}

/** Asks the automata that ANTLR has built so far, before it prepares to extend them. The grammar has no predicates. */
class Predictor extends ParserATNSimulator {
  override predictionMode = PredictionMode.SLL;

  override adaptivePredict(input: TokenStream, decision: number, context: ParserRuleContext | null): number {
    const tokens = input as StatementTokens;
    const known = tokens.follow(this.decisionToDFA[decision].s0) ?? tokens.follow(READY_PREDICTIONS[decision]);
    if (known !== undefined) return known;
    try {
      return super.adaptivePredict(input, decision, context);
    } finally {
      // It would keep the parse tree alive.
      this.predictionState = undefined;
    }
  }
}

/** The children of a node with the most tables that a query can have, and commas between them. */
const LONG_LIST = 2 * LIMITS.planDepth + 2;

/** Refuses a list that is sure to be refused later, and so spares the parse of the rest of it. */
function checkList(rule: number, length: number, token: SqlToken): void {
  if (rule === SqlParser.RULE_relation || rule === SqlParser.RULE_joinStep) throw stackingError(token);
  if (rule === SqlParser.RULE_selectItem && length > 2 * LIMITS.columns + LONG_LIST) throw columnsError(token);
}

/** The generated parser, for one statement after another. */
export class StatementParser extends SqlParser {
  private readonly stream: StatementTokens;
  private previous: Token | null = null;
  /** The scanner counts brackets, but cannot pair CASE with END, nor `<` with `>`: both closers have other uses. */
  private nested: ParserRuleContext[] = [];

  constructor() {
    const stream = new StatementTokens({} as TokenSource);
    super(stream);
    this.stream = stream;
    const { atn, decisionToDFA } = this.interpreter;
    this.interpreter = new Predictor(this, atn, decisionToDFA, new PredictionContextCache());
  }

  /** Starts on other tokens, and lets go of all that the last ones left. */
  load(tokens: SqlToken[]): void {
    this.stream.load(tokens);
    this.context = null;
    this.state = -1;
    this.previous = null;
    this.nested = [];
  }

  override getCurrentToken(): Token {
    return this.stream.LT(1) as Token;
  }

  override enterRule(context: ParserRuleContext, state: number, rule: number): void {
    const token = this.getCurrentToken();
    const nests = rule === SqlParser.RULE_caseExpression || rule === SqlParser.RULE_typeName;
    if (nests && this.nested.push(context) > LIMITS.nesting) throw nestingError(token as SqlToken);
    context.start = token;
    const siblings = this.context ? addChild(this.context, context) : 0;
    if (siblings > LONG_LIST) checkList(rule, siblings, token as SqlToken);
    this.context = context;
    this.state = state;
  }

  /** A labelled alternative has a context of its own, which takes the place of the rule's. */
  override enterOuterAlt(context: ParserRuleContext): void {
    if (context === this.context) return;
    const siblings = (context.parent as ParserRuleContext).children;
    siblings[siblings.length - 1] = context;
    this.context = context;
  }

  override consume(): Token {
    const token = this.getCurrentToken();
    if (token.tokenIndex % TOKENS_PER_CHECKPOINT === 0) checkInterrupt();
    if (token.type !== SqlParser.EOF) this.stream.consume();
    addChild(this.context as ParserRuleContext, new TerminalNode(token));
    this.previous = token;
    return token;
  }

  override exitRule(): void {
    const context = this.context as ParserRuleContext;
    if (this.nested.length > 0 && this.nested.at(-1) === context) this.nested.pop();
    context.stop = this.previous;
    this.state = context.invokingState;
    this.context = context.parent;
  }
}
