import { type Work, waitFor } from '../../../core/common/work.js';
import { compileWasm } from '../../kernels/compile.js';
import { instantiateInJavaScript } from './generated/wasm2js.js';

let base64: string | undefined;
/** Null where the host lacks or forbids WebAssembly. */
let compiled: WebAssembly.Module | null | undefined;

/** Supplies the WebAssembly binary, so that no query has to wait for it. It is compiled on first use. */
export function provideZstdWasm(binary: string): void {
  base64 = binary;
}

/** A page loads the binary on first use. If that fails, the decoder in JavaScript gives the same bytes. */
export function* loadZstdWasm(): Work {
  base64 ??= (yield* waitFor(import('./generated/wasm.js').catch(() => undefined)))?.WASM_BASE64;
}

/** The decoder in WebAssembly, if it is loaded and the host allows it. */
export function zstdWasm(): WebAssembly.Module | undefined {
  if (compiled === undefined && base64 !== undefined) compiled = compileWasm(base64);
  return compiled ?? undefined;
}

/** The exports of a new instance: of `wasm`, or else of the same binary compiled to JavaScript. */
export function instantiateZstd(wasm: WebAssembly.Module | undefined): unknown {
  return wasm ? new WebAssembly.Instance(wasm).exports : instantiateInJavaScript();
}
