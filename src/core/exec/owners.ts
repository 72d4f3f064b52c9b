import type { Plan } from '../plan/plan.js';

/** How an out-of-memory error names each operator. */
export const OWNERS: Record<Plan['kind'], string> = {
  scan: 'a scan',
  values: 'VALUES',
  filter: 'a filter',
  select: 'a select list',
  join: 'a join',
  groupBy: 'an aggregation',
  sortLimit: 'a sort',
  setOperation: 'a set operation',
  window: 'a window',
  unnest: 'UNNEST',
  with: 'a CTE',
  cteScan: 'a CTE',
  recursion: 'a recursive CTE',
};
