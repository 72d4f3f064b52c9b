import { defineRule } from '../rule.js';

/**
 * A probe row whose key the build side lacks matches nothing, so where unmatched rows are dropped, a scan may drop it
 * first. The join operator works out which of its keys that holds for. With no build rows at all, the probe side
 * does not run.
 */
export const RuntimeJoinFilters = defineRule({
  name: 'RuntimeJoinFilters',
  description: "Lets a join send its build side's keys to the scans of its probe side.",
  pattern: ['join'],
  matches: ([{ type, sendsFilters }]) => !sendsFilters && type !== 'full',
  onMatch: ([join]) => ({ ...join, sendsFilters: true }),
});
