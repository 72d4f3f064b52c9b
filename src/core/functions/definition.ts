import type { Failure } from '../common/errors.js';
import type { Holds } from '../kernels/select.js';
import type { Allocator } from '../memory/allocator.js';
import { commonType, widensTo } from '../types/coercion.js';
import { inZone, NULL_TYPE, type SqlType, TIMESTAMP, VARCHAR, zoneOf } from '../types/sql-type.js';
import type { Value } from '../types/value.js';
import type { Batch, Failures } from '../vector/batch.js';
import type { Selection } from '../vector/selection.js';
import type { FlatVector, Vector } from '../vector/vector.js';
import type { Subtotals } from './aggregates/group-sums.js';

/** What is known of an argument when a call is analyzed. */
export interface Argument {
  readonly type: SqlType;
  /** Its value, if that is the same in every row. */
  readonly constant?: Value;
  /** A quoted literal or a string parameter, which takes whatever type the call needs, as in `day > '2024-01-31'`. */
  readonly untyped?: boolean;
  /** An interval written with a unit of days or more, which leaves a DATE a DATE. */
  readonly wholeDays?: boolean;
}

/** What stays fixed for one statement. */
export interface CallContext {
  /** The statement's start as a TIMESTAMPTZ. */
  readonly now: number;
  readonly timeZone: string;
}

export interface Definition<Overload> {
  readonly name: string;
  readonly aliases?: readonly string[];
  /** How a call is written, for the manual and for errors: `substring(text, start[, length])`. */
  readonly usage: string;
  readonly description: string;
  /** For a dialect's function: it leaves the arguments for which it has no overload to its standard namesake. */
  readonly isPartial?: boolean;
  /**
   * The overload for these arguments, or undefined if their types fit none. It may throw a SkepError that says more.
   * A constant arrives in its own type, not yet cast to the one that the overload asks for.
   */
  resolve(args: readonly Argument[], context: CallContext): Overload | undefined;
}

export interface Signature {
  /** The analyzer casts the arguments to these. */
  readonly args: readonly SqlType[];
  readonly returns: SqlType;
  /** For a call that is valid, yet is unlikely to mean what its writer thinks. */
  readonly warning?: string;
}

/**
 * A function's loop, written by hand for speed. The batch's columns are the arguments. Unless the function handles
 * NULLs, none of its rows has a NULL argument. A result may use the kernel's own buffers until the next call.
 */
export interface Kernel {
  /** Gives undefined to leave this batch to the loop around `scalar`. */
  evaluate?(args: Batch, failures: Failures): Vector | undefined;
  /** For a predicate that gives neither NULL nor a failure: the rows for which it is true, written to `out`. */
  select?(args: Batch, out: Int32Array): Selection | undefined;
}

export interface ScalarOverload extends Signature {
  /** The function's meaning, for one row. It takes `Value`s, never throws, and gives a `Failure` only if `canFail`. */
  readonly scalar: (...args: never[]) => Value | Failure;
  /** Unless this is set, a NULL argument gives NULL and the logic never sees it. */
  readonly handlesNulls?: boolean;
  /** Whether any arguments of these types can fail. Overflow need not be declared where `bound` is given. */
  readonly canFail?: boolean;
  /** False if equal arguments may give different results. Such a call is never folded, shared or moved. */
  readonly deterministic?: boolean;
  /** Time for one row, where a comparison of numbers is 1. The default goes by the argument types. */
  readonly cost?: number;
  /**
   * The same logic on plain numbers, without checks. It is used while no argument is in the wide lane and `bound`, if
   * there is one, shows that the result is exact and in range. A predicate's must give only true or false.
   */
  readonly numeric?: (...args: never[]) => number | boolean | null;
  /** For a comparison of the first argument with the second, or with the range from that to the third. */
  readonly holds?: Holds;
  /** For an integral result: how large it can be in magnitude, given the same of each argument. */
  readonly bound?: (...bounds: number[]) => number;
  readonly kernel?: (memory: Allocator) => Kernel;
}

