import type { RecordBatch, Schema } from 'apache-arrow';
import { Message } from 'apache-arrow/ipc/metadata/message';
import { RecordBatchFileWriter } from 'apache-arrow/ipc/writer';
import type { Encoder, Options } from '../../../core/catalog/file-format.js';
import type { Field } from '../../../core/types/sql-type.js';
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

/** Writes an IPC file, with a record batch for each chunk. */
export function arrowEncoder(columns: readonly Field[], options: Options): Encoder {
  checkOptions(options, [], 'Arrow output');
  const schema = schemaOf(columns);
  const writer = new PiecewiseWriter().reset(undefined, schema);
  return {
    write(chunk) {
      if (chunk.size > 0) writer.write(recordBatchOf(schema, chunk));
      return writer.takeBytes();
    },
    end: () => writer.finish().takeBytes(),
  };
}
