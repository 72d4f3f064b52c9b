import type { InputFile, ReadContext, Reader } from '../../../core/catalog/file-format.js';
import type { Work } from '../../../core/common/work.js';
import { Report } from '../text/report.js';
import { type CsvOptions, parseOptions } from './options.js';
import { PieceReader } from './pieces.js';
import { Sniffer, type TableShape } from './sniff.js';
import { CsvSource } from './source.js';
import { Spellings } from './spellings.js';

/** Reads as much of the file's beginning as it takes to see a header and a row. */
function* findShape(
  file: InputFile,
  options: CsvOptions,
  spellings: Spellings,
  context: ReadContext,
): Work<TableShape> {
  const report = new Report(file.name, options.ignoreErrors, (message) => context.warn(message));
  const pieces = new PieceReader(file, options.encoding, context.memory, report);
  try {
    let piece = yield* pieces.first(options.skip ?? 0);
    for (;;) {
      const shape = new Sniffer(piece, options, spellings, report).sniff();
      if (shape) return shape;
      piece = yield* pieces.next({ offset: 0, nextLine: piece.line });
    }
  } finally {
    pieces.close();
  }
}

/**
 * Opens a CSV or TSV file. Its bytes become pieces of UTF-8 (pieces.ts), a piece becomes the places of its cells
 * (records.ts, rows.ts), and each wanted column is converted in a loop of its own (convert.ts).
 */
export const readCsv: Reader = function* (file, given, context) {
  const options = parseOptions(given, context);
  const spellings = new Spellings(options);
  const { layout, names } = yield* findShape(file, options, spellings, context);
  const source = new CsvSource(file, options, spellings, layout, names, context.memory);
  yield* source.sample();
  return source;
};
