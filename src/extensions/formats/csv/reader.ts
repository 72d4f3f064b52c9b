import type { InputFile, ReadContext, Reader } from '../../../core/catalog/file-format.js';
import type { Work } from '../../../core/common/work.js';
import { Report } from '../text/report.js';
import { BlockReader } from './blocks.js';
import { CellFormats } from './cell-formats.js';
import { type CsvOptions, parseOptions } from './options.js';
import { Sniffer, type TableShape } from './sniff.js';
import { CsvSource } from './source.js';

/** Reads as much of the file's beginning as it takes to see a header and a row. */
function* sniffFile(
  file: InputFile,
  options: CsvOptions,
  formats: CellFormats,
  context: ReadContext,
): Work<TableShape> {
  const report = new Report(file.name, options.ignoreErrors, context.warn);
  const blocks = new BlockReader(file, options.encoding, context.memory, report);
  try {
    let block = yield* blocks.first(options.skip ?? 0);
    for (;;) {
      const shape = new Sniffer(block, options, formats, report).sniff();
      if (shape) return shape;
      block = yield* blocks.next({ offset: 0, nextLine: block.line });
    }
  } finally {
    blocks.close();
  }
}

/**
 * Opens a CSV or TSV file: sniffs its dialect and header (sniff.ts) and infers its types from a sample (type-
 * inference.ts). A scan reads blocks of UTF-8 (blocks.ts), finds the offsets of their cells (records.ts, rows.ts) and
 * converts each projected column in a loop of its own (convert.ts), by byte ranges on several threads (splits.ts).
 */
export const readCsv: Reader = function* (file, given, context) {
  const options = parseOptions(given, context);
  const formats = new CellFormats(options);
  const { layout, names } = yield* sniffFile(file, options, formats, context);
  const source = new CsvSource(file, options, formats, layout, names, context.memory);
  yield* source.sample();
  return source;
};
