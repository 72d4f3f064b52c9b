// Starts the command or a worker thread. Compiling their bundle takes longer than most queries, so
// V8's compiled form of it is kept beside it.
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';

/** The build fills it in. It holds a hash of the bundle, so a cache is never used with other code. */
declare const BUNDLE_PATH: string;
declare const ENTRY: 'command' | 'worker';

const require = createRequire(import.meta.url);
// An import would also load everything that the module loads on demand, such as streams.
const { readFileSync, renameSync, rmSync, writeFileSync }: typeof import('node:fs') = require('node:fs');

const bundlePath = fileURLToPath(new URL(BUNDLE_PATH, import.meta.url));
const cachePath = `${bundlePath}.${process.version}-${process.arch}.cache`;

function readCache(): Buffer | undefined {
  try {
    return readFileSync(cachePath);
  } catch {
    return undefined;
  }
}

/** At exit, when it includes the functions that the run has called. Where it cannot be written, starting is only slower. */
function saveCache(script: Script): void {
  const temporary = `${cachePath}.${process.pid}`;
  try {
    writeFileSync(temporary, '');
  } catch {
    return;
  }
  try {
    writeFileSync(temporary, script.createCachedData(), { flush: true });
    renameSync(temporary, cachePath);
  } catch {
    rmSync(temporary, { force: true });
  }
}

const cachedData = readCache();
const script = new Script(readFileSync(bundlePath).toString(), { filename: bundlePath, cachedData });
if (!cachedData && ENTRY === 'command') process.once('exit', () => saveCache(script));
script.runInThisContext()(require, import.meta.url, ENTRY);
