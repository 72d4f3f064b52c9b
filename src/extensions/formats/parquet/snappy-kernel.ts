import {
  type Code,
  type Definition,
  doWhile,
  i32,
  increase,
  lazyKernel,
  returnValue,
  select,
  set,
  v128,
  when,
  whileLoop,
} from '../io/wasm.js';

/** The kinds of element, in the low two bits of a tag. Zero is a literal. */
export const NEAR_COPY = 1;
export const MIDDLE_COPY = 2;
const FAR_COPY = 3;
/** A literal up to this long has its length in its tag. A longer one has it in the next one to four bytes. */
export const SHORT_LITERAL = 60;

/** Bytes are copied this many at a time, so some room follows both the input and the output. */
const STRIDE = 16;
const SLACK = 2 * STRIDE;
/** The system provides only the part that is used. */
const MEMORY_BYTES = 32 << 20;

const plus = (value: Code, addend: number): Code => i32.add(value, i32.const(addend));
const masked = (value: Code, mask: number): Code => i32.and(value, i32.const(mask));
const shifted = (value: Code, bits: number): Code => i32.shr_u(value, i32.const(bits));

/** Gives 1 if the elements end with both the input and the output. Their kinds come in no order, so it seldom branches. */
const expandElements: Definition = (variables) => {
  const [read, inputEnd, outputStart, outputEnd] = variables.parameters;
  const [written, tag, kind, word, length, distance, from, lengthBytes, step, copied] = variables.i32;
  const isNear = i32.eq(kind, i32.const(NEAR_COPY));
  const nearDistance = i32.add(i32.shl(shifted(tag, 5), i32.const(8)), masked(word, 0xff));
  const unusedBits = i32.sub(i32.const(32), i32.shl(lengthBytes, i32.const(3)));

  const readElement = [
    set(tag, i32.load8_u(0, read)),
    set(word, i32.load(1, read)),
    set(kind, masked(tag, 3)),
    set(length, plus(shifted(tag, 2), 1)),
    set(from, plus(read, 1)),
    set(read, i32.add(from, select(kind, length, kind))),
    when(i32.ge_u(select(i32.const(0), length, kind), i32.const(SHORT_LITERAL + 1)), [
      set(lengthBytes, plus(length, -SHORT_LITERAL)),
      set(length, plus(i32.and(word, i32.shr_u(i32.const(-1), unusedBits)), 1)),
      increase(from, lengthBytes),
      set(read, i32.add(from, length)),
    ]),
    set(length, select(plus(masked(shifted(tag, 2), 7), 4), length, isNear)),
    set(distance, select(nearDistance, masked(word, 0xffff), isNear)),
    when(i32.eq(kind, i32.const(FAR_COPY)), [set(distance, word), increase(read, 1)]),
  ];
  const reachesOutside = i32.ge_u(plus(distance, -1), i32.sub(written, outputStart));
  const copyElement = [
    when(select(reachesOutside, i32.const(0), kind), [returnValue(i32.const(0))]),
    when(i32.ge_u(plus(length, -1), i32.sub(outputEnd, written)), [returnValue(i32.const(0))]),
    set(from, select(i32.sub(written, distance), from, kind)),
    // A copy that overlaps itself gets no more than its distance right at a time.
    set(step, i32.sub(written, from)),
    set(step, select(step, i32.const(STRIDE), i32.lt_u(step, i32.const(STRIDE)))),
    set(copied, i32.const(0)),
    doWhile(
      [v128.store(0, i32.add(written, copied), v128.load(0, i32.add(from, copied))), increase(copied, step)],
      i32.lt_u(copied, length),
    ),
    increase(written, length),
  ];
  return [
    set(written, outputStart),
    whileLoop(i32.lt_u(read, inputEnd), ...readElement, ...copyElement),
    i32.and(i32.eq(read, inputEnd), i32.eq(written, outputEnd)),
  ];
};

const snappyKernel = lazyKernel(expandElements, MEMORY_BYTES);

/** Says whether the elements were sound. Undefined if they are too long for the kernel, or the host has none. */
export function expandWithKernel(elements: Uint8Array, output: Uint8Array): boolean | undefined {
  const outputStart = elements.length + SLACK;
  const outputEnd = outputStart + output.length;
  const kernel = outputEnd + SLACK <= MEMORY_BYTES ? snappyKernel() : null;
  if (!kernel) return undefined;
  kernel.bytes.set(elements);
  if (kernel.run(0, elements.length, outputStart, outputEnd) === 0) return false;
  output.set(kernel.bytes.subarray(outputStart, outputEnd));
  return true;
}
