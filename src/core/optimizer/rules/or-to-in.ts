import { inList, or } from '../../plan/build.js';
import type { ExprNodeDesc } from '../../plan/expr.js';
import { constantTest } from '../../plan/intervals.js';
import { type Exact, fitsType } from '../../types/exact.js';
import { isIntegral, isNested } from '../../types/sql-type.js';
import type { Value } from '../../types/value.js';
import { expressionRule } from '../expression-rule.js';

function lookupOf(term: ExprNodeDesc): { subject: ExprNodeDesc; values: readonly Value[] } | undefined {
  const test = constantTest(term);
  if (!test?.subject.deterministic || isNested(test.subject.type)) return undefined;
  const { subject, operator, value } = test;
  if (operator === 'in') return { subject, values: value as readonly Value[] };
  const fits = !isIntegral(subject.type) || fitsType(value as Exact, subject.type);
  return operator === '=' && fits ? { subject, values: [value] } : undefined;
}

/** `x = 1 OR x = 2` is the definition of `x IN (1, 2)`, which is one lookup however long the list. */
export const OrToIn = expressionRule(
  'OrToIn',
  'Turns an OR of equalities on one expression into an IN list.',
  (expr, { settings }) => {
    if (expr.kind !== 'or') return expr;
    const lists = new Map<string, Value[]>();
    const terms: (() => ExprNodeDesc)[] = [];
    for (const term of expr.args) {
      const lookup = lookupOf(term);
      const list = lookup && lists.get(lookup.subject.key);
      if (lookup && list) {
        for (const value of lookup.values) list.push(value);
        continue;
      }
      // To keep the written order, only neighbours merge.
      if (settings.predicateOrder === 'written') lists.clear();
      const values = [...(lookup?.values ?? [])];
      if (lookup) lists.set(lookup.subject.key, values);
      terms.push(() => (lookup && values.length > lookup.values.length ? inList(lookup.subject, values) : term));
    }
    return terms.length === expr.args.length ? expr : or(terms.map((make) => make()));
  },
);
