import { SkepError } from '../../common/errors.js';
import type { Stream, Work } from '../../common/work.js';
import { Scratch } from '../../memory/allocator.js';
import { type Column, TRUE } from '../../plan/expr.js';
import { showsRight } from '../../plan/traverse.js';
import { BOOLEAN } from '../../types/sql-type.js';
import { type Batch, batchOf } from '../../vector/batch.js';
import { rowLoop } from '../../vector/loops.js';
import { allRows, markRows, NO_ROWS, rowsExcept, rowsWhere, type Selection } from '../../vector/selection.js';
import { constantVector, isNullAt, numericVector, type Vector, valueAt } from '../../vector/vector.js';
import { trueRows } from '../evaluators/evaluator.js';
import type { OperatorContext } from '../evaluators/factory.js';
import type { Operator, Pipeline } from '../pipeline.js';
import type { OperatorReplica } from '../replicas.js';
import { readBuildSide } from './join-build.js';
import { KeyEvaluator, PairColumns, PairTest } from './join-sides.js';
import type { BuildRows } from './join-spec.js';
import { type JoinSpec, tracksBuildRows } from './join-spec.js';
import { JoinTable, PairBuffer, type Pairs } from './join-table.js';
import { RangeIndex } from './range-index.js';

/** With fewer build rows, trying them all is as quick as a search. */
const MIN_RANGED_ROWS = 4;

/** The build side, once it has been indexed. */
interface Built {
  readonly columns: readonly Vector[];
  readonly size: number;
  readonly table: JoinTable | undefined;
  readonly ranges?: RangeIndex;
  readonly loose: Selection;
  /** For each build row, whether it has found a match, where that matters. */
  readonly matched: Uint8Array | undefined;
}

const NOT_BUILT: Built = { columns: [], size: 0, table: undefined, loose: NO_ROWS, matched: undefined };

/** What is known of each row of the probe batch. */
interface ProbeState {
  readonly batch: Batch;
  readonly matched: Uint8Array;
  /** A mark join's test was NULL. */
  readonly unknown: Uint8Array;
  /** Where a probe row has at most one match, that build row. The rows then leave together, in their order. */
  readonly partners: Int32Array | undefined;
}

/** Every type of join, as a hash join. Without keys it is a range join if it can be, and else a nested loop. */
export class JoinOperator implements Operator {
  readonly layout: readonly Column[];
  done = false;
  private built = NOT_BUILT;
  private rows: BuildRows | undefined;
  private readonly probeKeys: KeyEvaluator;
  private readonly residual: PairTest;
  private wholeCondition: PairTest | undefined;
  private readonly output: PairColumns;
  private readonly buffer: PairBuffer;
  private readonly emitsPairs: boolean;
  private readonly scratch = {
    ids: new Scratch(Int32Array),
    rows: new Scratch(Int32Array),
    partners: new Scratch(Int32Array),
    matched: new Scratch(Uint8Array),
    unknown: new Scratch(Uint8Array),
  };

  /** `buildSide` is the pipeline to read or, for a copy in another thread, the rows that were read from it. */
  constructor(
    private readonly spec: JoinSpec,
    private readonly probeLayout: readonly Column[],
    private readonly stored: readonly Column[],
    private readonly buildSide: Pipeline | BuildRows,
    private readonly context: OperatorContext,
  ) {
    const { mark, shown, keys, residual, residualTest } = spec;
    this.layout = mark ? [...shown, mark.column] : shown;
    this.rows = 'loose' in buildSide ? buildSide : undefined;
    this.probeKeys = new KeyEvaluator(keys, 'probe', probeLayout, context);
    this.residual = new PairTest(residual, residualTest, probeLayout, stored, context);
    if (keys.length === 0) this.wholeCondition = this.residual;
    this.output = new PairColumns(shown, probeLayout, stored);
    this.buffer = new PairBuffer(context.batchSize);
    this.emitsPairs = showsRight(spec);
  }

  *open(): Work {
    this.rows = yield* readBuildSide(this.spec, this.stored, this.buildSide as Pipeline, this.context);
    this.done = this.rows.size === 0 && this.spec.sendsFilters;
  }

