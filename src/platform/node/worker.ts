import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { help } from '../../core/exec/parallel/helper.js';
import type { Job } from '../../core/exec/parallel/protocol.js';
import type { ErrandFormat } from '../../extensions/formats/io/errands.js';
import { attempt, type Errand } from '../../extensions/formats/io/errands.js';
import { setUtf8Check } from '../../extensions/formats/text/utf8-check.js';
import { nodeUtf8Check } from './utf8-check.js';
import { WORKER_EXTENSIONS } from './worker-functions.js';

setUtf8Check(nodeUtf8Check);

const ERRANDS: Record<ErrandFormat, () => Promise<{ errand: Errand<never, unknown> }>> = {
  csv: () => import('../../extensions/formats/csv/errand.js'),
  parquet: () => import('../../extensions/formats/parquet/reader.js'),
};

async function runErrand(format: ErrandFormat, input: never): Promise<unknown> {
  const work = attempt((await ERRANDS[format]()).errand, input);
  for (let step = work.next(); ; step = work.next()) {
    if (step.done) return step.value;
    if (step.value) await step.value;
  }
}

function serveErrands(port: MessagePort): void {
  let previous = Promise.resolve();
  port.on('message', ({ format, input }: { format: ErrandFormat; input: never }) => {
    previous = previous.then(async () => port.postMessage({ output: await runErrand(format, input) }));
  });
}

parentPort?.on('message', ({ job, port }: { job: Job | undefined; port: MessagePort }) => {
  if (!job) {
    serveErrands(port);
    return;
  }
  help(job, WORKER_EXTENSIONS.functions, (reply) => port.postMessage(reply));
  port.close();
});

Atomics.store(workerData as Int32Array, 0, 1);
