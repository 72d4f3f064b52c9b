import type { ScalarFunction } from '../../../core/functions/definition.js';
import { BIT_FUNCTIONS } from './bits.js';
import { INTEGER_FUNCTIONS } from './integers.js';
import { REAL_FUNCTIONS } from './reals.js';
import { ROUNDING_FUNCTIONS } from './rounding.js';

export const MATH_FUNCTIONS: readonly ScalarFunction[] = [
  ...ROUNDING_FUNCTIONS,
  ...REAL_FUNCTIONS,
  ...INTEGER_FUNCTIONS,
  ...BIT_FUNCTIONS,
];
