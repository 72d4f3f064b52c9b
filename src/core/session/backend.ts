import type { FileRequest } from '../../extensions/formats/io/open.js';
import type { Analysis } from '../analyzer/environment.js';
import type { TableProvider } from '../catalog/table-provider.js';
import type { Stream, Work } from '../common/work.js';
import type { Query } from '../plan/plan.js';
import type { Chunk } from '../vector/batch.js';

/** Another system, which reads a database's files and runs its queries for it. */
export interface Backend {
  open(request: FileRequest, warn: (message: string) => void): Work<TableProvider>;
  run(analysis: Analysis, query: Query, warn: (message: string) => void): Stream<Chunk>;
  close(): Promise<void>;
}
