/**
 * V8 makes a loop fast only while it sees one array type and one callee. This module makes a fresh copy of a loop for
 * each such shape. No name, literal or cell ever enters the source: values arrive as arguments.
 */

let allowed = true;
let copies = 0;

/** Evaluates the source of a function, or gives undefined where the host forbids that. */
export function compileLoop<Loop>(source: string): Loop | undefined {
  if (!allowed) return undefined;
  try {
    // V8 shares type feedback between identical sources, so each copy carries its own number.
    return new Function(`'use strict'; /* ${copies++} */ return ${source};`)() as Loop;
  } catch (error) {
    if (!(error instanceof EvalError)) throw error;
    allowed = false;
    return undefined;
  }
}

/** A small number for the class of an array. */
export function arrayShape(array: unknown): number {
  if (array instanceof Int32Array) return 0;
  if (array instanceof Float64Array) return 1;
  return array instanceof Uint8Array ? 2 : 3;
}

/**
 * Gives a copy of `loop` for each combination of array classes: `perShape(loop)(source, target)(source, target, n)`.
 * The copy is made from the loop's source, so the loop must use nothing but its parameters and JavaScript's globals,
 * and must hold no inner function.
 */
export function perShape<Loop extends (...args: never[]) => unknown>(
  loop: Loop,
): (first: unknown, second?: unknown) => Loop {
  const copiesByShape: Loop[] = [];
  return (first, second) => {
    const shape = arrayShape(first) * 4 + arrayShape(second);
    copiesByShape[shape] ??= compileLoop<Loop>(loop.toString()) ?? loop;
    return copiesByShape[shape];
  };
}

/** Rows that a generated loop takes in one turn. */
export const UNROLL = 8;

/**
 * The source of a loop over `rows`, in which `read` and `write` are statements and `#` stands for a row's number in the
 * turn. V8 checks every array again on each turn of a loop, and a processor is slow to read past a write whose address
 * it does not know yet. So a turn reads for several rows, and only then writes for them, if `guard` is not zero for all.
 */
export function loopSource(
  read: string,
  write: string,
  dense: boolean,
  unroll: number,
  guard?: string,
  backwards = false,
): string {
  const place = backwards ? 'length - k - # - 1' : 'k + #';
  const turn = (width: number, end: string): string => {
    const each = (text: string): string[] =>
      Array.from({ length: width }, (_, index) => text.replaceAll('#', `${index}`));
    const reads = each(`const row# = ${dense ? place : `rows[${place}]`}; ${read}`).join(' ');
    const condition = guard && width > 1 ? `if ((${each(guard).join(' | ')}) !== 0)` : '';
    return `for (; k + ${width} <= ${end}; k += ${width}) { ${reads} ${condition} { ${each(write).join(' ')} } }`;
  };
  // The odd rows go first, and are never none: code that had not run when V8 compiled the loop would undo that later.
  const odd = unroll > 1 ? turn(1, `((length - 1) % ${unroll}) + 1`) : '';
  return `const length = rows.length | 0; let k = 0; ${odd} ${turn(unroll, 'length')}`;
}

/** Always writing the row, and advancing only past a kept one, leaves no branch on a single row to mispredict. */
export const KEEP_ROW = 'out[count] = row#; count = (count + value#) | 0;';
