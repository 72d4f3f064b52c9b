import { ByteWriter, ParquetWriter } from 'hyparquet-writer';
import type { Encoder, Options } from '../../../core/catalog/file-format.js';
import { SkepError } from '../../../core/common/errors.js';
import type { Field, SqlType } from '../../../core/types/sql-type.js';
import { type Interval, type Value, valueBytes } from '../../../core/types/value.js';
import type { Chunk } from '../../../core/vector/batch.js';
import { valueAt } from '../../../core/vector/vector.js';
import { bytesOf } from '../columnar/decoding.js';
import { withDistinctNames } from '../columnar/table.js';
import { badOption, checkOptions } from '../io/options.js';

// The writer has its own version of hyparquet, and so its own version of this type.
type SchemaElement = ParquetWriter['schema'][number];

const ROW_GROUP_ROWS = 131_072;
/** A row group also ends when its values take this much of the heap. */
const ROW_GROUP_BYTES = 64_000_000;

/** One SQL type in Parquet: its schema elements, depth first, and its values as hyparquet takes them. */
interface Mapping {
  readonly elements: readonly SchemaElement[];
  convert(value: Value): unknown;
}

type Annotated = Omit<SchemaElement, 'name'>;

const unchanged = (value: Value) => value;
const toBigInt = (value: Value) => BigInt(value as number | bigint);

function intervalBytes(value: Value): Uint8Array {
  const { months, days, micros } = value as Interval;
  const parts = [months, days, Number(micros) / 1000];
  if (parts.some((part) => part >>> 0 !== part)) {
    const limits = 'with a negative part, a fraction of a millisecond, or over 1,193 hours';
    throw new SkepError('UNSUPPORTED', `Parquet cannot hold an INTERVAL ${limits}. Cast it to VARCHAR.`);
  }
  return bytesOf(Uint32Array.from(parts));
}

function decimalElement(precision: number, scale: number): Annotated {
  const logical_type = { type: 'DECIMAL', precision, scale } as const;
  const annotation = { converted_type: 'DECIMAL', logical_type, precision, scale } as const;
  if (precision > 18) return { ...annotation, type: 'FIXED_LEN_BYTE_ARRAY', type_length: 16 };
  return { ...annotation, type: precision > 9 ? 'INT64' : 'INT32' };
}

function mappingOf(name: string, type: SqlType, repetition: 'OPTIONAL' | 'REQUIRED' = 'OPTIONAL'): Mapping {
  const mapping = (element: Annotated, convert: Mapping['convert'] = unchanged, below: SchemaElement[] = []) => ({
    elements: [{ ...element, name, repetition_type: repetition }, ...below],
    convert: (value: Value) => (value === null ? null : convert(value)),
  });
  switch (type.id) {
    case 'NULL':
      return mapping({ type: 'INT32', logical_type: { type: 'NULL' } });
    case 'BOOLEAN':
    case 'FLOAT':
    case 'DOUBLE':
      return mapping({ type: type.id });
    case 'TINYINT':
      return mapping({ type: 'INT32', converted_type: 'INT_8' });
    case 'SMALLINT':
      return mapping({ type: 'INT32', converted_type: 'INT_16' });
    case 'INTEGER':
      return mapping({ type: 'INT32' });
    case 'BIGINT':
      return mapping({ type: 'INT64' }, toBigInt);
    case 'DECIMAL':
      return mapping(decimalElement(type.precision, type.scale), toBigInt);
    case 'VARCHAR':
      return mapping({ type: 'BYTE_ARRAY', converted_type: 'UTF8', logical_type: { type: 'STRING' } });
    case 'BINARY':
      return mapping({ type: 'BYTE_ARRAY' });
    case 'DATE':
      return mapping({ type: 'INT32', converted_type: 'DATE', logical_type: { type: 'DATE' } });
    case 'TIME':
    case 'TIMESTAMP': {
      const logical_type = { type: type.id, unit: 'MICROS', isAdjustedToUTC: false } as const;
      return mapping({ type: 'INT64', converted_type: `${type.id}_MICROS`, logical_type }, toBigInt);
    }
    case 'INTERVAL':
      return mapping({ type: 'FIXED_LEN_BYTE_ARRAY', type_length: 12, converted_type: 'INTERVAL' }, intervalBytes);
    case 'ARRAY': {
      const item = mappingOf('element', type.element);
      const below = [{ name: 'list', repetition_type: 'REPEATED', num_children: 1 } as const, ...item.elements];
      const convert = (items: Value) => (items as Value[]).map(item.convert);
      return mapping({ converted_type: 'LIST', num_children: 1 }, convert, below);
    }
    case 'MAP': {
      const [key, value] = [mappingOf('key', type.key, 'REQUIRED'), mappingOf('value', type.value)];
      const group = { name: 'key_value', repetition_type: 'REPEATED', num_children: 2 } as const;
      const convert = (pairs: Value) =>
        (pairs as Value[][]).map((pair) => ({ key: key.convert(pair[0]), value: value.convert(pair[1]) }));
      return mapping({ converted_type: 'MAP', num_children: 1 }, convert, [group, ...key.elements, ...value.elements]);
    }
    case 'STRUCT': {
      const fields = type.fields.map((field) => mappingOf(field.name, field.type));
      const convert = (values: Value) =>
        Object.fromEntries(type.fields.map((field, i) => [field.name, fields[i].convert((values as Value[])[i])]));
      const below = fields.flatMap((field) => field.elements);
      return mapping({ num_children: fields.length }, convert, below);
    }
  }
}

