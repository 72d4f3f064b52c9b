import {
  BailErrorStrategy,
  BufferedTokenStream,
  type IntervalSet,
  ListTokenSource,
  type Parser,
  PredictionMode,
  type RecognitionException,
} from 'antlr4ng';
import { errorAt, type SkepError } from '../common/errors.js';
import { didYouMean } from '../common/suggest.js';
import { SqlParser } from './generated/SqlParser.js';
import { LimitListener, mayReachLimit } from './limit-listener.js';
import { findMisspelling } from './misspelling.js';
import { isKeyword, type SqlToken, syntaxError } from './tokens.js';
import { findUnsupported } from './unsupported.js';

/** Where the parser stopped. `expected` is known only if it stopped without having looked further ahead. */
class Mismatch {
  constructor(
    readonly token: SqlToken,
    readonly expected?: IntervalSet,
  ) {}
}

class StopAtFirstError extends BailErrorStrategy {
  override reportError(parser: Parser, error: RecognitionException): never {
    const token = error.offendingToken as SqlToken;
    throw new Mismatch(token, token === parser.getCurrentToken() ? parser.getExpectedTokens() : undefined);
  }

  override recoverInline(parser: Parser): never {
    throw new Mismatch(parser.getCurrentToken() as SqlToken, parser.getExpectedTokens());
  }
}

/**
 * ANTLR caches a DFA for each decision, for good. One that looks ahead over nested SQL grows with every new query, and
 * as antlr4ng tells states apart by a 32-bit hash alone, a large one would sooner or later mispredict.
 */
const MOST_DFA_STATES = 500;

function attempt<Tree>(tokens: SqlToken[], rule: (parser: SqlParser) => Tree): Tree | Mismatch {
  const parser = new SqlParser(new BufferedTokenStream(new ListTokenSource(tokens)));
  parser.errorHandler = new StopAtFirstError();
  const { interpreter } = parser;
  interpreter.predictionMode = PredictionMode.SLL;
  if (interpreter.decisionToDFA.some((dfa) => dfa.length > MOST_DFA_STATES)) interpreter.clearDFA();
  if (mayReachLimit(tokens)) parser.addParseListener(new LimitListener());
  try {
    return rule(parser);
  } catch (error) {
    if (error instanceof Mismatch) return error;
    throw error;
  }
}

/** Matches tokens against one rule of the grammar, and reports the first fault in the user's terms. */
export function recognize<Tree>(sql: string, tokens: SqlToken[], rule: (parser: SqlParser) => Tree): Tree {
  const outcome = attempt(tokens, rule);
  if (!(outcome instanceof Mismatch)) return outcome;
  const feature = findUnsupported(tokens, outcome.token);
  if (feature) throw feature;
  const misspelt =
    outcome.token !== tokens[0] &&
    findMisspelling(tokens, outcome.token, (corrected) => {
      const next = attempt(corrected, rule);
      return next instanceof Mismatch ? corrected.indexOf(next.token) : Number.POSITIVE_INFINITY;
    });
  if (!misspelt) throw describeMismatch(sql, tokens, outcome);
  throw errorAt(
    misspelt.word,
    'SYNTAX',
    `Syntax error at "${misspelt.word.text}". Did you mean "${misspelt.keyword}"?`,
  );
}

function describeMismatch(sql: string, tokens: readonly SqlToken[], { token, expected }: Mismatch): SkepError {
  const wanted = expected && describeExpected(expected);
  if (token.type === SqlParser.EOF) {
    const problem = wanted ? `expected ${wanted}` : 'it is incomplete';
    return errorAt(token, 'SYNTAX', `Syntax error at the end of the statement: ${problem}.`);
  }
  const text = sql.slice(token.start, token.end);
  if (token.type === SqlParser.STRAY) return syntaxError(token, text, 'this character has no meaning here');
  if (token.type === SqlParser.DIGIT_WORD || token.type === SqlParser.HEX_NUMBER) {
    return syntaxError(token, text, 'this is not a valid number');
  }
  const error = syntaxError(token, text, wanted ? `expected ${wanted}` : 'this cannot follow what comes before it');
  if (token === tokens[0] && expected) error.message += didYouMean(text, spellAll(expected));
  else if (isKeyword(token.type) && expected?.contains(SqlParser.IDENTIFIER)) {
    error.message += ' If this reserved word is meant as a name, quote it.';
  }
  return error;
}

const MOST_ALTERNATIVES = 6;

function describeExpected(expected: IntervalSet): string | undefined {
  if (expected.length <= MOST_ALTERNATIVES) return spellAll(expected).join(' or ');
  const acceptsName = expected.contains(SqlParser.IDENTIFIER);
  const acceptsAnyWord = acceptsName && expected.contains(SqlParser.WHERE);
  if (acceptsAnyWord) return 'a name';
  if (!acceptsName && expected.contains(SqlParser.SUMMARIZE)) return 'a statement';
  if (expected.contains(SqlParser.CASE)) return 'an expression';
  if (expected.contains(SqlParser.SELECT)) return 'a query';
  return acceptsName ? 'a name' : undefined;
}

const TOKEN_DESCRIPTIONS: ReadonlyMap<number, string> = new Map([
  [SqlParser.EOF, 'the end of the statement'],
  [SqlParser.IDENTIFIER, 'a name'],
  [SqlParser.STRING, 'a string'],
  [SqlParser.NUMBER, 'a number'],
  [SqlParser.HEX_NUMBER, 'hexadecimal digits'],
  [SqlParser.PARAMETER, 'a parameter'],
  [SqlParser.UNIT, 'a unit such as DAY'],
]);

/** Keywords come last, and without quotes. */
function spellAll(expected: IntervalSet): string[] {
  const types = expected.toArray().sort((left, right) => Number(isKeyword(left)) - Number(isKeyword(right)));
  return types.map((type) => {
    const punctuation = isKeyword(type) ? undefined : SqlParser.literalNames[type]?.replaceAll("'", '"');
    return TOKEN_DESCRIPTIONS.get(type) ?? punctuation ?? SqlParser.symbolicNames[type] ?? '';
  });
}
