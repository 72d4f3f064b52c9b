import { isPassedOn } from '../../plan/plan.js';
import { outputOf } from '../../plan/traverse.js';
import { defineRule } from '../rule.js';

/** Readers find columns by id, so a select that passes all of them on does nothing, in whatever order it lists them. */
export const ProjectRemove = defineRule({
  name: 'ProjectRemove',
  description: 'Removes a select that changes nothing.',
  pattern: ['select'],
  matches: ([{ input, assignments }]) => assignments.length === outputOf(input).length && assignments.every(isPassedOn),
  onMatch: ([{ input }]) => input,
});
