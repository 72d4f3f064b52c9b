/** Relative time for one row. Building pays for a copy, for the table and for the memory that they hold. */
const BUILD_ROW = 3;
const PROBE_ROW = 1;
const OUTPUT_ROW = 1;
const NESTED_LOOP_PAIR = 0.5;

/** The cost of one join that builds on its smaller input, without the cost of the inputs themselves. */
export function joinCost(leftRows: number, rightRows: number, outputRows: number, hasKey: boolean): number {
  const [build, probe] = leftRows < rightRows ? [leftRows, rightRows] : [rightRows, leftRows];
  const matching = hasKey ? probe * PROBE_ROW : probe * build * NESTED_LOOP_PAIR;
  return build * BUILD_ROW + matching + outputRows * OUTPUT_ROW;
}
