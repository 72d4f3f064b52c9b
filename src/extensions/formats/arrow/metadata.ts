/**
 * Arrow's IPC metadata. The numbers passed to a `FlatTable` are field positions in Schema.fbs, Message.fbs and File.fbs.
 * apache-arrow's reader is not used: it ignores byte order, and one column of a type it lacks costs the whole file.
 */
import { LIMITS } from '../../../core/common/limits.js';
import { expect } from '../columnar/decoding.js';
import { MILLISECONDS } from '../columnar/numbers.js';
import { FlatTable, int64At } from './flatbuffer.js';
import { type ArrowField, type ArrowType, DICTIONARY_ID, nameOf } from './types.js';

export interface Region {
  readonly offset: number;
  readonly length: number;
}

/** The rows of a record batch or of a dictionary. Its arrays and their buffers are listed depth first. */
export interface BatchHeader {
  readonly length: number;
  readonly nodes: readonly { readonly length: number; readonly nullCount: number }[];
  /** Relative to the message's body. */
  readonly buffers: readonly Region[];
  /** For each array of views, how many data buffers it has. */
  readonly variadicCounts: readonly number[];
  readonly compression: number | undefined;
  /** Present when the rows are entries of a dictionary. */
  readonly dictionary?: { readonly id: number; readonly isDelta: boolean };
}

export interface Message {
  readonly bodyLength: number;
  readonly fields?: readonly ArrowField[];
  readonly batch?: BatchHeader;
}

/** Versions count from 0, so this is V4 of 2017, the oldest in the present layout. */
const OLDEST_VERSION = 3;
const SCHEMA_MESSAGE = 1;
const DICTIONARY_MESSAGE = 2;
const BATCH_MESSAGE = 3;
const MALFORMED = 'its metadata is damaged';

function intParameters(table: FlatTable): Partial<ArrowType> {
  return { bitWidth: table.integer(0, 4), isSigned: table.boolean(1) };
}

function parametersOf(typeId: number, table: FlatTable): Partial<ArrowType> {
  switch (nameOf({ typeId })) {
    case 'Int':
      return intParameters(table);
    case 'Float':
      return { precision: table.integer(0, 2) };
    case 'Decimal':
      return { precision: table.integer(0, 4), scale: table.integer(1, 4), bitWidth: table.integer(2, 4, 128) };
    case 'Date':
    case 'Time':
    case 'Duration':
      return { unit: table.integer(0, 2, MILLISECONDS) };
    case 'Timestamp':
    case 'Interval':
      return { unit: table.integer(0, 2) };
    case 'Union':
      return { mode: table.integer(0, 2) };
    case 'FixedSizeBinary':
      return { byteWidth: table.integer(0, 4) };
    case 'FixedSizeList':
      return { listSize: table.integer(0, 4) };
    default:
      return {};
  }
}

function readSchema(schema: FlatTable, byteLength: number): ArrowField[] {
  expect(schema.integer(0, 2) === 0, 'it is big-endian, and only little-endian data is supported');
  // Fields can point at the same children, so a few bytes could describe an enormous tree.
  let budget = byteLength;
  const readField = (field: FlatTable, depth: number): ArrowField => {
    const name = field.string(0);
    budget -= 4;
    expect(budget >= 0, MALFORMED);
    expect(depth <= LIMITS.nesting, 'its columns are nested too deeply');
    const typeId = field.integer(2, 1);
    const parameters = field.table(3);
    const children = field.tables(5).map((child) => readField(child, depth + 1));
    const type = { typeId, children, ...(parameters && parametersOf(typeId, parameters)) };
    const encoding = field.table(4);
    if (!encoding) return { name, type };
    const codes = encoding.table(1);
    const indices = codes && { typeId: 0, ...intParameters(codes) };
    return { name, type: { typeId: DICTIONARY_ID, id: encoding.integer(0, 8), dictionary: type, indices } };
  };
  return schema.tables(1).map((field) => readField(field, 0));
}

function readBatch(batch: FlatTable | undefined): BatchHeader {
  expect(batch, MALFORMED);
  return {
    length: batch.integer(0, 8),
    nodes: batch.structs(1, 16, (view, at) => ({ length: int64At(view, at), nullCount: int64At(view, at + 8) })),
    buffers: batch.structs(2, 16, (view, at) => ({ offset: int64At(view, at), length: int64At(view, at + 8) })),
    compression: batch.table(3)?.integer(0, 1),
    variadicCounts: batch.structs(4, 8, int64At),
  };
}

export function readMessage(bytes: Uint8Array): Message {
  const message = FlatTable.root(bytes);
  const kind = message.integer(1, 1);
  const header = message.table(2);
  const bodyLength = message.integer(3, 8);
  expect(header && bodyLength >= 0, MALFORMED);
  expect(message.integer(0, 2) >= OLDEST_VERSION, 'it is in a layout from before Arrow 0.8');
  if (kind === SCHEMA_MESSAGE) return { bodyLength, fields: readSchema(header, bytes.length) };
  if (kind === BATCH_MESSAGE) return { bodyLength, batch: readBatch(header) };
  expect(kind === DICTIONARY_MESSAGE, 'it holds a message that is not part of a table');
  const dictionary = { id: header.integer(0, 8), isDelta: header.boolean(2) };
  return { bodyLength, batch: { ...readBatch(header.table(1)), dictionary } };
}

/** A file's schema, and where its messages start: those of dictionaries first. */
export function readFooter(bytes: Uint8Array): { fields: ArrowField[]; offsets: number[] } {
  const footer = FlatTable.root(bytes);
  const schema = footer.table(1);
  expect(schema, MALFORMED);
  const offsets = [...footer.structs(2, 24, int64At), ...footer.structs(3, 24, int64At)];
  return { fields: readSchema(schema, bytes.length), offsets };
}
