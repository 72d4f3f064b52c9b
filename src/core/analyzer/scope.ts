import { flatMap } from '../common/collections.js';
import { errorAt, SkepError, type Span } from '../common/errors.js';
import type { Expression, MacroOverload, Query as QueryNode, WindowSpec } from '../parser/ast.js';
import type { Column, ColumnFactory, ExprNodeDesc } from '../plan/expr.js';
import type { Query, WithDesc } from '../plan/plan.js';
import {
  type AggregateCall,
  type Assignment,
  type GroupByDesc,
  type JoinDesc,
  ONE_ROW,
  type Plan,
  type SelectDesc,
  select,
  type WindowDesc,
} from '../plan/plan.js';
import { extend, outerReferences, outputIds } from '../plan/traverse.js';
import type { Value } from '../types/value.js';
import type { SqlDialect } from './dialect.js';
import type { Environment } from './environment.js';
import { RowResolver } from './row-resolver.js';
import type { QuerySizes } from './sizes.js';

export interface CommonTableInfo {
  readonly cte: number;
  readonly name: string;
  readonly columns: readonly Column[];
  readonly names: readonly string[];
  scans: number;
}

/** The state of one analysis, as one part of the statement sees it. */
export interface Analysis {
  readonly environment: Environment;
  readonly dialect: SqlDialect;
  readonly columns: ColumnFactory;
  readonly sizes: QuerySizes;
  /** The CTEs in reach, by lower-case name. */
  readonly commonTables: ReadonlyMap<string, CommonTableInfo>;
  /** Every CTE so far, by its id. */
  readonly definitions: Map<number, Pick<WithDesc, 'cte' | 'name' | 'definition'>>;
  /** What the queries of `early-queries.ts` gave, in the order in which they are needed. */
  readonly earlyResults: (readonly Value[])[];
  /** The views being expanded, outermost first. */
  readonly views: readonly string[];
  /** The macro whose body this is: the scope of its call, its arguments by lower-case name, and all being expanded. */
  readonly macro?: {
    readonly caller: Scope;
    readonly args: ReadonlyMap<string, ExprNodeDesc>;
    readonly overloads: readonly MacroOverload[];
  };
  /** By column id, what to add to a type error about that column. */
  readonly typeNotes: Map<number, string>;
  /** Queries hold expressions, which hold queries. This closes that loop without a cycle of imports. */
  analyzeQuery(node: QueryNode, analysis: Analysis, outer?: Scope): Query;
}

/** The kinds of call that an operator of their own computes. In an expression, each is just that operator's column. */
export type Stage = 'aggregate' | 'window' | 'unnest';

const STAGE_NAMES: Record<Stage, string> = {
  aggregate: 'An aggregate',
  window: 'A window function',
  unnest: 'UNNEST or a generator',
};

export const ALL_STAGES: readonly Stage[] = ['aggregate', 'window', 'unnest'];

/** An operator that is placed once it is known where its column is needed. Until then its input is `ONE_ROW`. */
export type Deferred = JoinDesc | SelectDesc;

/** The names that one query level's expressions see, and the operators that those expressions call for. */
export class Scope {
  readonly aggregates = new Map<string, AggregateCall>();
  /** By PARTITION BY and ORDER BY. Their input is `ONE_ROW` until they are placed. */
  readonly windows = new Map<string, WindowDesc>();
  /** Level 0 is unnested last. The elements of an array of a higher level are arrays of the level below. */
  readonly unnests: (Assignment & { readonly level: number })[] = [];
  ordinal: Column | undefined;
  /** Subqueries, and values that must be computed only once, by the id of their column. */
  readonly deferred = new Map<number, Deferred>();
  /** Where each column was last named, for errors. */
  readonly mentions = new Map<number, Span>();
  readonly namedWindows = new Map<string, WindowSpec>();
  groupBy: (Pick<GroupByDesc, 'keys' | 'grouping'> & { readonly repeats?: GroupByDesc['keys'] }) | undefined;
  /** After GROUP BY, a select alias wins over a column of the same name that is not a key. */
  prefersAliases = false;
  findAlias: (name: string) => ExprNodeDesc | undefined = () => undefined;
  /** Those of the lambdas around the expression that is being analyzed, innermost first. */
  lambdaParameters: readonly Column[] = [];
  /** Those of all lambdas so far, here or around. A macro's body cannot name them, but gets them in its arguments. */
  private readonly parameterIds: Set<number>;
  private readonly stages = new Map<number, { stage: Stage; span: Span }>();