  *prepare(): Work {
    if (this.built !== NOT_BUILT) return;
    const { columns, keys, size, loose } = this.rows as BuildRows;
    const { memory } = this.context;
    const hashable = this.probeKeys.hashableRows(keys, { rows: allRows(size), size }, loose);
    const table = hashable.length > 0 ? yield* JoinTable.build(keys, hashable, size, memory) : undefined;
    const matched = tracksBuildRows(this.spec) ? memory.allocate(Uint8Array, size) : undefined;
    // One build row, as from a scalar subquery, is a row of constants.
    const stored = size === 1 ? columns.map((column) => constantVector(column.type, valueAt(column, 0))) : columns;
    const { bounds } = this.spec;
    const isRanged = bounds.length > 0 && size >= MIN_RANGED_ROWS;
    const ranges = isRanged
      ? yield* RangeIndex.build(bounds, { columns, size }, this.stored, this.probeLayout, this.context)
      : undefined;
    this.built = { columns: stored, size, table, ranges, loose, matched };
  }

  replica(): OperatorReplica | undefined {
    const { spec, probeLayout, stored, rows } = this;
    // Two matches of one build row might be found by different threads.
    if (!rows || (spec.type === 'single' && spec.buildLeft)) return undefined;
    const keys = spec.keys.map((key) => ({ ...key, filter: undefined }));
    return { kind: 'join', spec: { ...spec, keys }, layout: probeLayout, stored, rows };
  }

  partial(): Uint8Array | undefined {
    return this.built.matched;
  }

  *absorb(partial: unknown): Work {
    const { matched } = this.built;
    for (let row = 0; matched && row < matched.length; row++) matched[row] |= (partial as Uint8Array)[row];
    yield;
  }

  *process(batch: Batch): Stream<Batch> {
    const { built, buffer, scratch } = this;
    const { spec } = this;
    const { keepsProbe, keys } = spec;
    const { vectors, loose } = this.probeKeys.evaluate(batch);
    const hashable = this.probeKeys.hashableRows(vectors, batch, loose);
    const ids = scratch.ids.take(batch.size);
    const found = built.table?.index.find(vectors, hashable, ids) ?? NO_ROWS;
    const hasLoose = loose.length > 0 || built.loose.length > 0;
    const atMostOne = spec.type === 'single' || (!hasLoose && built.table?.isUnique === true);
    const state: ProbeState = {
      batch,
      matched: scratch.matched.takeZeroed(batch.size),
      unknown: scratch.unknown.takeZeroed(spec.mark ? batch.size : 0),
      partners: this.emitsPairs && keepsProbe && atMostOne ? scratch.partners.takeZeroed(batch.size) : undefined,
    };
    // Where only the existence of a match matters, the first one settles a probe row.
    const settled = this.emitsPairs || spec.buildLeft ? null : state.matched;

    if (built.table && found.length > 0) {
      if (this.emitsPairs || !this.residual.isTrivial) {
        const candidates = built.table.isUnique
          ? [buffer.oneEach(batch.size, found, ids, built.table)]
          : buffer.byKey(found, ids, built.table, settled);
        for (const pairs of candidates) yield this.match(pairs, this.residual, state);
      } else if (built.matched) built.table.markKeys(found, ids, built.matched);
      else markRows(state.matched, found, 1);
    }

    if (built.ranges) {
      const rows = built.ranges.find(batch, ids);
      const candidates = rows.length > 0 ? buffer.byKey(rows, ids, built.ranges, settled) : [];
      for (const pairs of candidates) yield this.match(pairs, this.residual, state);
    } else if (hasLoose) {
      this.wholeCondition ??= new PairTest(
        spec.condition,
        spec.mark?.test ?? TRUE,
        this.probeLayout,
        this.stored,
        this.context,
      );
      // A pair with a NULL key is at best unknown, so one such pair settles the row.
      const looseSettled = keys.some((key) => key.onNull === 'unknown') ? state.unknown : settled;
      const others = loose.length === batch.rows.length ? NO_ROWS : rowsExcept(batch.rows, loose, batch.size);
      const everyBuildRow = built.loose.length === built.size || loose.length === 0 ? built.loose : allRows(built.size);
      for (const [probeRows, buildRows] of [
        [loose, everyBuildRow],
        [others, built.loose],
      ]) {
        const pending = settled ? probeRows.filter((row) => settled[row] === 0) : probeRows;
        for (const pairs of buffer.everyPair(batch.size, pending, buildRows, looseSettled)) {
          yield this.match(pairs, this.wholeCondition, state);
        }
      }
    }
    yield this.endOfBatch(state);
  }

