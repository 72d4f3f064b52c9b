import type { FileFormat } from '../../../core/catalog/file-format.js';
import type { Extension } from '../../../core/session/extension.js';
import { readFunctions } from '../io/index.js';
import { readJson } from './reader.js';
import { jsonEncoder } from './writer.js';

export const JSON_READ_FUNCTIONS = {
  read_json: 'json',
  read_json_auto: 'json',
  read_ndjson: 'jsonl',
  read_jsonl: 'jsonl',
};

function format(name: 'json' | 'jsonl', endings: readonly string[]): FileFormat {
  return {
    name,
    endings,
    read: readJson,
    write: (columns, options) => jsonEncoder(columns, options, name),
    infersTypes: true,
    sparse: true,
  };
}

export const json: Extension = {
  name: 'json files',
  tableFunctions: readFunctions(JSON_READ_FUNCTIONS),
  formats: [format('json', ['json']), format('jsonl', ['jsonl', 'ndjson'])],
};
