import type { ScalarFunction } from '../../../core/functions/definition.js';
import { ARRAY_FUNCTIONS } from './arrays.js';
import { CONSTRUCTOR_FUNCTIONS } from './constructors.js';
import { MAP_FUNCTIONS } from './maps.js';
import { SERIES_FUNCTIONS } from './series.js';
import { SUBSCRIPT_FUNCTIONS } from './subscripts.js';

export const NESTED_FUNCTIONS: readonly ScalarFunction[] = [
  ...CONSTRUCTOR_FUNCTIONS,
  ...SUBSCRIPT_FUNCTIONS,
  ...SERIES_FUNCTIONS,
  ...ARRAY_FUNCTIONS,
  ...MAP_FUNCTIONS,
];
