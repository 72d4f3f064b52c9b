import { importArrow, isArrowTable } from '../../extensions/formats/arrow/import.js';
import { readArrow } from '../../extensions/formats/arrow/reader.js';
import { memoryFile } from '../../extensions/formats/io/bytes.js';
import { defaultValue, positionsOf } from '../analyzer/dml.js';
import { Table, type TableSchema } from '../catalog/table.js';
import { SkepError } from '../common/errors.js';
import { distinctNames } from '../common/names.js';
import { didYouMean } from '../common/suggest.js';
import { complete, drain, type Stream, type Work } from '../common/work.js';
import { ExprNodeEvaluatorFactory } from '../exec/evaluators/factory.js';
import type { Allocator } from '../memory/allocator.js';
import { castTo } from '../plan/build.js';
import type { Field } from '../types/sql-type.js';
import { type Batch, batchesOf, batchOf, type Chunk } from '../vector/batch.js';
import { typeAfterAppend } from './append-types.js';
import { store } from './dml.js';
import { checkName, type Engine } from './engine.js';
import { QueryContext, StatementContext, typeNamed } from './execution.js';
import { toSkepError } from './script.js';
import { importObjects } from './values/import.js';
import { kindOf } from './values/infer.js';

interface Rows {
  readonly columns: readonly Field[];
  readonly chunks: readonly Chunk[];
}

type Warn = (message: string) => void;

const BATCH_SIZE = 8192;

function* readIpc(bytes: Uint8Array, memory: Allocator, warn: Warn): Work<Rows> {
  const source = yield* readArrow(memoryFile('Arrow bytes', bytes), new Map(), { memory, warn, parseType: typeNamed });
  const request = {
    columns: source.columns.map((_, position) => position),
    canMatch: () => true,
    memory,
    warn,
    progress() {},
  };
  const chunks: Chunk[] = [];
  yield* drain(source.scan(request), (chunk) => chunks.push(chunk));
  return { columns: source.columns, chunks };
}

function importRows(source: unknown, memory: Allocator, warn: Warn): Rows {
  if (kindOf(source) === 'bytes') {
    return complete(
      readIpc(
        ArrayBuffer.isView(source) ? (source as Uint8Array) : new Uint8Array(source as ArrayBuffer),
        memory,
        warn,
      ),
    );
  }
  const { columns, chunks } = isArrowTable(source) ? importArrow(source, warn) : importObjects(source, warn);
  return { columns, chunks };
}

/** For each of the table's columns, its place among the given ones, or -1. */
function placesIn(given: readonly Field[], { columns }: TableSchema): number[] {
  const positions = positionsOf(
    columns,
    given.map(({ name }) => ({ name, start: 0, end: 0 })),
  );
  return columns.map((_, position) => positions.indexOf(position));
}

/** The rows in the schema's columns and types. A column that they lack takes its default. */
function* conformed({ columns, chunks }: Rows, schema: TableSchema, execution: StatementContext): Stream<Batch> {
  const { analyzed } = yield* execution.analyze((analysis) => {
    const layout = columns.map(({ name, type }) => analysis.columns.create(name, type));
    const exprs = placesIn(columns, schema).map((place, position) => {
      const column = schema.columns[position];
      return place < 0 ? defaultValue(analysis, column) : castTo(layout[place], column.type);
    });
    const context = { memory: execution.memory, batchSize: BATCH_SIZE, predicateOrder: 'written' } as const;
    return new ExprNodeEvaluatorFactory(layout, [], context).values(exprs);
  });
  for (const chunk of chunks) {
    for (const batch of batchesOf(chunk, BATCH_SIZE)) yield batchOf(analyzed(batch), batch.size);
  }
}

/** The table's own schema, or one with the types widened that cannot hold the new rows. */
function schemaAfterAppend(table: Table, added: Rows): TableSchema {
  const columns = placesIn(added.columns, table.schema).map((place, position) => {
    const column = table.columns[position];
    if (place < 0) return column;
    const old = { type: column.type, chunks: table.chunks, position };
    const given = { type: added.columns[place].type, chunks: added.chunks, position: place };
    const type = typeAfterAppend(table.name, column, old, given);
    return type === column.type ? column : { ...column, type };
  });
  const isSame = columns.every((column, position) => column === table.columns[position]);
  return isSame ? table.schema : { ...table.schema, columns };
}

function tableAfter(existing: Table | undefined, name: string, rows: Rows, execution: StatementContext): Table {
  const { memory } = execution;
  const copy = (from: Rows, to: TableSchema) => complete(store(memory, to, conformed(from, to, execution)));
  // An empty array is registered as a table without columns, which takes those of its first rows.
  let base = existing?.columns.length ? existing : new Table({ name, columns: rows.columns, keys: [] });
  const schema = base === existing ? schemaAfterAppend(existing, rows) : base.schema;
  if (schema !== base.schema) base = new Table(schema, copy(base, schema));
  return base.withChunks(copy(rows, schema), memory);
}

/** Copies JavaScript or Arrow data into a new table, or onto the end of one, and gives any warnings. */
export function registerRows(engine: Engine, name: string, source: unknown, mode: 'register' | 'append'): string[] {
  engine.checkOpen();
  checkName(name, 'table');
  const existing = mode === 'append' ? tableNamed(engine, name) : undefined;
  const execution = new StatementContext(new QueryContext(engine, ''));
  try {
    const given = importRows(source, execution.memory, execution.warn);
    const names = distinctNames(given.columns.map((column) => column.name));
    const columns = given.columns.map(({ type }, index) => ({ name: names[index], type }));
    const table = tableAfter(existing, existing?.name ?? name, { columns, chunks: given.chunks }, execution);
    execution.close();
    engine.catalog.put(table);
    return [...execution.call.warnings];
  } catch (error) {
    const failure = toSkepError(error);
    failure.span = undefined;
    throw failure;
  } finally {
    execution.close();
  }
}

function tableNamed({ catalog }: Engine, name: string): Table {
  const entry = catalog.get(name);
  if (entry instanceof Table) return entry;
  if (entry) throw new SkepError('SEMANTIC', `"${entry.name}" is a view, which cannot be changed.`);
  throw new SkepError('NAME', `Unknown table "${name}".${didYouMean(name, catalog.snapshot().keys())}`);
}
