import type { Allocator } from '../memory/allocator.js';
import { type Batch, withRows } from '../vector/batch.js';
import type { Vector } from '../vector/vector.js';
import { VectorWriter } from '../vector/writer.js';
import type { Kernel, ScalarOverload } from './definition.js';
import { ScalarKernel } from './scalar-kernel.js';

/** Computes the usual rows of a batch, and adds the others to `deferred` in order. Undefined leaves the whole batch. */
export type Attempt = (args: Batch, deferred: number[]) => Vector | undefined;

/** A kernel that leaves its odd rows to `scalar`, which so remains the one source of NULLs, failures and their messages. */
export function partialKernel(name: string, overload: ScalarOverload, memory: Allocator, attempt: Attempt): Kernel {
  let general: ScalarKernel | undefined;
  let writer: VectorWriter | undefined;
  return {
    evaluate(args, failures) {
      const deferred: number[] = [];
      const usual = attempt(args, deferred);
      if (!usual || deferred.length === 0) return usual;
      if (deferred.length === args.rows.length) return undefined;
      general ??= new ScalarKernel(name, overload, memory);
      writer ??= new VectorWriter(overload.returns, memory);
      const rows = Int32Array.from(deferred);
      writer.start(args.size);
      writer.copy(usual, args.rows);
      writer.copy(general.evaluate(withRows(args, rows), failures), rows);
      return writer.finish();
    },
  };
}
