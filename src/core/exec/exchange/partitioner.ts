import { Scratch } from '../../memory/allocator.js';
import { isText } from '../../types/sql-type.js';
import { flatten } from '../../vector/builder.js';
import { asText, gatherArray, VectorScratch } from '../../vector/gather.js';
import { Hasher } from '../../vector/hash.js';
import { rowLoop } from '../../vector/loops.js';
import type { KeyVector } from '../../vector/normalize.js';
import { KeyNormalizer } from '../../vector/normalize.js';
import { allRows, nonNullRows, type Selection } from '../../vector/selection.js';
import type { SortOrder } from '../../vector/sort.js';
import { textCoder } from '../../vector/sort-codes.js';
import { compareBytes } from '../../vector/utf8.js';
import type { WideVector } from '../../vector/vector.js';
import { type FlatVector, type NumericArray, type TextVector, textVector, type Vector } from '../../vector/vector.js';
import { nearestDouble } from '../../vector/words.js';

/** How rows are dealt to `2 ** bits` partitions. Equal keys go to the same one, whatever their lanes. */
export interface Partitioning {
  readonly bits: number;
  /** Without it, rows go by a hash of all the keys. */
  readonly ranges?: Ranges;
}

/** Rows go by the one key, and no row sorts after a row of a later partition. */
export interface Ranges {
  readonly order: SortOrder;
  /** Text is told apart by the bytes after these, with which most of it is expected to start. */
  readonly prefix: Uint8Array;
  /** The places from `low` on are cut into even cells, `scale` to a unit. Places beyond them count as the nearest. */
  readonly low: number;
  readonly scale: number;
  readonly partitionOfCell: Uint8Array;
}

const CELLS = 16_384;
const LAST = Number.POSITIVE_INFINITY;

const fill = rowLoop('map', ['whole'], (value: number) => value);
const topBits = rowLoop('map', ['slot', 'int'], (hash: number, shift: number) => hash >>> shift);
const placeNumbers = rowLoop(
  'map',
  ['slot', 'int'],
  (value: number, sign: number) => (Number.isNaN(value) ? LAST : value) * sign,
);
const cellsOf = rowLoop(
  'map',
  ['slot', 'whole', 'int'],
  (place: number, { low, scale }: Pick<Ranges, 'low' | 'scale'>, last: number) => {
    const cell = (place - low) * scale;
    return cell < 0 ? 0 : cell > last ? last : cell | 0;
  },
  4,
);

/** Works out the partition of each row of a batch. */
export class Partitioner {
  private readonly partitions = new Scratch(Int32Array);
  private readonly hasher = new Hasher();
  private readonly present = new Scratch(Int32Array);
  private readonly numbers = new Scratch(Float64Array);
  private readonly places = new Scratch(Float64Array);
  private readonly codes = new Scratch(Float64Array);
  private readonly startsOfRests = new Scratch(Int32Array);
  private readonly texts = new VectorScratch();

  partitionsOf({ bits, ranges }: Partitioning, keys: readonly Vector[], rows: Selection, size: number): Int32Array {
    const partitions = this.partitions.take(size);
    if (ranges) {
      cellsOf(
        rows,
        partitions,
        this.placesOf(new KeyNormalizer().normalize(flatten(keys[0], size), rows), ranges, rows, size),
        ranges,
        CELLS - 1,
      );
      return gatherArray(ranges.partitionOfCell, partitions, rows, partitions);
    }
    topBits(rows, partitions, this.hasher.hash(keys, rows, partitions), 32 - bits);
    return partitions;
  }

  /** For each row a number that never falls as the order goes on. Different keys may have the same one. */
  placesOf(
    key: KeyVector,
    { order, prefix }: Pick<Ranges, 'order' | 'prefix'>,
    rows: Selection,
    size: number,
  ): Float64Array {
    const places = this.places.take(size);
    const sign = order.descending ? -1 : 1;
    const present = nonNullRows(key.nulls, rows, this.present.take(size));
    if (present !== rows) fill(rows, places, order.nullsFirst ? -LAST : LAST);
    if (isText(key.type)) this.placeTexts(asText(key, present, this.texts), prefix, sign, present, places);
    else placeNumbers(present, places, this.numbersOf(key, present, size), sign);
    return places;
  }

  private placeTexts(text: TextVector, prefix: Uint8Array, sign: number, rows: Selection, places: Float64Array): void {
    const { bytes, starts, ends } = text;
    const codes = this.codes.take(rows.length);
    const rests = this.startsOfRests.take(places.length);
    for (let k = 0; k < rows.length; k++) rests[rows[k]] = Math.min(starts[rows[k]] + prefix.length, ends[rows[k]]);
    textCoder(textVector(text.type, bytes, rests, ends, null)).write(rows, 0, rows.length, 0, sign, codes);
    for (let k = 0; k < rows.length; k++) {
      const row = rows[k];
      const side = compareBytes(bytes, starts[row], rests[row], prefix, 0, prefix.length);
      places[row] = side === 0 ? codes[k] : side * sign * LAST;
    }
  }

  private numbersOf(key: KeyVector, rows: Selection, size: number): NumericArray {
    if (key.kind === 'numeric') return key.values;
    const { words, width } = key as WideVector;
    const numbers = this.numbers.take(size);
    for (let k = 0; k < rows.length; k++) numbers[rows[k]] = nearestDouble(words, rows[k] * width, width);
    return numbers;
  }
}

function commonPrefix(sample: FlatVector, size: number): Uint8Array {
  const rows = nonNullRows(sample.nulls, allRows(size), new Int32Array(size));
  if (!isText(sample.type) || rows.length === 0) return new Uint8Array(0);
  const { bytes, starts, ends } = asText(sample, rows);
  const first = bytes.subarray(starts[rows[0]], ends[rows[0]]);
  let length = first.length;
  for (const row of rows) {
    const most = Math.min(length, ends[row] - starts[row]);
    for (length = 0; length < most && bytes[starts[row] + length] === first[length]; ) length++;
  }
  return new Uint8Array(first.subarray(0, length));
}

/** Ranges that each have about the same share of the sample. */
export function rangesFor(
  sample: KeyVector,
  size: number,
  { descending, nullsFirst }: SortOrder,
  bits: number,
): Ranges {
  const order = { descending, nullsFirst };
  const prefix = commonPrefix(sample, size);
  const places = new Partitioner().placesOf(sample, { order, prefix }, allRows(size), size).sort();
  // A few outliers would leave all other keys in one cell.
  const finite = places.filter(Number.isFinite);
  const outliers = finite.length >> bits;
  const low = finite[outliers] ?? 0;
  const span = finite[finite.length - 1 - outliers] - low;
  const scale = span > 0 && Number.isFinite(span) && Number.isFinite(CELLS / span) ? (CELLS - 2) / span : 1;

  const cells = new Int32Array(size);
  cellsOf(allRows(size), cells, places, { low, scale }, CELLS - 1);
  const partitionOfCell = new Uint8Array(CELLS);
  for (let partition = 1; partition < 2 ** bits; partition++) {
    partitionOfCell.fill(partition, cells[(partition * size) >> bits] + 1);
  }
  return { order, prefix, low, scale, partitionOfCell };
}
