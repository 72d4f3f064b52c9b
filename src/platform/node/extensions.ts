import { FILE_CODE } from '../../extensions/formats/file-code.js';
import { builtInExtensions } from '../../extensions/index.js';

export const NODE_EXTENSIONS = builtInExtensions(function* () {
  yield;
  return FILE_CODE;
});
