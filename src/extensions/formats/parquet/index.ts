import { waitFor } from '../../../core/common/work.js';
import type { Extension } from '../../../core/session/extension.js';
import { readFunctions } from '../io/index.js';

export const PARQUET_FUNCTIONS = { read_parquet: 'parquet', parquet_scan: 'parquet' };

/** The reader and the writer bring large libraries, so each is loaded on first use. */
export const parquet: Extension = {
  name: 'parquet',
  tableFunctions: readFunctions(PARQUET_FUNCTIONS),
  formats: [
    {
      name: 'parquet',
      endings: ['parquet', 'pq'],
      *read(file, options, context) {
        return yield* (yield* waitFor(import('./reader.js'))).readParquet(file, options, context);
      },
      *write(columns, options) {
        return (yield* waitFor(import('./writer.js'))).parquetEncoder(columns, options);
      },
    },
  ],
};
