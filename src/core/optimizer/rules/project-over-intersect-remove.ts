import { isPassedOn } from '../../plan/plan.js';
import { defineRule } from '../rule.js';

/** A select that gives an INTERSECT's columns as they are does nothing, and without it nested INTERSECTs can merge. */
export const ProjectOverIntersectRemove = defineRule({
  name: 'ProjectOverIntersectRemove',
  description: 'Removes a select that only repeats the columns of an INTERSECT.',
  pattern: ['select', 'setOperation'],
  matches: ([{ assignments }, { operator, columns }]) =>
    operator === 'intersect' &&
    assignments.length === columns.length &&
    assignments.every((assignment, index) => isPassedOn(assignment) && assignment.column.id === columns[index].id),
  onMatch: ([, intersect]) => intersect,
});
