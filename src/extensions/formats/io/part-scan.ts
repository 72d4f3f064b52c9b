import type { ScanContext, ScanRequest } from '../../../core/catalog/table-provider.js';
import { isPause, type Stream } from '../../../core/common/work.js';
import type { Field } from '../../../core/types/sql-type.js';
import { type Batch, batchOf, type Chunk } from '../../../core/vector/batch.js';
import { allRows, type Selection } from '../../../core/vector/selection.js';
import type { ConstantVector, Vector } from '../../../core/vector/vector.js';
import { zoneMapOf } from '../../../core/vector/zone-map.js';
import { widened } from './widen.js';

// A scan of a file set, as one of its files sees it.

export interface WantedColumn extends Field {
  /** In the set. */
  readonly position: number;
  /** Its position in the file, or the value that it has throughout the file. */
  readonly origin: number | ConstantVector;
  /** Whether the file has it in a narrower type. */
  readonly isWidened: boolean;
}

/** Where one file has the columns of a scan. It is plain data, for other threads. */
export interface PartLayout {
  readonly name: string;
  readonly wanted: readonly WantedColumn[];
}

function storedPositions({ wanted }: PartLayout): number[] {
  const stored = wanted.map(({ origin }) => origin).filter((origin) => typeof origin === 'number');
  return stored.sort((left, right) => left - right);
}

export function partContext({ wanted }: PartLayout, context: ScanContext): ScanContext {
  const byPosition = new Map(wanted.map((column) => [column.position, column]));
  return {
    memory: context.memory,
    batchSize: context.batchSize,
    warn: context.warn,
    progress: (fraction) => context.progress(fraction),
    countBytes: context.countBytes?.bind(context),
    canMatch: (zoneMapAt) =>
      context.canMatch((position) => {
        const column = byPosition.get(position);
        if (!column || column.isWidened) return undefined;
        const { origin } = column;
        return typeof origin === 'number' ? zoneMapAt(origin) : zoneMapOf(origin, Number.MAX_SAFE_INTEGER);
      }),
  };
}

export function partRequest(layout: PartLayout, request: ScanRequest): ScanRequest {
  const fields = layout.wanted.flatMap(({ position, origin, isWidened }) => {
    const paths = request.fields?.get(position);
    return paths && typeof origin === 'number' && !isWidened ? [[origin, paths] as const] : [];
  });
  const columns = storedPositions(layout);
  return { ...partContext(layout, request), columns, fields: new Map(fields), threads: request.threads };
}

/** A file's chunks or batches with the set's columns. */
export function* inSetColumns(layout: PartLayout, steps: Stream<Chunk | Batch>, context: ScanContext): Stream<Batch> {
  const { name, wanted } = layout;
  const slots = new Map(storedPositions(layout).map((origin, slot) => [origin, slot]));
  const { warn } = context;
  for (const step of steps) {
    if (isPause(step)) {
      yield step;
      continue;
    }
    const { size } = step;
    const { rows = allRows(size), load } = step as Partial<Batch>;
    const memory = context.memory.child(`the scan of '${name}'`);
    const columnAt = (index: number, live: Selection): Vector => {
      const { origin, type, isWidened } = wanted[index];
      if (typeof origin !== 'number') return origin;
      const slot = slots.get(origin) as number;
      const vector = load ? load(slot, live) : step.columns[slot];
      if (!isWidened) return vector;
      return widened(vector, live, size, type, { place: `column "${wanted[index].name}" of '${name}'`, memory, warn });
    };
    const columns = load ? [] : wanted.map((_column, index) => columnAt(index, rows));
    yield batchOf(columns, size, rows, load && columnAt);
    memory.close();
  }
}
