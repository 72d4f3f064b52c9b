import { and, conjunctsOf } from '../../plan/build.js';
import { type Column, type ExprNodeDesc, TRUE } from '../../plan/expr.js';
import { comparisonAcross, joinKey } from '../../plan/join-keys.js';
import type { JoinDesc } from '../../plan/plan.js';
import { outputIds, outputOf, showsRight } from '../../plan/traverse.js';
import { isFloating, isIntegral } from '../../types/sql-type.js';
import type { Selection } from '../../vector/selection.js';
import type { Vector } from '../../vector/vector.js';
import { RuntimeFilter } from './runtime-filter.js';

export interface HashKey {
  readonly probe: ExprNodeDesc;
  readonly build: ExprNodeDesc;
  /** What a NULL in this key does: match nothing, match NULL, or, under IN, make the answer unknown. */
  readonly onNull: 'drop' | 'match' | 'unknown';
  readonly filter?: RuntimeFilter;
}

/** An inequality between numbers, dates or times of the two sides. */
export interface RangeBound {
  readonly probe: ExprNodeDesc;
  readonly build: ExprNodeDesc;
  readonly isBuildAbove: boolean;
}

function rangeBounds({ left, right, buildLeft, condition }: JoinDesc): RangeBound[] {
  const [probeIds, buildIds] = (buildLeft ? [right, left] : [left, right]).map((input) => outputIds(input));
  return conjunctsOf(condition).flatMap((term) => {
    const comparison = term.canFail ? undefined : comparisonAcross(term, probeIds, buildIds);
    if (!comparison || !/^[<>]=?$/.test(comparison.operator)) return [];
    const { operator, left: probe, right: build } = comparison;
    return isIntegral(probe.type) || isFloating(probe.type)
      ? [{ probe, build, isBuildAbove: operator.startsWith('<') }]
      : [];
  });
}

/** A join as its operator sees it: in terms of the probe side and the build side. */
export interface JoinSpec extends Pick<JoinDesc, 'type' | 'buildLeft' | 'condition' | 'mark' | 'span'> {
  /** The columns that it gives, without a mark. */
  readonly shown: readonly Column[];
  readonly keys: readonly HashKey[];
  /** Used for want of keys. */
  readonly bounds: readonly RangeBound[];
  /** What is left to test of the condition, and of a mark's test, for a pair with equal keys. */
  readonly residual: ExprNodeDesc;
  readonly residualTest: ExprNodeDesc;
  /** Whether rows without a match are part of the result. */
  readonly keepsProbe: boolean;
  readonly keepsBuild: boolean;
  /** Whether the probe side may be spared rows that can have no match, and with them their errors. */
  readonly sendsFilters: boolean;
}

export function specOf(desc: JoinDesc): JoinSpec {
  const { type, left, right, buildLeft, condition, mark } = desc;
  const keepsLeft = type !== 'inner' && type !== 'right' && type !== 'semi';
  const keepsRight = type === 'right' || type === 'full';
  const keepsProbe = buildLeft ? keepsRight : keepsLeft;
  const sendsFilters = desc.sendsFilters === true && !keepsProbe;
  const keys: HashKey[] = [];

  const takeKeys = (predicate: ExprNodeDesc, onEqualsNull: HashKey['onNull']): ExprNodeDesc => {
    const rest = conjunctsOf(predicate).filter((term) => {
      const key = joinKey(term, outputIds(left), outputIds(right));
      if (!key) return true;
      const [probe, build] = buildLeft ? [key.right, key.left] : [key.left, key.right];
      const onNull = key.operator === '=' ? onEqualsNull : 'match';
      const canFilter = sendsFilters && onNull === 'drop' && probe.kind === 'column' && isIntegral(probe.type);
      keys.push({ probe, build, onNull, filter: canFilter ? new RuntimeFilter(probe.bound) : undefined });
      return false;
    });
    return and(rest);
  };

  const residual = takeKeys(condition, 'drop');
  // A NULL in a key of the test sends its row through the nested loop, so those keys are used only for want of others.
  const residualTest = mark && keys.length === 0 ? takeKeys(mark.test, 'unknown') : (mark?.test ?? TRUE);
  const shown = outputOf(desc).filter((column) => column.id !== mark?.column.id);
  return {
    type,
    buildLeft,
    condition,
    mark,
    span: desc.span,
    shown,
    keys,
    bounds: keys.length === 0 ? rangeBounds(desc) : [],
    residual,
    residualTest,
    keepsProbe,
    keepsBuild: buildLeft ? keepsLeft : keepsRight,
    sendsFilters,
  };
}

/** Whether the join must know which build rows have found a match, to give those or the others at its end. */
export function tracksBuildRows(spec: JoinSpec): boolean {
  return spec.keepsBuild || (spec.buildLeft === true && !showsRight(spec));
}

/** A join's build side, read but not yet indexed. */
export interface BuildRows {
  readonly size: number;
  /** The stored columns. */
  readonly columns: readonly Vector[];
  readonly keys: readonly Vector[];
  /** The rows that the hash table cannot answer for. */
  readonly loose: Selection;
}
