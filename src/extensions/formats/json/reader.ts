import type { InputFile, Options, ReadContext } from '../../../core/catalog/file-format.js';
import { type ScanRequest, SchemaChanged, type TableProvider } from '../../../core/catalog/table-provider.js';
import { SkepError } from '../../../core/common/errors.js';
import { LIMITS } from '../../../core/common/limits.js';
import { didYouMean } from '../../../core/common/suggest.js';
import { isPause, type Stream, type Work } from '../../../core/common/work.js';
import type { ColumnSchema } from '../../../core/plan/plan.js';
import { type SqlType, type StructType, sameType, structOf } from '../../../core/types/sql-type.js';
import { CHUNK_SIZE, type Chunk } from '../../../core/vector/batch.js';
import { NULL, OBJECT } from '../../functions/json/tape.js';
import { unreadable } from '../io/errors.js';
import { badOption, checkOptions, flagOption, textOption } from '../io/options.js';
import { encodingNamed } from '../text/encoding.js';
import { atLine, excerpt, Report } from '../text/report.js';
import { type Block, type Layout, RecordReader, type RecordSettings } from './records.js';
import { NUMBER_CLASSES, TypeCandidates } from './type-inference.js';
import { declaredParser, inferredParser, inferredStruct, OBJECT_CLASSES, type ValueParser } from './value-parser.js';
import { ABSENT, SchemaMismatch, ValueReader } from './values.js';

interface JsonSettings extends RecordSettings {
  readonly ignoreErrors: boolean;
  /** By column name, as the user spelled it. */
  readonly types: ReadonlyMap<string, SqlType>;
}

const LAYOUTS = new Map<string, Layout | undefined>([
  ['auto', undefined],
  ['array', 'array'],
  ['newline_delimited', 'values'],
  ['unstructured', 'values'],
]);

/** The name of the one column of records that are not objects. */
const VALUE_COLUMN = 'json';
/** Keeps a chunk of a very wide, sparse file small. */
const MAX_CHUNK_CELLS = 1 << 20;

function settingsOf(options: Options, context: ReadContext): JsonSettings {
  checkOptions(options, ['format', 'types', 'ignore_errors', 'encoding'], 'reading JSON');
  const format = textOption(options, 'format')?.toLowerCase() ?? 'auto';
  if (!LAYOUTS.has(format)) throw badOption('format', `one of ${[...LAYOUTS.keys()].join(', ')}`);
  const label = textOption(options, 'encoding');
  const encoding = label && encodingNamed(label);
  if (label !== undefined && !encoding) throw badOption('encoding', "the name of an encoding, such as 'utf-16'");
  const types = options.get('types') ?? new Map();
  if (!(types instanceof Map) || [...types.values()].some((type) => typeof type !== 'string')) {
    throw badOption('types', "column names with their types, such as {'price': 'DECIMAL(9,2)'}");
  }
  return {
    layout: LAYOUTS.get(format),
    encoding,
    ignoreErrors: flagOption(options, 'ignore_errors') ?? false,
    types: new Map([...types].map(([name, type]) => [name, context.parseType(type)])),
  };
}

/** The schema that the records seen so far imply. */
interface InferredSchema {
  readonly columns: readonly ColumnSchema[];
  readonly parsers: readonly ValueParser[];
  /** For each column, what a query that reads it should be told. */
  readonly warnings: readonly (string | undefined)[];
  /** Finds the columns in a record. It is undefined if the records themselves are the one column. */
  readonly record: ValueParser | undefined;
}

function typeNote(candidates: TypeCandidates, file: string): string | undefined {
  if (!candidates.outlier) return undefined;
  return `It is text because of ${excerpt(candidates.outlier.text)} on line ${candidates.outlier.line} of '${file}'.`;
}

/** Dates and numbers that are read as text look right in a result, yet they sort and compare as text. */
function textWarning({ outlier, classes }: TypeCandidates, name: string, file: string): string | undefined {
  if (!outlier || !(outlier.isDate || classes & NUMBER_CLASSES)) return undefined;
  const [problem, remedy] = outlier.isDate ? ['is not an ISO date', 'strptime'] : ['stands among numbers', 'TRY_CAST'];
  const message = `${excerpt(outlier.text)} ${problem}, so the column "${name}" is text. ${remedy} converts it.`;
  return atLine(file, outlier.line, message);
}

function schemaOf(root: TypeCandidates, file: string, types: JsonSettings['types']): InferredSchema {
  const record = (root.classes & ~OBJECT_CLASSES) === 0 ? inferredStruct(root) : undefined;
  const candidates = record ? root.fields : [root];
  const names = record ? (record.type as StructType).fields.map(({ name }) => name) : [VALUE_COLUMN];
  const given = new Map([...types].map(([name, type]) => [name.toLowerCase(), type]));
  const parsers = candidates.map((candidates, index) => {
    const type = given.get(names[index].toLowerCase());
    return type ? declaredParser(type, candidates) : inferredParser(candidates);
  });
  const columns = parsers.map(({ type }, index) => ({
    name: names[index],
    type,
    typeNote: typeNote(candidates[index], file),
  }));
  const warnings = names.map((name, index) =>
    given.has(name.toLowerCase()) ? undefined : textWarning(candidates[index], name, file),
  );
  return { columns, parsers, warnings, record };
}

