import { analyzeChange, analyzeReturning, analyzeUpsert } from '../analyzer/changes.js';
import { analyzeInsert, fixedPartition } from '../analyzer/dml.js';
import { unknownTable } from '../analyzer/tables.js';
import { WriteConflict } from '../catalog/catalog.js';
import { store } from '../catalog/storage.js';
import { Table } from '../catalog/table.js';
import { errorAt, type SkepError } from '../common/errors.js';
import { fullName } from '../common/qualified-name.js';
import { drain, type Work } from '../common/work.js';
import type { Delete, Insert, Merge, TableName, Update } from '../parser/ast.js';
import { type Batch, batchesOf, bytesOfChunk, CHUNK_SIZE, type Chunk, withRows } from '../vector/batch.js';
import { KeyHashTable } from '../vector/keys/key-hash-table.js';
import { allRows, rowsExcept, type Selection } from '../vector/selection.js';
import { ChangeWriter } from './change-writer.js';
import { conflictKeys, findConflicts } from './conflicts.js';
import type { Output } from './outputs.js';
import { countOutput, fieldsOf } from './outputs.js';
import { analyze, collect, execute, executeIntoTable, externalTable, resolveAndAnalyze } from './stages.js';
import type { StatementContext } from './statement-context.js';

/** For a change to a name that the catalog lacks. */
export function notStored(context: StatementContext, name: TableName): SkepError {
  const isExternal = externalTable(context, fullName(name), false) !== undefined;
  const problem = isExternal ? `"${fullName(name)}" is not a stored table, so it cannot be changed.` : undefined;
  return unknownTable(name, context.catalog.snapshot().relations, problem);
}

export function tableNamed(context: StatementContext, name: TableName): Table {
  const entry = context.catalog.snapshot().relation(name, context.searchPath);
  if (!entry) throw notStored(context, name);
  if (entry instanceof Table) return entry;
  throw errorAt(name, 'SEMANTIC', `"${entry.name}" is a view, which cannot be changed.`);
}

function without(batch: Batch, removed: Selection): Batch {
  return withRows(batch, rowsExcept(batch.rows, removed, batch.size));
}

/** The rows that INSERT OVERWRITE leaves: those of the partitions that it does not write. */
function* otherPartitions(table: Table, written: readonly Chunk[], named: Chunk | undefined): Generator<Batch> {
  const positions = table.schema.partitionedBy ?? [];
  if (positions.length === 0) return;
  const keysOf = ({ columns }: Chunk) => positions.map((position) => columns[position]);
  const index = new KeyHashTable(positions.map((position) => table.columns[position].type));
  const ids = new Int32Array(CHUNK_SIZE);
  for (const chunk of written) index.add(keysOf(chunk), allRows(chunk.size), ids);
  if (named) index.add(named.columns, allRows(1), ids);
  for (const chunk of table.chunks) {
    for (const batch of batchesOf(chunk, CHUNK_SIZE)) yield without(batch, index.find(keysOf(batch), batch.rows, ids));
  }
}

/** Commits, and gives the statement's result. RETURNING is computed first, as it may fail. */
function* conclude(
  context: StatementContext,
  node: Insert | Update | Delete | Merge,
  table: Table,
  { count, returned }: ChangeWriter,
  commit: () => void,
): Work<Output> {
  let output = countOutput(count);
  if (node.returning.length > 0) {
    const query = yield* analyze(context, (analysis) => analyzeReturning(analysis, node, table, returned));
    const chunks: Chunk[] = [];
    yield* drain(collect(context, query, execute(context, query)), (chunk: Chunk) => {
      context.memory.reserve(bytesOfChunk(chunk));
      chunks.push(chunk);
    });
    output = { fields: fieldsOf(query), chunks };
  }
  commit();
  return output;
}

export function* insert(context: StatementContext, node: Insert): Work<Output> {
  const { memory } = context;
  const { onConflict, overwrite } = node;
  const table = tableNamed(context, node.table);
  if (onConflict && overwrite) throw errorAt(node, 'SEMANTIC', 'INSERT OVERWRITE cannot have a rule for conflicts.');
  const keys = onConflict && conflictKeys(node, onConflict, table);
  const query = yield* resolveAndAnalyze(context, node, (analysis) => analyzeInsert(analysis, node, table));
  let added: readonly Chunk[] = yield* executeIntoTable(context, query);
  // EXPLAIN ANALYZE shows this plan, and not those of DO UPDATE and RETURNING.
  const { onExecute } = context;
  context.onExecute = undefined;
  try {
    const writer = new ChangeWriter(context, table, node.returning.length > 0);
    if (keys) added = yield* resolveConflicts(context, node, table, keys, { added, given: query.given }, writer);
    writer.insert(added);
    if (!overwrite)
      return yield* conclude(context, node, table, writer, () => writer.commit(keys ? 'appends' : 'any change'));
    const named = yield* analyze(context, (analysis) => fixedPartition(analysis, node, table));
    const kept = yield* store(memory, table.types, otherPartitions(table, added, named));
    return yield* conclude(context, node, table, writer, () =>
      replaceTable(context, table, new Table(table.schema).withChunks([...kept, ...added], memory)),
    );
  } finally {
    context.onExecute = onExecute;
  }
}

/** Does what ON CONFLICT says to the rows whose key the table has, and gives the others. */
function* resolveConflicts(
  context: StatementContext,
  node: Insert,
  table: Table,
  keys: readonly number[],
  { added, given }: { readonly added: readonly Chunk[]; readonly given: readonly number[] },
  writer: ChangeWriter,
): Work<readonly Chunk[]> {
  const updates = node.onConflict?.action !== 'nothing';
  const { fresh, conflicts, repeats } = yield* findConflicts(table, keys, added, updates, context.memory);
  if (!updates) return fresh;
  const query = yield* analyze(context, (analysis) => analyzeUpsert(analysis, node, table, given, conflicts));
  if (conflicts.length > 0) yield* writer.run(query);
  if (repeats > 0)
    context.warn(`Of the new rows with the same key only the first counts, which leaves out ${repeats}.`);
  return fresh;
}

export function* change(context: StatementContext, node: Update | Delete | Merge): Work<Output> {
  const table = tableNamed(context, node.table);
  const query = yield* resolveAndAnalyze(context, node, (analysis) => analyzeChange(analysis, node, table));
  const writer = new ChangeWriter(context, table, node.returning.length > 0);
  yield* writer.run(query);
  // A row that was appended meanwhile might have matched one that this MERGE inserts.
  const inserts = node.kind === 'merge' && node.clauses.some(({ action }) => action === 'insert');
  return yield* conclude(context, node, table, writer, () => writer.commit(inserts ? 'no change' : 'appends'));
}

/** Swaps in a table that was made of all the rows of another. If that has changed since, the statement starts again. */
export function replaceTable({ catalog, memory }: StatementContext, read: Table, table: Table): void {
  if (catalog.snapshot().namesake(read) !== read) throw new WriteConflict();
  memory.close();
  catalog.put(table);
}