  /** The build rows that belong in the result for having a match, or for having none. */
  *finish(): Stream<Batch> {
    const { matched, size, columns } = this.built;
    const wanted = this.spec.type === 'semi' ? 1 : 0;
    const { batchSize, memory } = this.context;
    if (matched) {
      const chosen = rowsWhere(matched, wanted, allRows(size), memory.allocate(Int32Array, size));
      for (let from = 0; from < chosen.length; from += batchSize) {
        const buildRows = chosen.subarray(from, from + batchSize);
        const pairs = { size: buildRows.length, rows: allRows(buildRows.length), probeRows: null, buildRows };
        yield this.output.gather(pairs, undefined, columns);
      }
    }
    memory.close();
  }

  /** Tests candidate pairs, notes the matches, and gives those that leave as rows now. */
  private match(pairs: Pairs, pairTest: PairTest, state: ProbeState): Batch | undefined {
    const { built, spec } = this;
    const { probeRows, buildRows, size } = pairs;
    let { rows, test } = pairTest.apply(pairs, state.batch.columns, built.columns);
    if (test && spec.mark) {
      if (test.nulls || isNullAt(test, 0)) {
        for (const row of rows) if (isNullAt(test, row)) state.unknown[probeRows ? probeRows[row] : row] = 1;
      }
      rows = trueRows(test, rows, this.scratch.rows.take(size));
    }
    if (rows.length === 0) return undefined;

    if (built.matched) noteMatches(built.matched, buildRows, rows, spec);
    if (spec.keepsProbe || !this.emitsPairs) noteMatches(state.matched, probeRows ?? allRows(size), rows, spec);
    if (state.partners) {
      copyPartners(rows, state.partners, probeRows ?? allRows(size), buildRows);
      return undefined;
    }
    return this.emitsPairs
      ? this.output.gather({ size, rows, probeRows, buildRows }, state.batch.columns, built.columns)
      : undefined;
  }

  /** The probe rows that leave once all their candidates have been tested. */
  private endOfBatch({ batch, matched, unknown, partners }: ProbeState): Batch | undefined {
    const { spec } = this;
    const { keepsProbe } = spec;
    const { columns, size, rows } = batch;
    if (!keepsProbe && (this.emitsPairs || spec.buildLeft)) return undefined;
    const inPlace: Pairs = { size, rows, probeRows: null, buildRows: partners ?? NO_ROWS };
    if (spec.mark) {
      let anyUnknown = 0;
      for (let k = 0; k < rows.length; k++) {
        unknown[rows[k]] &= matched[rows[k]] ^ 1;
        anyUnknown |= unknown[rows[k]];
      }
      const mark = numericVector(BOOLEAN, matched, anyUnknown === 0 ? null : unknown, 1);
      return batchOf([...this.output.gather(inPlace, columns).columns, mark], size, rows);
    }
    const chosen = rowsWhere(matched, spec.type === 'semi' ? 1 : 0, rows, this.scratch.rows.take(size));
    if (!partners || chosen.length === rows.length)
      return this.output.gather({ size, rows: chosen, probeRows: null, buildRows: NO_ROWS }, columns);
    const unmatched = chosen.length > 0 ? this.scratch.unknown.takeZeroed(size) : undefined;
    if (unmatched) markRows(unmatched, chosen, 1);
    return this.output.gather(inPlace, columns, this.built.columns, unmatched);
  }
}

const markPairs = rowLoop('put', ['slot'], () => 1);
const copyPartners = rowLoop('put', ['slot', 'slot'], (_probeRow: number, buildRow: number) => buildRow);

function noteMatches(matched: Uint8Array, rowOf: Int32Array, pairs: Selection, { type, span }: JoinSpec): void {
  if (type !== 'single') {
    markPairs(pairs, matched, rowOf);
    return;
  }
  for (let k = 0; k < pairs.length; k++) {
    const row = rowOf[pairs[k]];
    if (matched[row] !== 0) {
      throw new SkepError('CARDINALITY', 'A subquery used as a value gave more than one row.', { span });
    }
    matched[row] = 1;
  }
}