class JsonSource implements TableProvider {
  readonly name: string;
  rowCount = 0;
  private schema: InferredSchema = { columns: [], parsers: [], warnings: [], record: undefined };
  private isFullyInferred = false;

  constructor(
    private readonly file: InputFile,
    private readonly settings: JsonSettings,
    private readonly context: ReadContext,
  ) {
    this.name = file.name;
  }

  get columns(): readonly ColumnSchema[] {
    return this.schema.columns;
  }

  /** Infers the schema from the whole file, or from a sample: its first block that has a record. */
  *inferSchema(whole: boolean): Work {
    const { file, settings } = this;
    const memory = this.context.memory.child(`the reading of '${file.name}'`);
    const root = new TypeCandidates(LIMITS.columns);
    let count = 0;
    try {
      for (const block of new RecordReader(
        file,
        settings,
        new Report(file.name, settings.ignoreErrors),
        memory,
      ).blocks()) {
        yield isPause(block) ? block : undefined;
        if (isPause(block)) continue;
        for (const record of block.records) root.add(block.tape, record, block.lineAt);
        if (root.mapValue) throw new SkepError('LIMIT', `'${file.name}' has over ${LIMITS.columns} different keys.`);
        count += block.records.length;
        if (!block.isLast && (whole || count === 0)) continue;
        this.rowCount = block.isLast ? count : Math.ceil(count * Math.max(1, file.size / block.position));
        this.schema = schemaOf(root, file.name, settings.types);
        this.isFullyInferred = block.isLast;
        if (block.position === 0) this.context.warn(`'${file.name}' is empty.`);
        return;
      }
    } finally {
      memory.close();
    }
  }

  *confirmSchema(): Work<boolean> {
    if (this.isFullyInferred) return false;
    const before = structOf(this.columns);
    yield* this.inferSchema(true);
    return !sameType(before, structOf(this.columns));
  }

  *scan(request: ScanRequest): Stream<Chunk> {
    const { file, settings } = this;
    const memory = request.memory.child(`the reading of '${file.name}'`);
    const report = new Report(file.name, settings.ignoreErrors, (message) => request.warn(message));
    for (const warning of request.columns.map((column) => this.schema.warnings[column])) {
      if (warning) request.warn(warning);
    }
    const chunkSize = Math.min(CHUNK_SIZE, Math.ceil(MAX_CHUNK_CELLS / request.columns.length));
    try {
      for (const block of new RecordReader(file, settings, report, memory).blocks()) {
        if (isPause(block)) {
          yield block;
          continue;
        }
        const values = new ValueReader(block, report);
        for (let from = 0; from < block.records.length; from += chunkSize) {
          // Inference during a scan can keep every type and still widen what a column accepts.
          const { schema } = this;
          const records = block.records.slice(from, from + chunkSize);
          const tokens = findColumns(block, records, schema, request.columns, values);
          const chunkMemory = memory.child(`the reading of '${file.name}'`);
          const columns = request.columns.map((column, slot) =>
            values.column(schema.columns[column].name, tokens[slot], schema.parsers[column], chunkMemory),
          );
          yield { columns, size: records.length };
          chunkMemory.close();
        }
        request.progress(Math.min(1, block.position / file.size));
      }
    } catch (error) {
      if (!(error instanceof SchemaMismatch)) throw error;
      if (this.isFullyInferred) throw unreadable(file.name, 'it changed while it was being read');
      // One pass finds every late key and type, where planning again for each could take many.
      yield* this.confirmSchema();
      throw new SchemaChanged();
    } finally {
      memory.close();
    }
  }
}

/** For each projected column, the token of its value in each record. Any unknown key is a schema mismatch. */
function findColumns(
  { tape }: Block,
  records: readonly number[],
  { record: parser, columns }: InferredSchema,
  wanted: readonly number[],
  values: ValueReader,
): Int32Array[] {
  if (!parser) return wanted.map(() => Int32Array.from(records));
  const tokens = wanted.map(() => new Int32Array(records.length).fill(ABSENT));
  const slots = new Int32Array(columns.length).fill(ABSENT);
  for (const [slot, column] of wanted.entries()) slots[column] = slot;
  let row = 0;
  const found = (field: number, value: number) => {
    if (slots[field] === ABSENT) return;
    const column = tokens[slots[field]];
    if (column[row] !== ABSENT) values.repeatedKey(value);
    column[row] = value;
  };
  for (; row < records.length; row++) {
    const kind = tape.kind(records[row]);
    if (kind === OBJECT) values.eachField(records[row], parser, found);
    else if (kind !== NULL) throw new SchemaMismatch();
  }
  return tokens;
}

/** Opens a JSON array or JSON Lines. */
export function* readJson(file: InputFile, options: Options, context: ReadContext): Work<TableProvider> {
  const settings = settingsOf(options, context);
  const source = new JsonSource(file, settings, context);
  const findUnknown = () => {
    const known = new Set(source.columns.map(({ name }) => name.toLowerCase()));
    return [...settings.types.keys()].find((name) => !known.has(name.toLowerCase()));
  };
  yield* source.inferSchema(false);
  if (findUnknown() !== undefined) yield* source.confirmSchema();
  const unknown = findUnknown();
  if (unknown === undefined || source.rowCount === 0) return source;
  const names = source.columns.map(({ name }) => name);
  const message = `The option types names "${unknown}", which is no key in '${file.name}'.`;
  throw new SkepError('NAME', message + didYouMean(unknown, names));
}
