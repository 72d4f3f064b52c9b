import { compileLoop, KEEP_ROW, loopSource, UNROLL } from './codegen.js';
import type { Selection } from './selection.js';

/** A function's logic for one row. Its parameter types are its own business: the overload vouches for them. */
export type Logic = (...args: never[]) => unknown;

/**
 * How a loop reads an argument: as it is, from an array of some class, or through a `(row) => value` function. A small
 * constant is a 32-bit integer, and telling V8 so keeps the arithmetic in integers.
 */
export type Access = 'constant' | 'smallConstant' | 'int32' | 'float64' | 'boolean' | 'boxed' | 'reader';

/**
 * What a loop does with a result. `int32`, `float64` and `boolean` store results of that kind in `out` and hand any
 * other (NULL, a failure, a BigInt) to `divert`; `diverted` hands over all; `selection` lists the rows that give true.
 */
export type Output = 'int32' | 'float64' | 'boolean' | 'diverted' | 'selection';

/** Applies `logic` to the rows. A selection loop gives the number of rows that it kept. */
export type Loop = (
  logic: Logic,
  inputs: readonly unknown[],
  rows: Selection,
  out: { [row: number]: number } | null,
  divert: ((row: number, result: unknown) => void) | null,
) => number;

const READS: Record<Access, string> = {
  constant: '',
  smallConstant: '',
  int32: '[row#]',
  float64: '[row#]',
  boolean: '[row#] !== 0',
  boxed: '[row#]',
  reader: '(row#)',
};

const STORE_NUMBER = "if (typeof value# === 'number') out[row#] = value#; else divert(row#, value#);";
const STORES: Record<Output, string> = {
  int32: STORE_NUMBER,
  float64: STORE_NUMBER,
  boolean: "if (typeof value# === 'boolean') out[row#] = +value#; else divert(row#, value#);",
  diverted: 'divert(row#, value#);',
  selection: KEEP_ROW,
};

/** V8 inlines only so much into one loop, so only logic with a source this short is repeated in it. */
const MAX_UNROLLED_SOURCE = 100;

function sourceFor(logic: Logic, accesses: readonly Access[], output: Output, dense: boolean): string {
  const args = accesses.map((access, index) => `input${index}${READS[access]}`);
  const selects = output === 'selection';
  const isSmall = String(logic).length <= MAX_UNROLLED_SOURCE && output !== 'diverted' && !accesses.includes('reader');
  const read = `const value# = ${selects ? '+' : ''}logic(${args.join(', ')});`;
  return `function loop(logic, inputs, rows, out, divert) {
    ${accesses.map((access, index) => `const input${index} = inputs[${index}]${access === 'smallConstant' ? ' | 0' : ''};`).join(' ')}
    let count = 0;
    ${loopSource(read, STORES[output], dense, isSmall ? UNROLL : 1, selects ? 'value#' : undefined)}
    return count;
  }`;
}

function read(input: unknown, access: Access, row: number): unknown {
  if (access === 'constant' || access === 'smallConstant') return input;
  if (access === 'reader') return (input as (row: number) => unknown)(row);
  const value = (input as ArrayLike<unknown>)[row];
  return access === 'boolean' ? value !== 0 : value;
}

/** The same loop without generated code, for hosts that forbid it. */
function sharedLoop(accesses: readonly Access[], output: Output): Loop {
  const stored = output === 'boolean' ? 'boolean' : 'number';
  return (logic, inputs, rows, out, divert) => {
    const args: unknown[] = [];
    let count = 0;
    for (const row of rows) {
      for (let index = 0; index < inputs.length; index++) args[index] = read(inputs[index], accesses[index], row);
      const result = logic(...(args as never[]));
      if (out && output === 'selection') {
        if (result) out[count++] = row;
      } else if (out && typeof result === stored) out[row] = Number(result);
      else divert?.(row, result);
    }
    return count;
  };
}

const MAX_CACHED_LOOPS = 4096;
const MAX_GENERATED_ARGUMENTS = 16;
const loops = new Map<string, Loop>();

/**
 * The loop for one function and one shape of input. Closures of the same source share a loop, as V8 can still inline
 * them, so the code that one query has warmed up serves the next.
 */
export function loopFor(name: string, logic: Logic, accesses: readonly Access[], output: Output, dense: boolean): Loop {
  if (accesses.length > MAX_GENERATED_ARGUMENTS) return sharedLoop(accesses, output);
  const key = `${name} ${accesses} ${output} ${dense} ${logic}`;
  let loop = loops.get(key);
  if (!loop) {
    loop = compileLoop<Loop>(sourceFor(logic, accesses, output, dense)) ?? sharedLoop(accesses, output);
    if (loops.size >= MAX_CACHED_LOOPS) loops.clear();
    loops.set(key, loop);
  }
  return loop;
}