  constructor(
    public analysis: Analysis,
    private readonly walk: (node: Expression, scope: Scope) => ExprNodeDesc,
    readonly resolver = new RowResolver(),
    readonly outer?: Scope,
  ) {
    this.parameterIds = outer?.parameterIds ?? new Set();
  }

  analyze(node: Expression): ExprNodeDesc {
    return this.walk(node, this);
  }

  /** Analyzes an expression in a clause that takes none of the given kinds of call. */
  analyzeIn(clause: string, node: Expression, forbidden = ALL_STAGES): ExprNodeDesc {
    const expr = this.analyze(node);
    this.forbid(clause, [expr], forbidden);
    return expr;
  }

  withLambdaParameters<Result>(parameters: readonly Column[], action: () => Result): Result {
    const around = this.lambdaParameters;
    this.lambdaParameters = parameters;
    for (const { id } of parameters) this.parameterIds.add(id);
    try {
      return action();
    } finally {
      this.lambdaParameters = around;
    }
  }

  /** For a macro's body, whose aggregates and windows belong to the query that calls it. */
  withAnalysis<Result>(analysis: Analysis, action: () => Result): Result {
    const around = this.analysis;
    this.analysis = analysis;
    try {
      return this.withLambdaParameters([], action);
    } finally {
      this.analysis = around;
    }
  }

  markStage(column: Column, stage: Stage, span: Span): Column {
    this.stages.set(column.id, { stage, span });
    return column;
  }

  stageOf(expr: ExprNodeDesc, among: readonly Stage[]): { stage: Stage; span: Span } | undefined {
    for (const id of this.stages.size > 0 ? this.readBy(expr) : []) {
      const found = this.stages.get(id);
      if (found && among.includes(found.stage)) return found;
    }
    return undefined;
  }

  forbid(clause: string, exprs: readonly ExprNodeDesc[], forbidden = ALL_STAGES): void {
    for (const expr of exprs) {
      this.forbidParameters(expr.columns);
      const found = this.stageOf(expr, forbidden);
      if (found) throw errorAt(found.span, 'SEMANTIC', `${STAGE_NAMES[found.stage]} is not allowed in ${clause}.`);
    }
  }

  /** An operator computes its column for each row or group, and so not for each element of an array. */
  private forbidParameters(read: Iterable<number>): void {
    if (this.parameterIds.size === 0 || ![...read].some((id) => this.parameterIds.has(id))) return;
    const problem = "A lambda's parameter cannot be used in a subquery, an aggregate, a window function or unnest.";
    throw new SkepError('UNSUPPORTED', `${problem} Unnest the array in FROM, and collect the results with list().`);
  }

  defer(column: Column, operator: Deferred): Column {
    this.forbidParameters(outerReferences(operator));
    this.deferred.set(column.id, operator);
    return column;
  }

  /** The columns that an expression reads, also through its subqueries. */
  readBy(expr: { readonly columns: Iterable<number> }): number[] {
    return flatMap([...expr.columns], (id) => {
      const deferred = this.deferred.get(id);
      return deferred ? this.readBy({ columns: outerReferences(deferred) }) : [id];
    });
  }

  owns(id: number): boolean {
    return this.resolver.infos.some((info) => info.column.id === id);
  }

  /** A form of the expression that may be written twice and still be computed once, where that could show. */
  once(expr: ExprNodeDesc): ExprNodeDesc {
    if (expr.deterministic) return expr;
    if (this.lambdaParameters.length > 0)
      throw new SkepError(
        'UNSUPPORTED',
        'In a lambda, a random value cannot be used where it is tested twice. Compute it in an inner list_transform.',
      );
    const column = this.analysis.columns.holding(expr);
    return this.defer(column, select(ONE_ROW, [{ column, expr }]));
  }

  /** The plan with the deferred operators that the expressions need and that it does not have yet. */
  attach(input: Plan, exprs: readonly { readonly columns: Iterable<number> }[]): Plan {
    let plan = input;
    for (const id of this.deferred.size > 0 ? flatMap(exprs, (expr) => [...expr.columns]) : []) {
      const deferred = this.deferred.get(id);
      if (!deferred || outputIds(plan).has(id)) continue;
      plan = this.attach(plan, [{ columns: outerReferences(deferred) }]);
      plan =
        deferred.kind === 'select' ? extend(plan, deferred.assignments) : withDependence({ ...deferred, left: plan });
    }
    return plan;
  }
}

/** The join, marked as dependent if its right input reads its left. */
export function withDependence(join: JoinDesc): JoinDesc {
  const dependent = [...outerReferences(join.right)].some((id) => outputIds(join.left).has(id));
  return dependent ? { ...join, dependent } : join;
}
