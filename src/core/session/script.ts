import { bytesOfChunk } from '../catalog/storage.js';
import { SchemaChanged } from '../catalog/table-provider.js';
import { locate, SkepError } from '../common/errors.js';
import { QueryGuard, underGuard } from '../common/guard.js';
import { isPause, type Stream } from '../common/work.js';
import type { Statement } from '../parser/ast.js';
import type { Field } from '../types/sql-type.js';
import type { Chunk } from '../vector/batch.js';
import { type QueryContext, StatementContext } from './execution.js';
import { startStatement } from './statements.js';

/** Rows of one statement's result. Every statement gives at least one part, even with no rows. */
export interface ResultPart {
  readonly statement: Statement;
  readonly fields: readonly Field[];
  readonly chunks: readonly Chunk[];
  /** Whether the statement ends with this part, which then may have no rows. */
  readonly isLast: boolean;
}

/**
 * A stream holds back its first rows. A short result, such as a LIMIT 5 from a huge file, then ends before anything has
 * left, and only a long one has to wait for a typing pass over its files.
 */
const HELD_BACK_ROWS = 2048;

function* attempt(execution: StatementContext, statement: Statement, streaming: boolean): Stream<ResultPart> {
  const { fields, chunks } = yield* startStatement(execution, statement);
  if (Array.isArray(chunks)) {
    // The statement has done its work, so there must be no pause at which it could still be cancelled.
    yield { statement, fields, chunks, isLast: true };
    return;
  }
  let held: Chunk[] | undefined = [];
  let heldRows = 0;
  for (const step of chunks) {
    if (isPause(step)) {
      yield step;
    } else if (!held) {
      yield { statement, fields, chunks: [step], isLast: false };
    } else {
      execution.memory.reserve(bytesOfChunk(step));
      held.push(step);
      heldRows += step.size;
      yield;
    }
    if (!streaming || !held || heldRows < HELD_BACK_ROWS) continue;
    if (yield* execution.confirmSchemas()) throw new SchemaChanged();
    for (const chunk of held) yield { statement, fields, chunks: [chunk], isLast: false };
    held = undefined;
  }
  yield { statement, fields, chunks: held ?? [], isLast: true };
}

/** Runs one statement, again from the start whenever a guess about a file turns out wrong, and within its time. */
function* runStatement(
  call: QueryContext,
  statement: Statement,
  streaming: boolean,
  watch: QueryGuard,
): Stream<ResultPart> {
  const execution = new StatementContext(call);
  let hasGivenRows = false;
  try {
    for (;;) {
      try {
        for (const step of attempt(execution, statement, streaming)) {
          if (isPause(step)) {
            if (step) yield* watch.waitFor(step);
            else yield;
            watch.check();
          } else {
            const givenAt = performance.now();
            hasGivenRows = true;
            yield step;
            // The time that a stream's reader takes is not the statement's.
            watch.extend(performance.now() - givenAt);
          }
          if (isPause(step) || !step.isLast) call.engine.checkOpen();
        }
        return;
      } catch (error) {
        if (!(error instanceof SchemaChanged)) throw error;
        if (hasGivenRows) throw new SkepError('FILE', 'A file changed while it was being read.');
        // A change must build on whatever has been committed since.
        execution.startOver(statement.kind === 'query' ? 'same' : 'current');
      }
    }
  } finally {
    execution.close();
  }
}

/** Anything that was thrown, as a SkepError. */
export function toSkepError(error: unknown): SkepError {
  if (error instanceof SkepError) return error;
  const message = error instanceof Error ? error.message : String(error);
  if (/call stack|too much recursion/i.test(message))
    return new SkepError('LIMIT', 'The statement is nested too deeply.', { cause: error });
  if (/allocation failed|Invalid (string|(typed )?array) length|Map maximum size/i.test(message)) {
    return new SkepError('MEMORY', `Out of memory: ${message}.`, { cause: error });
  }
  return new SkepError('INTERNAL', `Internal error, which is a bug in Skep: ${message}`, { cause: error });
}

function* runStatements(
  call: QueryContext,
  statements: Iterable<Statement>,
  streaming: boolean,
  watch: QueryGuard,
): Stream<ResultPart> {
  const { engine } = call;
  let isFirst = true;
  // A statement's time begins before it is parsed.
  watch.restart(engine.settings.timeout);
  for (const statement of statements) {
    if (!isFirst) yield;
    isFirst = false;
    engine.checkOpen();
    yield* runStatement(call, statement, streaming, watch);
    watch.restart(engine.settings.timeout);
  }
}

/** The parts of every statement's result, in order. Without `streaming`, each statement gives exactly one. */
export function* runScript(
  call: QueryContext,
  statements: Iterable<Statement>,
  streaming: boolean,
): Stream<ResultPart> {
  const watch = new QueryGuard(call.engine.platform.heapShare);
  try {
    yield* underGuard(runStatements(call, statements, streaming, watch), watch);
  } catch (error) {
    throw locate(toSkepError(error), call.sql);
  }
}
