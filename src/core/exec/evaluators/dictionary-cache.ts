import { Allocator, Scratch } from '../../memory/allocator.js';
import type { ExprNodeGenericFuncDesc } from '../../plan/expr.js';
import { DATE } from '../../types/sql-type.js';
import { type Batch, batchesOf, type Failures } from '../../vector/batch.js';
import { ColumnBuilder } from '../../vector/builder.js';
import { gather, VectorScratch } from '../../vector/gather.js';
import { bitmapOf, type KeyBitmap, selectMembers } from '../../vector/key-bitmap.js';
import { rowLoop } from '../../vector/loops.js';
import { allRows, rowsWhere, type Selection } from '../../vector/selection.js';
import { dictionaryOf, dictionaryVector, type FlatVector, numericVector, type Vector } from '../../vector/vector.js';

/** The results for all of a dictionary's entries are worked out once it has served this share of as many rows. */
const DICTIONARY_PAYOFF = 0.25;
const ENTRIES_AT_A_TIME = 8192;
/** The days within some 90 years of 1970 are few enough to list. */
const DAYS_EACH_WAY = 1 << 15;
const DAYS_PAYOFF = 2;
/** A cheaper function of a date is no slower than a lookup. */
const MIN_DATE_COST = 3;

const shiftDays = rowLoop('map', ['slot', 'int'], (day: number, shift: number) => day + shift);

let everyDay: FlatVector | undefined;

function trueCodes(results: Uint8Array): KeyBitmap {
  const codes = allRows(results.length);
  return bitmapOf(codes, rowsWhere(results, 1, codes, new Int32Array(codes.length)), codes.length, new Allocator());
}

/**
 * Makes a call once for each value that its one varying argument can have, and then only looks results up. That is for a
 * dictionary's entries, and for dates. A call that can fail is left out, as a value that no row has might raise an error.
 */
export class DictionaryEvalCache {
  /** Whether it had the results for the last batch. */
  hadResults = false;
  /** The place of the one argument that is not a constant of the query, or -1 if the call does not qualify. */
  private readonly varying: number;
  /** `id` is the dictionary's, or 0 for dates. */
  private known: { id: number; rowsSeen: number; results?: FlatVector; passing?: KeyBitmap } | undefined;
  private readonly codes = new Scratch(Int32Array);
  private readonly scratch = new VectorScratch();

  constructor(
    private readonly desc: ExprNodeGenericFuncDesc,
    private readonly apply: (args: Batch, failures: Failures) => Vector,
  ) {
    const places = desc.args.flatMap((arg, index) => (arg.kind === 'constant' ? [] : [index]));
    const qualifies = places.length === 1 && !desc.fn.canFail && desc.fn.deterministic;
    this.varying = qualifies ? places[0] : -1;
  }

  evaluate(args: Batch): Vector | undefined {
    const results = this.resultsFor(args);
    this.hadResults = results !== undefined;
    if (!results) return undefined;
    const codes = this.codesOf(args);
    if (results.kind === 'text' && !results.nulls) return dictionaryVector(codes, results, null);
    return gather(results, codes, args.rows, this.scratch);
  }

  select(args: Batch, out: Int32Array): Selection | undefined {
    const results = this.resultsFor(args);
    this.hadResults = results !== undefined;
    if (!this.known || results?.kind !== 'numeric' || results.nulls) return undefined;
    this.known.passing ??= trueCodes(results.values as Uint8Array);
    return selectMembers(this.known.passing, this.codesOf(args), args.rows, out);
  }

  private possibleValues(column: Vector | undefined): FlatVector | undefined {
    const { handlesNulls, cost = MIN_DATE_COST } = this.desc.fn;
    if (!column || (handlesNulls && column.nulls)) return undefined;
    if (column.kind === 'dictionary') return column.entries;
    if (column.kind !== 'numeric' || column.type.id !== 'DATE' || column.bound >= DAYS_EACH_WAY || cost < MIN_DATE_COST)
      return undefined;
    everyDay ??= numericVector(
      DATE,
      allRows(2 * DAYS_EACH_WAY).map((code) => code - DAYS_EACH_WAY),
      null,
      DAYS_EACH_WAY,
    );
    return everyDay;
  }

  private codesOf({ columns, rows, size }: Batch): Int32Array {
    const column = columns[this.varying];
    if (column.kind === 'dictionary') return column.codes;
    const codes = this.codes.take(size);
    if (column.kind === 'numeric') shiftDays(rows, codes, column.values, DAYS_EACH_WAY);
    return codes;
  }

  private resultsFor(args: Batch): FlatVector | undefined {
    const values = this.varying < 0 ? undefined : this.possibleValues(args.columns[this.varying]);
    if (!values) return undefined;
    const id = values.kind === 'text' ? dictionaryOf(values).id : 0;
    if (this.known?.id !== id) this.known = { id, rowsSeen: 0 };
    const { known } = this;
    const count = values.kind === 'text' ? values.starts.length : 2 * DAYS_EACH_WAY;
    known.rowsSeen += args.rows.length;
    if (known.results || known.rowsSeen < count * (values.kind === 'text' ? DICTIONARY_PAYOFF : DAYS_PAYOFF))
      return known.results;

    const failures: Failures = new Map();
    const builder = new ColumnBuilder(this.desc.type);
    for (const batch of batchesOf({ columns: args.columns.with(this.varying, values), size: count }, ENTRIES_AT_A_TIME))
      builder.append(this.apply(batch, failures), batch.rows);
    if (failures.size > 0) known.rowsSeen = Number.NEGATIVE_INFINITY;
    else known.results = builder.finish();
    return known.results;
  }
}
