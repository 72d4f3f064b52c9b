import type { InputFile, Options, ReadContext } from '../../../core/catalog/file-format.js';
import type { TableProvider } from '../../../core/catalog/table-provider.js';
import type { Work } from '../../../core/common/work.js';
import type { Extension } from '../../../core/session/extension.js';
import { readFunctions } from '../io/index.js';
import { formatOfPath } from '../io/paths.js';
import { readCsv } from './reader.js';
import { delimitedEncoder } from './writer.js';

function readTsv(file: InputFile, options: Options, context: ReadContext): Work<TableProvider> {
  const hasDelimiter = ['delim', 'delimiter', 'sep', 'separator'].some((name) => options.has(name));
  // A name can be wrong, so the CSV reader takes it as a hint only.
  const isHinted = hasDelimiter || formatOfPath(file.name, context.formats) === 'tsv';
  return readCsv(file, isHinted ? options : new Map([...options, ['delim', '\t']]), context);
}

export const CSV_FUNCTIONS = { read_csv: 'csv', read_csv_auto: 'csv' };

export const csv: Extension = {
  name: 'csv',
  tableFunctions: readFunctions(CSV_FUNCTIONS),
  formats: [
    {
      name: 'csv',
      endings: ['csv'],
      read: readCsv,
      write: (columns, options) => delimitedEncoder(columns, options, 'csv'),
      infersTypes: true,
    },
    {
      name: 'tsv',
      endings: ['tsv', 'tab'],
      read: readTsv,
      write: (columns, options) => delimitedEncoder(columns, options, 'tsv'),
      infersTypes: true,
    },
    { name: 'excel', endings: [], write: (columns, options) => delimitedEncoder(columns, options, 'excel') },
  ],
};
