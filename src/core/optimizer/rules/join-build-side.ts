import { defineRule } from '../rule.js';

/** Building a table this small costs nothing, and probing with the left input keeps its order, as a reader expects. */
const SMALL_BUILD = 100;

/** The join operator gives the same rows whichever input it holds, except that a mark join always holds the right one. */
export const JoinBuildSide = defineRule({
  name: 'JoinBuildSide',
  description: 'Builds the hash table on the smaller input.',
  pattern: ['join'],
  matches: ([{ buildLeft, type, left, right }], { estimator }) =>
    !buildLeft && type !== 'mark' && estimator.rows(right) > Math.max(SMALL_BUILD, estimator.rows(left)),
  onMatch: ([join]) => ({ ...join, buildLeft: true }),
});
