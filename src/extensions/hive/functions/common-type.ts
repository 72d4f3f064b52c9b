import { type Argument, commonTypeOf } from '../../../core/functions/definition.js';
import { typesOf } from '../../../core/functions/signatures.js';
import { isNested, type SqlType, VARCHAR } from '../../../core/types/sql-type.js';

/** In Hive, text beside any other plain value makes them all text. */
export function hiveCommonTypeOf(args: readonly Argument[]): SqlType | undefined {
  const types = typesOf(args);
  return types.some((type) => type.id === 'VARCHAR') && !types.some(isNested) ? VARCHAR : commonTypeOf(args);
}
