import { bitsOf, type Holds, selectByLong } from '../../kernels/select.js';
import type { Allocator } from '../../memory/allocator.js';
import { isText } from '../../types/sql-type.js';
import { flatten } from '../../vector/builder.js';
import { asText, VectorScratch } from '../../vector/gather.js';
import { rowLoop } from '../../vector/loops.js';
import type { KeyVector } from '../../vector/normalize.js';
import { KeyNormalizer } from '../../vector/normalize.js';
import type { Selection } from '../../vector/selection.js';
import { narrowed } from '../../vector/selection.js';
import { compareBytes, sameBytes, viewOf } from '../../vector/utf8.js';
import type { IntegralVector, TextVector, Vector } from '../../vector/vector.js';
import { wordsOf } from '../../vector/wide.js';
import type { Width } from '../../vector/words.js';
import { compareWords } from '../../vector/words.js';

const SIGN = 1 << 31;

/** `low` has its sign flipped, so that it compares as unsigned. `holds` has a bit for less, equal and greater. */
const selectByInt64 = rowLoop(
  'select',
  ['whole', 'int', 'int', 'int', 'row'],
  (words: Int32Array, low: number, high: number, holds: number, row: number) => {
    const upper = words[2 * row + 1];
    if (upper !== high) return (holds >> (+(upper > high) << 1)) & 1;
    const lower = words[2 * row] ^ SIGN;
    return (holds >> (+(lower > low) + +(lower >= low))) & 1;
  },
  4,
);

/** One operand as keys. A constant has one row, and a stride of 0. */
interface Operand<Keys> {
  readonly keys: Keys;
  readonly rows: Selection;
  readonly stride: 0 | 1;
}

/** Compares values that a loop on plain numbers cannot: text, wide numbers, intervals and nested values. */
export class ComparisonKernel {
  private readonly normalizers: readonly KeyNormalizer[];
  private readonly scratch: readonly VectorScratch[];

  constructor(memory: Allocator) {
    this.normalizers = [new KeyNormalizer(memory), new KeyNormalizer(memory)];
    this.scratch = [new VectorScratch(memory), new VectorScratch(memory)];
  }

  /** The rows, none of which has a NULL, for which the comparison holds. `out` may be the buffer of `rows`. */
  select(leftVector: Vector, rightVector: Vector, holds: Holds, rows: Selection, out: Int32Array): Selection {
    if (rows.length === 0) return rows;
    if (leftVector.kind === 'constant' && rightVector.kind !== 'constant') {
      return this.select(rightVector, leftVector, [holds[2], holds[1], holds[0]], rows, out);
    }
    const [left, right] = [this.operand(leftVector, 0, rows), this.operand(rightVector, 1, rows)];
    const count = isText(left.keys.type)
      ? selectTexts(left as Operand<TextVector>, right as Operand<TextVector>, holds, rows, out)
      : this.selectWords(left as Operand<IntegralVector>, right as Operand<IntegralVector>, holds, rows, out);
    return narrowed(rows, out, count);
  }

  private operand(vector: Vector, side: number, allLive: Selection): Operand<KeyVector> {
    const stride = vector.kind === 'constant' ? 0 : 1;
    const rows = stride === 0 ? ONE_ROW_ONLY : allLive;
    const keys = this.normalizers[side].normalize(flatten(vector, 1), rows);
    return { keys: keys.kind === 'dictionary' ? asText(keys, rows, this.scratch[side]) : keys, rows, stride };
  }

  private selectWords(
    left: Operand<IntegralVector>,
    right: Operand<IntegralVector>,
    holds: Holds,
    rows: Selection,
    out: Int32Array,
  ): number {
    const width = Math.max(...[left, right].map(({ keys }) => (keys.kind === 'wide' ? keys.width : 2))) as Width;
    const leftWords = wordsOf(left.keys, left.rows, width, this.scratch[0].int32);
    const rightWords = wordsOf(right.keys, right.rows, width, this.scratch[1].int32);
    if (width === 2 && left.stride > right.stride) {
      return (
        selectByLong(leftWords, rows, out, rightWords, holds) ??
        selectByInt64(rows, out, leftWords, rightWords[0] ^ SIGN, rightWords[1], bitsOf(holds))
      );
    }
    let count = 0;
    for (let k = 0; k < rows.length; k++) {
      const row = rows[k];
      out[count] = row;
      count +=
        holds[compareWords(leftWords, row * width * left.stride, rightWords, row * width * right.stride, width) + 1];
    }
    return count;
  }
}

const ONE_ROW_ONLY = Int32Array.of(0);

function selectTexts(
  { keys: left, stride: leftStride }: Operand<TextVector>,
  { keys: right, stride: rightStride }: Operand<TextVector>,
  holds: Holds,
  rows: Selection,
  out: Int32Array,
): number {
  const onlyEquality = holds[0] === holds[2];
  const [leftView, rightView] = [viewOf(left.bytes), viewOf(right.bytes)];
  let count = 0;
  for (let k = 0; k < rows.length; k++) {
    const row = rows[k];
    const leftStart = left.starts[row * leftStride];
    const leftEnd = left.ends[row * leftStride];
    const rightStart = right.starts[row * rightStride];
    const rightEnd = right.ends[row * rightStride];
    const length = leftEnd - leftStart;
    const order = onlyEquality
      ? +!(length === rightEnd - rightStart && sameBytes(leftView, leftStart, rightView, rightStart, length))
      : Math.sign(compareBytes(left.bytes, leftStart, leftEnd, right.bytes, rightStart, rightEnd));
    out[count] = row;
    count += holds[order + 1];
  }
  return count;
}
