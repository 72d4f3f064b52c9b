import type { RecordBatch, Schema } from 'apache-arrow';
import { Message } from 'apache-arrow/ipc/metadata/message';
import { RecordBatchFileWriter } from 'apache-arrow/ipc/writer';
import type { Encoder, Options } from '../../../core/catalog/file-format.js';
import type { Field } from '../../../core/types/sql-type.js';
import { batchOf, bytesOfChunk, CHUNK_SIZE, type Chunk } from '../../../core/vector/batch.js';
import { ChunkBuilder } from '../../../core/vector/builder.js';
import { bytesOf } from '../columnar/decoding.js';
import { concatBytes } from '../io/bytes.js';
import { checkOptions } from '../io/options.js';
import { recordBatchOf, schemaOf } from './export.js';

/** Hands its bytes over as they are made, where the library's own sink gives them only through promises or at the end. */
class PiecewiseWriter extends RecordBatchFileWriter {
  private readonly pieces: Uint8Array[] = [];

  takeBytes(): Uint8Array {
    return concatBytes(this.pieces.splice(0));
  }

  /** The format asks for the schema at the start of a file too, and the library leaves it out. */
  protected override _writeSchema(schema: Schema): this {
    return super._writeSchema(schema)._writeMessage(Message.from(schema));
  }

  /** The library gives a Null array inside a list a null count of -1, which other readers find invalid. */
  protected override _assembleRecordBatch(batch: RecordBatch) {
    const assembled = super._assembleRecordBatch(batch);
    for (const node of assembled.nodes) if (node.nullCount < 0) node.nullCount = node.length;
    return assembled;
  }

  protected override _write(chunk: ArrayBufferView): this {
    this.pieces.push(bytesOf(chunk));
    this._position += chunk.byteLength;
    return this;
  }
}

/** Readers pay for each record batch, so small chunks are joined, up to `CHUNK_SIZE` rows or this size. */
const BATCH_BYTES = 1 << 24;

/** Writes an IPC file. */
export function arrowEncoder(columns: readonly Field[], options: Options): Encoder {
  checkOptions(options, [], 'Arrow output');
  const schema = schemaOf(columns);
  const writer = new PiecewiseWriter().reset(undefined, schema);
  const pending = new ChunkBuilder(columns.map(({ type }) => type));
  const isFull = (chunk: Chunk) => chunk.size >= CHUNK_SIZE || bytesOfChunk(chunk) >= BATCH_BYTES;
  const flush = () => {
    if (pending.size > 0) writer.write(recordBatchOf(schema, pending.finish()));
    pending.clear();
  };
  return {
    write(chunk) {
      if (chunk.size > 0 && isFull(chunk)) {
        flush();
        writer.write(recordBatchOf(schema, chunk));
      } else {
        pending.append(batchOf(chunk.columns, chunk.size));
        if (isFull(pending.finish())) flush();
      }
      return writer.takeBytes();
    },
    end() {
      flush();
      return writer.finish().takeBytes();
    },
  };
}
