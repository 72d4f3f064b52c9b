import { Failure } from '../common/errors.js';
import { type Exact, fitsType } from '../types/exact.js';
import { fitsInterval } from '../types/interval.js';
import { INTERVAL, type SqlType, typeName } from '../types/sql-type.js';
import type { Interval } from '../types/value.js';

/** The failure for a result, named by `what`, that its type cannot hold. */
export function overflow(what: string, type: SqlType): Failure {
  return new Failure('OVERFLOW', `${what} is out of range for ${typeName(type)} (overflow).`);
}

export function checkedExact(value: Exact, type: SqlType, what = 'The result'): Exact | Failure {
  return fitsType(value, type) ? value : overflow(what, type);
}

export function checkedInterval(value: Interval): Interval | Failure {
  return fitsInterval(value) ? value : overflow('The result', INTERVAL);
}
