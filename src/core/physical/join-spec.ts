import { and, builtIn, conjunctsOf } from '../plan/build.js';
import type { Column, ExprNodeDesc } from '../plan/expr.js';
import { TRUE } from '../plan/expr.js';
import type { Comparison } from '../plan/join-keys.js';
import { comparisonAcross, joinKey } from '../plan/join-keys.js';
import type { JoinDesc } from '../plan/plan.js';
import { outputIds, outputOf, showsRight } from '../plan/traverse.js';
import { isIntegral } from '../types/sql-type.js';

/** An equality between the two sides. */
export interface JoinKey {
  readonly probe: ExprNodeDesc;
  readonly build: ExprNodeDesc;
  /** Whether NULL equals NULL. */
  readonly nullsMatch: boolean;
  /** The id of the run-time filter that the build side's values go to. */
  readonly filter?: number;
}

/** What a lookup asks of a key: equal values, a NULL on one side, or nothing. */
export type KeyRole = 'equal' | 'probeNull' | 'buildNull' | 'unused';

/** One hash table's way to find candidate pairs, and what is left to test for them. */
export interface Lookup {
  readonly roles: readonly KeyRole[];
  readonly residual: ExprNodeDesc;
  /** Of a mark join's test. */
  readonly residualTest: ExprNodeDesc;
}

/** An inequality between the two sides. */
export interface RangeBound {
  readonly probe: ExprNodeDesc;
  readonly build: ExprNodeDesc;
  readonly isBuildAbove: boolean;
}

/** A join in terms of its probe side, which streams, and its build side, which is held. */
export interface JoinSpec extends Pick<JoinDesc, 'type' | 'condition' | 'mark' | 'span'> {
  readonly id: number;
  readonly method: 'hash' | 'range' | 'nested loop';
  readonly buildLeft: boolean;
  /** The columns that it gives, without a mark. */
  readonly output: readonly Column[];
  /** The build side's columns that it gives or tests. */
  readonly stored: readonly Column[];
  readonly keys: readonly JoinKey[];
  /** Together they find every pair that can matter. An OR of equalities needs several, as do the NULLs under IN. */
  readonly lookups: readonly Lookup[];
  readonly bounds: readonly RangeBound[];
  /** Whether rows without a match are part of the result. */
  readonly keepsProbe: boolean;
  readonly keepsBuild: boolean;
  /** Whether the probe side may be spared rows that can have no match, and with them their errors. */
  readonly sendsFilters: boolean;
}

/** Each key of IN triples the lookups, so any more are only tested. */
const MAX_NULLABLE_KEYS = 3;
const MAX_ALTERNATIVES = 16;

interface Equalities {
  readonly terms: readonly ExprNodeDesc[];
  readonly keys: readonly Comparison[];
  readonly rest: ExprNodeDesc;
}

function equalitiesOf(predicate: ExprNodeDesc, { left, right }: JoinDesc, most = Number.POSITIVE_INFINITY): Equalities {
  const keyOf = (term: ExprNodeDesc) => joinKey(term, outputIds(left), outputIds(right));
  const all = conjunctsOf(predicate);
  const terms = all.filter(keyOf).slice(0, most);
  return { terms, keys: terms.map(keyOf) as Comparison[], rest: and(all.filter((term) => !terms.includes(term))) };
}

/** The equalities in each branch of an OR among the terms, if every branch has some and none can fail. */
function alternativesOf(join: JoinDesc): Equalities[] | undefined {
  for (const term of conjunctsOf(join.condition)) {
    if (term.kind !== 'or' || term.args.length > MAX_ALTERNATIVES) continue;
    const branches = term.args.map((branch) => equalitiesOf(branch, join));
    if (branches.every(({ terms }) => terms.length > 0 && !terms.some((key) => key.canFail))) return branches;
  }
  return undefined;
}

/** A lookup for each branch of an OR. Each leaves out the pairs that an earlier one has found. */
function orLookups({ condition, mark }: JoinDesc, branches: readonly Equalities[]): Lookup[] {
  return branches.map((own, index) => {
    const earlier = branches.slice(0, index).map(({ terms }) => builtIn('not', [builtIn('is true', [and(terms)])]));
    const roles = branches.flatMap((branch) => branch.keys.map((): KeyRole => (branch === own ? 'equal' : 'unused')));
    return { roles, residual: and([...earlier, condition]), residualTest: mark?.test ?? TRUE };
  });
}

