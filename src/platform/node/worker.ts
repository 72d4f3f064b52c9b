import { type MessagePort, parentPort, threadId, workerData } from 'node:worker_threads';
import { help } from '../../core/exec/parallel/helper.js';
import type { Job } from '../../core/exec/parallel/protocol.js';
import { numberDictionariesFor } from '../../core/vector/vector.js';
import { setUtf8Check } from '../../extensions/formats/text/utf8-check.js';
import { nodeUtf8Check } from './utf8-check.js';
import { WORKER_EXTENSIONS } from './worker-functions.js';

setUtf8Check(nodeUtf8Check);

parentPort?.on('message', ({ job, port }: { job: Job; port: MessagePort }) => {
  help(job, WORKER_EXTENSIONS.functions, (reply) => port.postMessage(reply));
  port.close();
});

numberDictionariesFor(threadId);
Atomics.store(workerData as Int32Array, 0, 1);
