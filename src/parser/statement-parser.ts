// ANTLR's runtime serves listeners, error recovery and lazy token streams at every step. Skep uses none of them, and
// these classes leave them out, which more than halves the time of a parse.
import {
  BufferedTokenStream,
  type DFAState,
  ParserATNSimulator,
  type ParserRuleContext,
  PredictionContextCache,
  PredictionMode,
  type Token,
  type TokenSource,
  type TokenStream,
} from 'antlr4ng';
import { LIMITS } from '../common/limits.js';
import { checkpoint } from '../common/watch.js';
import { SqlParser } from './generated/SqlParser.js';
import { nestingError, type SqlToken } from './tokens.js';

const TOKENS_PER_CHECKPOINT = 64;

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
  follow(start: DFAState | undefined): number | undefined {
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
    const known = (input as StatementTokens).follow(this.decisionToDFA[decision].s0);
    if (known !== undefined) return known;
    try {
      return super.adaptivePredict(input, decision, context);
    } finally {
      // It would keep the parse tree alive.
      this.predictionState = undefined;
    }
  }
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
    this.context?.children.push(context);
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
    if (token.tokenIndex % TOKENS_PER_CHECKPOINT === 0) checkpoint();
    if (token.type !== SqlParser.EOF) this.stream.consume();
    this.context?.addTokenNode(token);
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
