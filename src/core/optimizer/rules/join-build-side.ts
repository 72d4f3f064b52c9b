import type { JoinDesc } from '../../plan/plan.js';
import { defineRule } from '../rule.js';

/** Building a table this small costs nothing, and probing with the left input keeps its order, as a reader expects. */
const SMALL_BUILD = 100;

/**
 * A mark join always builds on its right input. So must a semi or anti join whose condition can fail: a probe row is
 * done at its first match, and a build row is not, so it would meet pairs that it had been spared.
 */
function canBuildLeft({ type, condition }: JoinDesc): boolean {
  return type === 'semi' || type === 'anti' ? !condition.canFail : type !== 'mark';
}

/** The join operator gives the same rows whichever input it holds. */
export const JoinBuildSide = defineRule({
  name: 'JoinBuildSide',
  description: 'Builds the hash table on the smaller input.',
  pattern: ['join'],
  matches: ([join], { estimator }) =>
    !join.buildLeft &&
    canBuildLeft(join) &&
    estimator.rows(join.right) > Math.max(SMALL_BUILD, estimator.rows(join.left)),
  onMatch: ([join]) => ({ ...join, buildLeft: true }),
});
