import { ATNSimulator, type CharStream, type DFAState, type Interval, Token } from 'antlr4ng';
import { SqlLexer } from './generated/SqlLexer.js';
import { quotingOf, readQuoted } from './quoted.js';
import { type Dialect, SqlToken, syntaxError } from './tokens.js';

const SPACE = 0x20;
const BEYOND_ASCII = 0x80;

/** ANTLR's lexer caches transitions only for small character codes, so all the others are shown to it as one. */
function codeAt(text: string, at: number): number {
  const code = text.charCodeAt(at);
  if (code < BEYOND_ASCII) return code;
  return /\s/.test(text[at]) ? SPACE : BEYOND_ASCII;
}

/** Reads a string in place, by UTF-16 offset. ANTLR's own stream copies the text and counts code points. */
class StringStream implements CharStream {
  name = '';
  index = 0;

  constructor(private readonly text: string) {}

  get size(): number {
    return this.text.length;
  }
  LA(offset: number): number {
    const at = this.index + offset - 1;
    return at < this.text.length ? codeAt(this.text, at) : Token.EOF;
  }
  consume(): void {
    this.index++;
  }
  seek(index: number): void {
    this.index = index;
  }
  reset(): void {
    this.index = 0;
  }
  mark(): number {
    return -1;
  }
  release(): void {}
  getSourceName(): string {
    return this.name;
  }
  getTextFromRange(start: number, stop: number): string {
    return this.text.slice(start, stop + 1);
  }
  getTextFromInterval(interval: Interval): string {
    return this.getTextFromRange(interval.start, interval.stop);
  }
}

const generated = new SqlLexer(new StringStream(''));

/** The generated lexer, plus the reading of quoted text. */
export class ScriptLexer {
  private position = 0;

  constructor(readonly sql: string) {}

  /** The next token. Throws only for a quote or a comment that never ends. */
  read(dialect: Dialect): SqlToken {
    const token = this.nextToken();
    switch (token.type) {
      case SqlLexer.DOUBLE_QUOTED:
        if (dialect === 'hive') token.type = SqlLexer.STRING;
        return this.finishQuoted(token, dialect);
      case SqlLexer.STRING:
      case SqlLexer.BINARY:
      case SqlLexer.BACKTICKED:
        return this.finishQuoted(token, dialect);
      case SqlLexer.UNCLOSED_COMMENT:
        throw syntaxError(token, token.text, 'unterminated comment');
      default:
        return token;
    }
  }

  private finishQuoted(token: SqlToken, dialect: Dialect): SqlToken {
    const quoted = readQuoted(this.sql, token.end, quotingOf(token.text, dialect));
    if (!quoted) {
      const isName = token.type === SqlLexer.DOUBLE_QUOTED || token.type === SqlLexer.BACKTICKED;
      throw syntaxError(token, this.sql.slice(token.start), `unterminated ${isName ? 'quoted name' : 'string'}`);
    }
    token.text = quoted.value;
    token.end = quoted.end;
    this.position = quoted.end;
    return token;
  }

  private nextToken(): SqlToken {
    const { sql } = this;
    while (this.position < sql.length) {
      const start = this.position;
      const type = this.matchKnown() ?? this.matchAndLearn();
      if (type === SqlLexer.SPACE || type === SqlLexer.BLOCK_COMMENT) continue;
      return new SqlToken(type, start, this.position, sql.slice(start, this.position));
    }
    return new SqlToken(Token.EOF, sql.length, sql.length, '');
  }

  /** Takes the longest token by the automaton that ANTLR has built so far, unless that lacks a transition. */
  private matchKnown(): number | undefined {
    const { sql } = this;
    let state: DFAState | undefined = generated.interpreter.decisionToDFA[0].s0;
    let type: number | undefined;
    let end = this.position;
    for (let at = end; state && state !== ATNSimulator.ERROR && at < sql.length; at++) {
      state = state.edges[codeAt(sql, at)];
      if (!state?.isAcceptState) continue;
      type = state.prediction;
      end = at + 1;
    }
    if (!state) return undefined;
    this.position = end;
    return type;
  }

  private matchAndLearn(): number {
    const stream = new StringStream(this.sql);
    stream.seek(this.position);
    const type = generated.interpreter.match(stream, SqlLexer.DEFAULT_MODE);
    this.position = stream.index;
    return type;
  }
}