/**
 * The lookup of equal keys, and for a mark join one for each way in which NULLs make its test unknown: `a = b` is not
 * FALSE just where the two are equal, `a` is NULL, or only `b` is.
 */
function keyLookups(condition: Equalities, test: Equalities, wholeTest: ExprNodeDesc): Lookup[] {
  let patterns: KeyRole[][] = [condition.keys.map(() => 'equal')];
  for (const { operator } of test.keys) {
    const roles: KeyRole[] = operator === '=' ? ['equal', 'probeNull', 'buildNull'] : ['equal'];
    patterns = patterns.flatMap((pattern) => roles.map((role) => [...pattern, role]));
  }
  return patterns.map((roles, index) => ({
    roles,
    residual: condition.rest,
    residualTest: index === 0 ? test.rest : wholeTest,
  }));
}

function inequalitiesOf({ left, right, condition }: JoinDesc): Comparison[] {
  return conjunctsOf(condition).flatMap((term) => {
    const comparison = comparisonAcross(term, outputIds(left), outputIds(right));
    return comparison && /^[<>]=?$/.test(comparison.operator) ? [comparison] : [];
  });
}

/** Picks a join's method. `newId` numbers the join and its run-time filters. */
export function joinSpecOf(join: JoinDesc, newId: () => number): JoinSpec {
  const { type, condition, mark, span } = join;
  const wholeTest = mark?.test ?? TRUE;
  const [own, test] = [equalitiesOf(condition, join), equalitiesOf(wholeTest, join, MAX_NULLABLE_KEYS)];
  const branches = own.keys.length + test.keys.length === 0 ? alternativesOf(join) : undefined;
  const equalities = branches?.flatMap(({ keys }) => keys) ?? [...own.keys, ...test.keys];
  const lookups = branches ? orLookups(join, branches) : keyLookups(own, test, wholeTest);
  const inequalities = lookups.length === 1 ? inequalitiesOf(join) : [];
  // A probe row is done at its first match, while a build row would be matched again by every probe row in its range.
  const buildLeft = join.buildLeft === true && (showsRight(join) || inequalities.length === 0);
  const sides = ({ left, right }: Comparison) =>
    buildLeft ? { probe: right, build: left } : { probe: left, build: right };

  const keepsLeft = type !== 'inner' && type !== 'right' && type !== 'semi';
  const keepsRight = type === 'right' || type === 'full';
  const keepsProbe = buildLeft ? keepsRight : keepsLeft;
  const sendsFilters = join.sendsFilters === true && !keepsProbe;
  const keys = equalities.map((equality): JoinKey => {
    const { probe, build } = sides(equality);
    const nullsMatch = equality.operator === '<=>';
    const filters = sendsFilters && !branches && !nullsMatch && probe.kind === 'column' && isIntegral(probe.type);
    return { probe, build, nullsMatch, filter: filters ? newId() : undefined };
  });
  const bounds = inequalities.map((term) => ({
    ...sides(term),
    isBuildAbove: term.operator.startsWith('<') !== buildLeft,
  }));

  const output = outputOf(join).filter((column) => column.id !== mark?.column.id);
  const tested = [...keys, ...bounds].some(({ probe, build }) => probe.canFail || build.canFail)
    ? [condition, wholeTest]
    : lookups.flatMap((lookup) => [lookup.residual, lookup.residualTest]);
  const needed = new Set([...output, ...tested].flatMap((expr) => expr.columns));
  return {
    id: newId(),
    method: bounds.length > 0 ? 'range' : keys.length > 0 ? 'hash' : 'nested loop',
    type,
    buildLeft,
    condition,
    mark,
    span,
    output,
    stored: outputOf(buildLeft ? join.left : join.right).filter((column) => needed.has(column.id)),
    keys,
    lookups,
    bounds,
    keepsProbe,
    keepsBuild: buildLeft ? keepsLeft : keepsRight,
    sendsFilters,
  };
}

/** Whether the join must know which build rows have found a match, to give those or the others at its end. */
export function tracksBuildRows(spec: JoinSpec): boolean {
  return spec.keepsBuild || (spec.buildLeft && !showsRight(spec));
}
