import type { Kernel, ScalarOverload } from '../../functions/definition.js';
import { ScalarKernel } from '../../functions/scalar-kernel.js';
import { type Allocator, Scratch } from '../../memory/allocator.js';
import type { ExprNodeGenericFuncDesc } from '../../plan/expr.js';
import { type Batch, batchOf, type Failures, withRows } from '../../vector/batch.js';
import { flatten } from '../../vector/builder.js';
import { VectorScratch } from '../../vector/gather.js';
import { markRows, NO_ROWS, nonNullRows, type Selection } from '../../vector/selection.js';
import { constantVector, numericVector, relabel, type Vector } from '../../vector/vector.js';
import { DictionaryEvalCache } from './dictionary-cache.js';
import { ExprNodeEvaluator, trueRows } from './evaluator.js';

const CHEAP = 2;

/** Computes a call: its arguments, then its logic on the rows where none of them is NULL. */
export class ExprNodeGenericFuncEvaluator extends ExprNodeEvaluator {
  private readonly general: ScalarKernel;
  private readonly special: Kernel | undefined;
  private readonly present: Scratch<Int32Array>;
  private readonly scratch: VectorScratch;
  private readonly byValue: DictionaryEvalCache;

  constructor(
    private readonly desc: ExprNodeGenericFuncDesc,
    overload: ScalarOverload,
    private readonly args: readonly ExprNodeEvaluator[],
    memory: Allocator,
  ) {
    super(memory);
    this.present = new Scratch(Int32Array, memory);
    this.scratch = new VectorScratch(memory);
    this.general = new ScalarKernel(desc.fn.id, overload, memory);
    this.special = desc.columns.length > 0 ? overload.kernel?.(memory) : undefined;
    this.byValue = new DictionaryEvalCache(desc, (values, failures) => this.apply(values, failures));
  }

  override get isLookup(): boolean {
    return this.byValue.hadResults;
  }

  evaluate(batch: Batch, rows: Selection, failures: Failures): Vector {
    const args = this.withoutNulls(this.evaluateArgs(batch, rows, failures));
    if (args.rows.length === 0) return constantVector(this.desc.type, null);
    const result = this.byValue.evaluate(args) ?? this.apply(args, failures);
    if (args.rows.length === rows.length) return result;

    const flat = flatten(result, batch.size);
    const masks = args.columns.filter((column) => column.nulls);
    if (masks.length === 1 && !flat.nulls) return relabel(flat, flat.type, masks[0].nulls);
    const nulls = this.scratch.nulls.take(batch.size).fill(1, 0, batch.size);
    markRows(nulls, nonNullRows(flat.nulls, args.rows, this.selected.take(rows.length)), 0);
    return relabel(flat, flat.type, nulls);
  }

  override select(batch: Batch, rows: Selection, failures: Failures): Selection {
    const given = this.evaluateArgs(batch, rows, failures);
    const out = this.selected.take(rows.length);
    // A comparison of numbers is as cheap as a test for NULL, so it goes first, on the garbage under NULLs too.
    const passed = (this.desc.fn.cost ?? CHEAP) < CHEAP ? this.general.select(given, out) : undefined;
    if (passed) return this.withoutNulls(withRows(given, passed)).rows;
    const args = this.withoutNulls(given);
    if (args.rows.length === 0) return NO_ROWS;
    return (
      this.byValue.select(args, out) ??
      this.special?.select?.(args, out) ??
      this.general.select(args, out) ??
      trueRows(this.apply(args, failures), args.rows, out)
    );
  }

  private evaluateArgs(batch: Batch, rows: Selection, failures: Failures): Batch {
    // A loop, because `map` would double the stack that a deep expression needs.
    const columns: Vector[] = [];
    for (const arg of this.args) columns.push(arg.evaluate(batch, rows, failures));
    return batchOf(columns, batch.size, rows);
  }

  /** The arguments with only the rows that the logic must see. */
  private withoutNulls(args: Batch): Batch {
    if (this.desc.fn.handlesNulls) return args;
    let present = args.rows;
    for (const column of args.columns) {
      if (column.kind === 'constant' && column.value === null) present = NO_ROWS;
      else if (column.nulls) present = nonNullRows(column.nulls, present, this.present.take(args.rows.length));
    }
    return withRows(args, present);
  }

  private apply(args: Batch, failures: Failures): Vector {
    const computed = this.special?.evaluate?.(args, failures);
    if (computed) return computed;
    const passed = this.special?.select?.(args, this.scratch.int32.take(args.rows.length));
    if (!passed) return this.general.evaluate(args, failures);
    const values = this.scratch.byte.takeZeroed(args.size);
    markRows(values, passed, 1);
    return numericVector(this.desc.type, values, null, 1);
  }
}
