import type { Extension } from '../core/session/extension.js';
import { arrow } from './formats/arrow/index.js';
import { csv } from './formats/csv/index.js';
import { files } from './formats/io/index.js';
import { json } from './formats/json/index.js';
import { parquet } from './formats/parquet/index.js';
import { markdown } from './formats/text/markdown.js';
import { FUNCTION_EXTENSIONS } from './functions/index.js';
import { hive } from './hive/index.js';
import { explainSpark } from './spark/explain.js';

/** Everything that `skep` adds to the core. */
export const BUILT_IN_EXTENSIONS: readonly Extension[] = [
  ...FUNCTION_EXTENSIONS,
  hive,
  files,
  csv,
  json,
  markdown,
  arrow,
  parquet,
  explainSpark,
];
