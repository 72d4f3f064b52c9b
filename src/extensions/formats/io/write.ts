import type { OpenContext } from '../../../core/catalog/external-tables.js';
import type { Encoder, FileFormat, Options } from '../../../core/catalog/file-format.js';
import type { FileSystem, OutputFile } from '../../../core/catalog/file-system.js';
import { SkepError } from '../../../core/common/errors.js';
import { BEFORE_COMMIT, isPause, type Stream, type Work } from '../../../core/common/work.js';
import type { Field } from '../../../core/types/sql-type.js';
import type { Chunk } from '../../../core/vector/batch.js';
import { refuseUrl } from './locate.js';
import { textOption, withoutOptions } from './options.js';
import { COMPRESSED_NAME, formatNamed, formatNames, formatOfPath } from './paths.js';

export function* createEncoder(
  format: string,
  columns: readonly Field[],
  options: Options,
  formats: readonly FileFormat[],
): Work<Encoder> {
  const encoder = formatNamed(format, formats)?.write?.(columns, options);
  if (encoder) return 'write' in encoder ? encoder : yield* encoder;
  throw new SkepError(
    'ARGUMENT',
    `Unknown format "${format}". The formats are ${formatNames(formats, 'write').join(', ')}.`,
  );
}

/** Refuses a name that promises content which the file would not have. */
function checkName(path: string): void {
  refuseUrl(path);
  if (/\.zstd?$/i.test(path)) {
    throw new SkepError('UNSUPPORTED', `Cannot write '${path}': Skep reads Zstandard but writes only gzip (.gz).`);
  }
  if (/\.xlsx?$/i.test(path)) {
    throw new SkepError('UNSUPPORTED', `Cannot write '${path}': write a .csv file in the format "excel" instead.`);
  }
}

/** Starts a file, which is compressed if its name says so. */
export function createFile(path: string, fileSystem: FileSystem | undefined): OutputFile {
  checkName(path);
  if (!fileSystem) throw new SkepError('UNSUPPORTED', `Cannot write '${path}': there is no file system here.`);
  const file = fileSystem.create(path);
  return COMPRESSED_NAME.test(path) ? fileSystem.gzip(file) : file;
}

/**
 * Writes the chunks and gives the number of rows. The `format` option or the path's extension tells,
 * and failing those it is CSV. If the work fails or is abandoned, whatever was at the path stays whole.
 */
export function* writeFile(
  path: string,

  options: Options,
  columns: readonly Field[],
  chunks: Stream<Chunk>,
  { fileSystem, formats }: OpenContext,
): Work<number> {
  const chosen = textOption(options, 'format') ?? formatOfPath(path, formats) ?? 'csv';
  const encoder = yield* createEncoder(chosen, columns, withoutOptions(options, ['format']), formats);
  const output = createFile(path, fileSystem);
  try {
    let rowCount = 0;
    for (const step of chunks) {
      if (!isPause(step)) {
        yield* output.write(encoder.write(step));
        rowCount += step.size;
      }
      yield isPause(step) ? step : undefined;
    }
    yield* output.write(encoder.end());
    yield BEFORE_COMMIT;
    output.commit();
    return rowCount;
  } finally {
    output.discard();
  }
}
