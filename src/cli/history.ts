import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Dialect } from '../core/common/settings.js';
import { SqlParser } from '../core/parser/generated/SqlParser.js';
import { ScriptLexer } from '../core/parser/lexer.js';
import { warn } from './terminal.js';

const HISTORY_SIZE = 1000;

/** The statement on one line, to be recalled whole. Comments at the ends of lines go, or they would hide the rest. */
export function onOneLine(sql: string, dialect: Dialect): string {
  const lexer = new ScriptLexer(sql);
  let line = '';
  let end = 0;
  for (let token = lexer.read(dialect); token.type !== SqlParser.EOF; token = lexer.read(dialect)) {
    const gap = sql.slice(end, token.start);
    line += (gap.includes('\n') ? ' ' : gap) + sql.slice(token.start, token.end);
    end = token.end;
  }
  return line.trim();
}

/** What has been entered, in this shell and in earlier ones. */
export class History {
  /** The newest first. */
  readonly entries: string[] = [];
  private path = process.env.SKEP_HISTORY ?? join(homedir(), '.skep_history');

  constructor() {
    this.withFile((path) => {
      // Statements can hold private data, so a new file is for its owner alone.
      appendFileSync(path, '', { mode: 0o600 });
      const lines = readFileSync(path, 'utf8').split('\n').filter(Boolean);
      const kept = lines.slice(-HISTORY_SIZE);
      if (lines.length > 2 * HISTORY_SIZE) writeFileSync(path, `${kept.join('\n')}\n`);
      this.entries.push(...kept.reverse());
    });
  }

  add(text: string): void {
    if (text === this.entries[0]) return;
    this.entries.unshift(...text.split('\n').reverse());
    this.withFile((path) => appendFileSync(path, `${text}\n`));
  }

  private withFile(use: (path: string) => void): void {
    try {
      if (this.path !== '') use(this.path);
    } catch (error) {
      warn(`History will not be saved: ${(error as Error).message}`);
      this.path = '';
    }
  }
}
