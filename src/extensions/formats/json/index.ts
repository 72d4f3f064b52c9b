import type { FileFormat } from '../../../core/catalog/file-format.js';
import type { Extension } from '../../../core/session/extension.js';
import type { LoadFileCode } from '../file-code.js';
import { fileOpener, readFunctions } from '../io/index.js';
import type { LineSplits } from './splits.js';

export const JSON_READ_FUNCTIONS = {
  read_json: 'json',
  read_json_auto: 'json',
  read_ndjson: 'jsonl',
  read_jsonl: 'jsonl',
};

export function json(load: LoadFileCode): Extension {
  const format = (name: 'json' | 'jsonl', endings: readonly string[]): FileFormat => ({
    name,
    endings,
    *read(file, options, context) {
      return yield* (yield* load()).readJson(file, options, context);
    },
    *write(columns, options) {
      return (yield* load()).jsonEncoder(columns, options, name);
    },
    infersTypes: true,
    sparse: true,
  });
  return {
    name: 'json files',
    tableFunctions: readFunctions(JSON_READ_FUNCTIONS, fileOpener(load)),
    splitReaders: {
      *jsonl(splits: LineSplits, context) {
        return (yield* load()).openLineSplits(splits, context);
      },
    },
    formats: [format('json', ['json']), format('jsonl', ['jsonl', 'ndjson'])],
  };
}
