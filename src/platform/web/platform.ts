import { SkepError } from '../../core/common/errors.js';
import { waitFor } from '../../core/common/work.js';
import type { Platform } from '../../core/session/platform.js';
import { builtInExtensions } from '../../extensions/index.js';

/** A message is not held back as timers are: by 4 ms once they nest, and by a second in a hidden tab. */
function nextTurn(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

function loadFailed(cause: unknown): never {
  throw new SkepError('FILE', `The file readers could not be loaded: ${cause}`, { cause });
}

const extensions = builtInExtensions(function* () {
  return (yield* waitFor(import('../../extensions/formats/file-code.js').catch(loadFailed))).FILE_CODE;
});

/** A browser, or any other host without Node's modules. */
export const WEB: Platform = { extensions, nextTurn };
