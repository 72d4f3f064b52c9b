import { SkepError } from '../../../core/common/errors.js';
import { type Work, waitFor } from '../../../core/common/work.js';
import { compileWasm } from '../../../core/kernels/compile.js';

/** Gives the exports of a new instance of the reference decoder. */
type Instantiate = () => unknown;

let instantiate: Instantiate | undefined;

/** Undefined where the host lacks or forbids WebAssembly. */
function inWebAssembly(base64: string): Instantiate | undefined {
  const compiled = compileWasm(base64);
  return compiled ? () => new WebAssembly.Instance(compiled).exports : undefined;
}

/** Supplies the decoder in both its forms, so that no query has to wait for it. It is compiled on first use. */
export function provideZstd(base64: string, inJavaScript: Instantiate): void {
  instantiate = () => {
    instantiate = inWebAssembly(base64) ?? inJavaScript;
    return instantiate();
  };
}

async function fetchZstd(): Promise<Instantiate> {
  try {
    const { WASM_BASE64 } = await import('./generated/wasm.js');
    return inWebAssembly(WASM_BASE64) ?? (await import('./generated/wasm2js.js')).instantiateInJavaScript;
  } catch (cause) {
    throw new SkepError('FILE', `The Zstandard decoder could not be loaded: ${cause}`, { cause });
  }
}

/** A page loads the decoder on first use. */
export function* loadZstdWasm(): Work {
  instantiate ??= yield* waitFor(fetchZstd());
}

/** The decoder must have been provided or loaded. */
export function instantiateZstd(): unknown {
  return (instantiate as Instantiate)();
}
