/**
 * Assembles a WebAssembly function from instructions named as in the text format. The few loops that need SIMD are small
 * enough to be written this way, so the package holds no binary and its build needs no other compiler.
 */

export type Code = readonly number[];

const TYPES = { i32: 0x7f, i64: 0x7e, v128: 0x7b };
const [SIMD, LOOP, IF, ELSE, END, BRANCH, NO_RESULT] = [0xfd, 0x03, 0x04, 0x05, 0x0b, 0x0c, 0x40];
const [LOCAL_GET, LOCAL_SET] = [0x20, 0x21];
const PAGE_BYTES = 65_536;

/** Signed LEB128, which for a number that is not negative is also valid as unsigned. */
function number(value: number): Code {
  return value >= -64 && value < 64 ? [value & 0x7f] : [(value & 0x7f) | 0x80, ...number(value >> 7)];
}

const sized = (code: Code): Code => [...number(code.length), ...code];
const list = (...items: Code[]): Code => [...number(items.length), ...items.flat()];
const section = (id: number, ...items: Code[]): Code => [id, ...sized(list(...items))];
const name = (text: string): Code => sized(Array.from(text, (letter) => letter.charCodeAt(0)));

/** An instruction, written before its operands and emitted after them. */
function instruction(...opcode: number[]): (...operands: Code[]) => Code {
  return (...operands) => [...operands.flat(), ...opcode];
}

/** A load or a store, at a fixed offset from an address of any alignment. */
function access(...opcode: number[]): (offset: number, ...operands: Code[]) => Code {
  return (offset, ...operands) => [...operands.flat(), ...opcode, 0, ...number(offset)];
}

export const i32 = {
  const: (value: number): Code => [0x41, ...number(value)],
  load: access(0x28),
  load8_u: access(0x2d),
  store: access(0x36),
  eq: instruction(0x46),
  ne: instruction(0x47),
  lt_u: instruction(0x49),
  ge_u: instruction(0x4f),
  add: instruction(0x6a),
  sub: instruction(0x6b),
  and: instruction(0x71),
  shl: instruction(0x74),
  shr_u: instruction(0x76),
  wrap_i64: instruction(0xa7),
};

export const i64 = {
  const: (value: number): Code => [0x42, ...number(value)],
  ne: instruction(0x52),
  ctz: instruction(0x7a),
  popcnt: instruction(0x7b),
  sub: instruction(0x7d),
  and: instruction(0x83),
  or: instruction(0x84),
  xor: instruction(0x85),
  shl: instruction(0x86),
  shr_s: instruction(0x87),
  shr_u: instruction(0x88),
  extend_i32_u: instruction(0xad),
};

export const v128 = { load: access(SIMD, 0x00), store: access(SIMD, 0x0b) };

export const i8x16 = { splat: instruction(SIMD, 0x0f), eq: instruction(SIMD, 0x23), bitmask: instruction(SIMD, 0x64) };

/** The first operand if the third is not zero, else the second, with no branch. */
export const select = instruction(0x1b);
export const returnValue = instruction(0x0f);

export function set([, local]: Code, value: Code): Code {
  return [...value, LOCAL_SET, local];
}

export function increase(local: Code, by: Code | number): Code {
  return set(local, i32.add(local, typeof by === 'number' ? i32.const(by) : by));
}

export function when(condition: Code, then: Code[], otherwise: Code[] = []): Code {
  return [...condition, IF, NO_RESULT, ...then.flat(), ELSE, ...otherwise.flat(), END];
}

export function whileLoop(condition: Code, ...body: Code[]): Code {
  return [LOOP, NO_RESULT, ...when(condition, [...body, [BRANCH, 1]]), END];
}

export function doWhile(body: Code[], condition: Code): Code {
  return [LOOP, NO_RESULT, ...body.flat(), ...when(condition, [[BRANCH, 1]]), END];
}

/** Endless supplies of variables to destructure. Each is the code that reads it. Parameters must be taken first. */
export type Variables = Record<'parameters' | keyof typeof TYPES, Iterable<Code>>;

/** The statements of a function from 32-bit integers to one. Its locals start at zero. */
export type Definition = (variables: Variables) => Code[];

function assemble(define: Definition, memoryBytes: number): Uint8Array<ArrayBuffer> {
  const parameters: Code[] = [];
  const locals: Code[] = [];
  const supply = (declarations: Code[], declaration: Code): Iterable<Code> => ({
    *[Symbol.iterator]() {
      for (;;) {
        declarations.push(declaration);
        yield [LOCAL_GET, parameters.length + locals.length - 1];
      }
    },
  });
  const body = define({
    parameters: supply(parameters, [TYPES.i32]),
    i32: supply(locals, [1, TYPES.i32]),
    i64: supply(locals, [1, TYPES.i64]),
    v128: supply(locals, [1, TYPES.v128]),
  });
  const [SIGNATURES, FUNCTIONS, MEMORIES, EXPORTS, BODIES] = [1, 3, 5, 7, 10];
  return Uint8Array.from([
    ...[0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    ...section(SIGNATURES, [0x60, ...list(...parameters), ...list([TYPES.i32])]),
    ...section(FUNCTIONS, [0]),
    ...section(MEMORIES, [0, ...number(Math.ceil(memoryBytes / PAGE_BYTES))]),
    ...section(EXPORTS, [...name('run'), 0, 0], [...name('memory'), 2, 0]),
    ...section(BODIES, sized([...list(...locals), ...body.flat(), END])),
  ]);
}

/** A function and its memory. There is one for each thread, so nothing may be kept in it across a pause. */
export interface Kernel {
  run(...args: number[]): number;
  readonly bytes: Uint8Array;
  readonly words: Int32Array;
}

/**
 * Gives the kernel, compiled on first use, or null where the host lacks or forbids WebAssembly SIMD. Its memory never
 * grows: that would detach a buffer, after which V8 checks for detachment at every access to any typed array.
 */
export function lazyKernel(define: Definition, memoryBytes: number): () => Kernel | null {
  let kernel: Kernel | null | undefined;
  return () => {
    if (kernel !== undefined) return kernel;
    try {
      const { exports } = new WebAssembly.Instance(new WebAssembly.Module(assemble(define, memoryBytes)));
      const { buffer } = exports.memory as WebAssembly.Memory;
      kernel = { run: exports.run as Kernel['run'], bytes: new Uint8Array(buffer), words: new Int32Array(buffer) };
    } catch {
      kernel = null;
    }
    return kernel;
  };
}