/** The running state of one aggregate call, for all groups at once. Groups are numbered from 0. */
export interface Accumulator {
  /** Makes groups up to `groupCount` exist, the new ones empty. It is called before every other method. */
  resize(groupCount: number): void;
  /**
   * Adds each of the rows, in order, to group `groups[row]`; or all to group 0 if `groups` is null. Unless the overload
   * handles NULLs, none of the rows has a NULL argument. `known` is shared by the calls of one operator, for one batch.
   */
  update(args: readonly FlatVector[], rows: Selection, groups: Int32Array | null, known?: Subtotals[]): void;
  /** For each k in order, adds what group `from[k]` of `source`, which may be this one, holds to group `into[k]`. */
  merge(source: this, from: Int32Array, into: Int32Array): void;
  /** The state as plain data, which another thread's `merge` can take as its source. Without it, one thread aggregates. */
  share?(): object;
  /** The results of groups `from` to `to`, in a vector that can be kept. It throws a SkepError on overflow. */
  finish(from: number, to: number): Vector;
}

/** The values in a window frame, which has at least one. */
export interface Bag {
  readonly size: number;
  readonly distinctCount: number;
  /** The value at a place in ascending order, counted from 0. */
  nth(place: number): Value;
  /** Of values that are equally frequent, the one that comes first in the frame. */
  mostFrequent(): Value;
}

export interface AggregateOverload extends Signature {
  readonly handlesNulls?: boolean;
  /** The result over no rows, if that is not NULL. */
  readonly empty?: Value;
  /** Whether a group's values can give an error, so that no rewrite may add a group. */
  readonly canFail?: boolean;
  /** Whether the order of the rows can show in the result. */
  readonly orderMatters?: boolean;
  /** Whether a repeated value can show in the result, where `orderMatters` alone would suggest that one row is picked. */
  readonly countsRepeats?: boolean;
  /** False if equal calls must not share a result. */
  readonly deterministic?: boolean;
  /** As for a scalar function. */
  readonly bound?: (...bounds: number[]) => number;
  /** Whether the result holds each of the rows, or each distinct one, so that merging states saves a window nothing. */
  readonly collects?: 'all' | 'distinct';
  /** The result from the first argument's values, for a function whose states are too large to keep one per row. */
  readonly ofBag?: (bag: Bag) => Value;
  create(memory: Allocator): Accumulator;
}

export type ScalarFunction = Definition<ScalarOverload>;
export type AggregateFunction = Definition<AggregateOverload>;

/** A function of TIMESTAMPs also takes a TIMESTAMPTZ, as what the clocks show. */
function passesFor(type: SqlType, arg: Argument): boolean {
  if (widensTo(arg.type, type)) return true;
  const local = inZone(arg.type, undefined);
  return local !== arg.type && widensTo(local, type);
}

/** For a function that tells instants from wall-clock times: TIMESTAMPTZ if an argument is one, else TIMESTAMP. */
export function timestampTypeOf(args: readonly Argument[]): SqlType {
  return args.find((arg) => zoneOf(arg.type))?.type ?? TIMESTAMP;
}

/** Whether the argument converts to the type without a CAST. */
export function accepts(type: SqlType, arg: Argument): boolean {
  return arg.untyped === true || passesFor(type, arg);
}

/** A `resolve` that takes the first of some fixed overloads that the arguments fit, preferring text for a literal. */
export function overloads<Overload extends Signature>(
  ...candidates: readonly Overload[]
): (args: readonly Argument[]) => Overload | undefined {
  return (args) => {
    const sameArity = candidates.filter((candidate) => candidate.args.length === args.length);
    return (
      sameArity.find((candidate) => args.every((arg, index) => passesFor(candidate.args[index], arg))) ??
      sameArity.find((candidate) => args.every((arg, index) => accepts(candidate.args[index], arg)))
    );
  };
}

/** The type that all the arguments convert to without a CAST, if there is one. */
export function commonTypeOf(args: readonly Argument[]): SqlType | undefined {
  let common: SqlType | undefined = NULL_TYPE;
  for (const arg of args) {
    if (common && !arg.untyped) common = commonType(common, arg.type);
  }
  return common?.id === 'NULL' && args.some((arg) => arg.untyped) ? VARCHAR : common;
}
