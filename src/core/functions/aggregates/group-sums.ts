import { rowLoop, UNROLL } from '../../vector/loops.js';
import type { Selection } from '../../vector/selection.js';
import type { NumericArray } from '../../vector/vector.js';

/** With no more groups than this, neighbouring rows are often of one group. */
const FEW_GROUPS = 32;

/** What one batch adds up to. `avg(x)` next to `sum(x)` and `count(*)` then needs no loop of its own. */
export interface Subtotals {
  readonly rows: Selection;
  readonly values: NumericArray | null;
  readonly groups: Int32Array | null;
  readonly stripes: Float64Array;
}

// Adding zero turns -0 into 0, which tells a sum of nothing but zeros from an empty one.
const second = (_group: number, value: number): number => value + 0;
const one = (): number => 1;

const addValues = rowLoop('add', ['slot', 'slot'], second);
const addOnes = rowLoop('add', ['slot'], one);
const stripeValues = rowLoop('stripe', ['slot', 'slot'], second);
const stripeOnes = rowLoop('stripe', ['slot'], one);
const stripeAll = rowLoop('stripe', ['int', 'slot'], second);

function subtotals(
  rows: Selection,
  values: NumericArray | null,
  groups: Int32Array | null,
  groupCount: number,
): Subtotals {
  // Unlike 0, -0 changes nothing when it is added.
  const stripes = new Float64Array(groupCount * UNROLL).fill(-0);
  if (!groups) stripeAll(rows, stripes, 0, values);
  else (values ? stripeValues : stripeOnes)(rows, stripes, groups, values);
  return { rows, values, groups, stripes };
}

/**
 * Adds each row's value, or without values 1, to the sum of its group. An addition must wait for the last one to the same
 * place, so where groups are few, each row of a turn adds to a stripe of its own.
 */
export function addByGroup(
  sums: Float64Array,
  values: NumericArray | null,
  rows: Selection,
  groups: Int32Array | null,
  known?: Subtotals[],
): void {
  if (groups && (sums.length > FEW_GROUPS || rows.length < 2 * UNROLL * sums.length)) {
    (values ? addValues : addOnes)(rows, sums, groups, values);
    return;
  }
  let found = known?.find((other) => other.rows === rows && other.values === values && other.groups === groups);
  if (!found) {
    found = subtotals(rows, values, groups, groups ? sums.length : 1);
    known?.push(found);
  }
  const { stripes } = found;
  const used = Math.min(stripes.length, sums.length * UNROLL);
  for (let place = 0; place < used; place++) sums[(place / UNROLL) | 0] += stripes[place];
}
