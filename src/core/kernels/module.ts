import { compileWasm } from './compile.js';

/** An instance of the kernels, and the named regions of its memory. */
export interface Instance<Exports, Region extends string> {
  readonly run: Exports;
  readonly buffer: ArrayBuffer;
  readonly bytes: Uint8Array;
  readonly words: Int32Array;
  readonly addresses: Readonly<Record<Region, number>>;
}

const PAGE_BYTES = 65_536;
/** Kernels read and write whole vectors, so this much is left free around each region. */
const MARGIN = 64;

/** Gives the copy's address, which is up to 7 bytes on: V8 copies shared memory by words only if both ends align alike. */
export function copyIn(source: ArrayBufferView, { bytes }: { readonly bytes: Uint8Array }, region: number): number {
  const address = region + (source.byteOffset % 8);
  bytes.set(new Uint8Array(source.buffer, source.byteOffset, source.byteLength), address);
  return address;
}

/** One binary of kernels. Without a form in JavaScript, an instance's `run` is undefined where WebAssembly is not to be had. */
export class KernelModule<Exports> {
  /** Null where the host lacks or forbids WebAssembly, or its SIMD. */
  private compiled: WebAssembly.Module | null | undefined;

  constructor(
    private readonly base64: string,
    private readonly inJavaScript: (imports: object) => unknown = () => undefined,
  ) {}

  private instantiate(pages: number): { run: Exports; buffer: ArrayBuffer } {
    if (this.compiled === undefined) this.compiled = compileWasm(this.base64);
    const { compiled } = this;
    try {
      if (compiled) {
        const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
        const { exports } = new WebAssembly.Instance(compiled, { env: { memory } });
        return { run: exports as unknown as Exports, buffer: memory.buffer };
      }
    } catch (error) {
      // Each WebAssembly memory reserves gigabytes of addresses, which `ulimit -v` may refuse.
      if (!(error instanceof RangeError)) throw error;
    }
    const buffer = new ArrayBuffer(pages * PAGE_BYTES);
    return { run: this.inJavaScript({ env: { memory: { buffer } } }) as Exports, buffer };
  }

  /**
   * A new instance with regions of the given sizes, of which the system provides only the parts that are used. Its memory
   * never grows: that would detach a buffer, after which V8 checks for detachment at every access to any typed array.
   */
  readonly newKernels = <Region extends string>(sizes: Readonly<Record<Region, number>>): Instance<Exports, Region> => {
    const regions = Object.entries<number>(sizes).map(([name, size]) => ({
      name,
      room: (Math.ceil(size / MARGIN) + 1) * MARGIN,
    }));
    // The first page is for the kernels' constants.
    let end = PAGE_BYTES;
    const addresses = {} as Record<Region, number>;
    for (const { name, room } of regions) {
      addresses[name as Region] = end;
      end += room;
    }
    const { run, buffer } = this.instantiate(Math.ceil(end / PAGE_BYTES));
    return { run, buffer, bytes: new Uint8Array(buffer), words: new Int32Array(buffer), addresses };
  };

  /** The thread's one instance for some purpose, made on first use. Other scans may use it during any pause. */
  readonly lazyKernels = <Region extends string>(
    sizes: Readonly<Record<Region, number>>,
  ): (() => Instance<Exports, Region>) => {
    let kernels: Instance<Exports, Region> | undefined;
    return () => {
      kernels ??= this.newKernels(sizes);
      return kernels;
    };
  };
}
