import { locate } from '../common/errors.js';
import type { Statement } from '../parser/ast.js';
import { parseScript } from '../parser/parse.js';
import type { PreparedStatement } from './database.js';
import { driveAsync, driveSync } from './drivers.js';
import type { Engine } from './engine.js';
import { QueryContext } from './execution.js';
import type { QueryOptions, QueryParameters } from './options.js';
import { ChunkResult, type Result } from './result.js';
import { type ResultPart, runScript, toSkepError } from './script.js';
import { parametersWith, readSource } from './sql.js';

export function resultOf<Row>(part: ResultPart | undefined, call: QueryContext): Result<Row> {
  return new ChunkResult(part?.fields ?? [], part?.chunks ?? [], [...call.warnings]);
}

/** A script is parsed a statement at a time as it runs, because a SET may change the dialect of the rest. */
export function statementsOf(engine: Engine, text: string): Generator<Statement> {
  return parseScript(text, () => engine.settings.dialect);
}

function isLastStatement({ engine, sql }: QueryContext, statement: Statement): boolean {
  try {
    return statementsOf(engine, sql.slice(statement.end)).next().done === true;
  } catch {
    // What follows is a statement, though not a valid one. It will raise its error when its turn comes.
    return false;
  }
}

async function* streamLast<Row>(call: QueryContext, statements: Iterable<Statement>, options?: QueryOptions) {
  /** How many warnings the last part given had. */
  let told: number | undefined;
  for await (const part of driveAsync(runScript(call, statements, true), call, options)) {
    const hasNews = part.chunks.length > 0 || call.warnings.size !== told;
    if (!hasNews || !isLastStatement(call, part.statement)) continue;
    told = call.warnings.size;
    yield resultOf<Row>(part, call);
  }
}

function parseAll(engine: Engine, text: string): Statement[] {
  try {
    return [...statementsOf(engine, text)];
  } catch (error) {
    throw locate(toSkepError(error), text);
  }
}

/** The three ways to run a string or a template. */
export function runnable<Row>(engine: Engine, source: unknown, parsed: 'now' | 'when run'): PreparedStatement<Row> {
  engine.checkOpen();
  const { text, values } = readSource(source, engine.settings.dialect);
  const prepared = parsed === 'now' ? parseAll(engine, text) : undefined;
  const statements = () => prepared ?? statementsOf(engine, text);
  const callWith = (parameters?: QueryParameters) => new QueryContext(engine, text, parametersWith(values, parameters));
  return {
    async query(parameters, options) {
      const call = callWith(parameters);
      let last: ResultPart | undefined;
      for await (const part of driveAsync(runScript(call, statements(), false), call, options)) last = part;
      return resultOf(last, call);
    },
    querySync(parameters) {
      const call = callWith(parameters);
      let last: ResultPart | undefined;
      for (const part of driveSync(runScript(call, statements(), false))) last = part;
      return resultOf(last, call);
    },
    stream: (parameters, options) => streamLast<Row>(callWith(parameters), statements(), options),
  };
}
