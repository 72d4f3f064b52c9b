import { Scratch } from '../../memory/allocator.js';
import type { SqlType } from '../../types/sql-type.js';
import { BOOLEAN } from '../../types/sql-type.js';
import type { Value } from '../../types/value.js';
import type { Batch, Failures } from '../../vector/batch.js';
import { fieldOf } from '../../vector/nested.js';
import { markRows, rowsWhere, type Selection } from '../../vector/selection.js';
import { constantVector, numericVector, type Vector, valueAt } from '../../vector/vector.js';
import { ExprNodeEvaluator } from './evaluator.js';

export class ExprNodeConstantEvaluator extends ExprNodeEvaluator {
  constructor(private readonly vector: Vector) {
    super();
  }

  evaluate(): Vector {
    return this.vector;
  }
}

export class ExprNodeColumnEvaluator extends ExprNodeEvaluator {
  constructor(private readonly position: number) {
    super();
  }

  evaluate(batch: Batch, rows: Selection): Vector {
    return batch.load ? batch.load(this.position, rows) : batch.columns[this.position];
  }
}

/** Gives a struct's field as it is, with the struct's NULLs. */
export class ExprNodeFieldEvaluator extends ExprNodeEvaluator {
  private readonly nulls = new Scratch(Uint8Array);

  constructor(
    private readonly struct: ExprNodeEvaluator,
    private readonly index: number,
    private readonly type: SqlType,
  ) {
    super();
  }

  evaluate(batch: Batch, rows: Selection, failures: Failures): Vector {
    const structs = this.struct.evaluate(batch, rows, failures);
    if (structs.kind === 'struct') return fieldOf(structs, this.index, rows, this.nulls);
    return constantVector(this.type, (valueAt(structs, 0) as Value[] | null)?.[this.index] ?? null);
  }
}

/** An early copy of a predicate that can fail. It lets the failing rows through, for the original to judge. */
export class LenientEvaluator extends ExprNodeEvaluator {
  private readonly failed: Failures = new Map();
  private readonly mask = new Scratch(Uint8Array);

  constructor(private readonly predicate: ExprNodeEvaluator) {
    super();
  }

  evaluate(batch: Batch, rows: Selection): Vector {
    return numericVector(BOOLEAN, this.maskOf(batch, this.predicate.select(batch, rows, this.failed)), null, 1);
  }

  override select(batch: Batch, rows: Selection): Selection {
    const passed = this.predicate.select(batch, rows, this.failed);
    if (this.failed.size === 0) return passed;
    return rowsWhere(this.maskOf(batch, passed), 1, rows, this.selected.take(rows.length));
  }

  private maskOf(batch: Batch, passed: Selection): Uint8Array {
    const mask = this.mask.takeZeroed(batch.size);
    markRows(mask, passed, 1);
    for (const row of this.failed.keys()) mask[row] = 1;
    this.failed.clear();
    return mask;
  }
}