function codecOf(options: Options): ParquetWriter['codec'] {
  const name = String(options.get('compression') ?? 'snappy').toUpperCase();
  if (name === 'SNAPPY' || name === 'UNCOMPRESSED') return name;
  throw badOption('compression', "'snappy' or 'uncompressed'");
}

function rowGroupSizeOf(options: Options): number {
  const size = Number(options.get('row_group_size') ?? ROW_GROUP_ROWS);
  if (Number.isInteger(size) && size > 0) return size;
  throw badOption('row_group_size', 'a positive whole number');
}

/** Collects rows until they make a row group, and hands its bytes out at once. */
class ParquetEncoder implements Encoder {
  private readonly output = new ByteWriter();
  private readonly writer: ParquetWriter;
  private readonly mappings: readonly Mapping[];
  private readonly groupRows: number;
  private pending: unknown[][];
  private pendingBytes = 0;

  constructor(
    private readonly columns: readonly Field[],
    options: Options,
  ) {
    this.mappings = columns.map(({ name, type }) => mappingOf(name, type));
    this.groupRows = rowGroupSizeOf(options);
    this.pending = columns.map(() => []);
    const root = { name: 'schema', num_children: columns.length };
    const schema = [root, ...this.mappings.flatMap((mapping) => mapping.elements)];
    this.writer = new ParquetWriter({ writer: this.output, schema, codec: codecOf(options) });
  }

  write({ columns, size }: Chunk): Uint8Array {
    for (let row = 0; row < size; row++) {
      for (let column = 0; column < columns.length; column++) {
        const value = valueAt(columns[column], row);
        this.pendingBytes += valueBytes(value);
        this.pending[column].push(this.mappings[column].convert(value));
      }
      if (this.pending[0].length >= this.groupRows || this.pendingBytes >= ROW_GROUP_BYTES) this.writeRowGroup();
    }
    return this.takeOutput();
  }

  end(): Uint8Array {
    this.writeRowGroup();
    this.writer.finish();
    return this.takeOutput();
  }

  private writeRowGroup(): void {
    const columnData = this.columns.map(({ name }, index) => {
      // The writer's dictionaries would turn -0.0 into 0.0.
      const hasFloats = this.mappings[index].elements.some(({ type }) => type === 'FLOAT' || type === 'DOUBLE');
      return { name, data: this.pending[index], encoding: hasFloats ? ('PLAIN' as const) : undefined };
    });
    this.writer.write({ columnData, rowGroupSize: this.groupRows });
    this.pending = this.columns.map(() => []);
    this.pendingBytes = 0;
  }

  private takeOutput(): Uint8Array {
    const bytes = this.output.getBytes().slice();
    // The writer's `offset` goes on counting from the start of the file.
    this.output.index = 0;
    return bytes;
  }
}

export function parquetEncoder(columns: readonly Field[], options: Options): Encoder {
  checkOptions(options, ['compression', 'row_group_size'], 'Parquet output');
  return new ParquetEncoder(withDistinctNames(columns), options);
}
