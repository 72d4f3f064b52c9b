import type { Courier, ScanRequest } from '../../../core/catalog/table-provider.js';
import { isPause, type Stream, type Work, waitFor } from '../../../core/common/work.js';

export type ErrandFormat = 'csv' | 'parquet';

/** One to work on and one to come, so that a helper never waits for the calling thread. */
const ERRANDS_PER_HELPER = 2;

/**
 * Decodes one piece of a file from plain data. It gives undefined for anything out of the ordinary, be it an error, a
 * warning or a wrong guess. The reader then reads that piece itself, so that all messages come from one place, in order.
 */
export type Errand<Input, Output> = (input: Input) => Work<Output | undefined>;

interface Slot<Input, Output> {
  readonly input: Input;
  courier?: Courier;
  output?: Output;
}

/** An errand's output, or undefined if it throws. */
export function* attempt<Input, Output>(errand: Errand<Input, Output>, input: Input): Work<Output | undefined> {
  try {
    return yield* errand(input);
  } catch {
    return undefined;
  }
}

/** Runs errands ahead on helper threads, and on this one whenever it would otherwise wait, and gives them in order. */
export function* runErrands<Input, Output>(
  format: ErrandFormat,
  errand: Errand<Input, Output>,
  inputs: Stream<Input>,
  { hireHelpers }: ScanRequest,
): Stream<{ input: Input; output: Output | undefined }> {
  const queue: Slot<Input, Output>[] = [];
  let couriers: Courier[] = [];

  function* enqueue(courier?: Courier): Work<boolean> {
    let step = inputs.next();
    for (; !step.done && isPause(step.value); step = inputs.next()) yield step.value;
    if (step.done) return false;
    const input = step.value as Input;
    courier?.send(format, input);
    queue.push(courier ? { input, courier } : { input, output: yield* attempt(errand, input) });
    return true;
  }

  /** Takes in what a helper has done, and gives it more. */
  function* attend(courier: Courier): Work {
    const pending = queue.filter((slot) => slot.courier === courier);
    while (pending.length > 0) {
      const reply = courier.receive();
      if (!reply) break;
      Object.assign(pending.shift() as Slot<Input, Output>, { courier: undefined, output: reply.output });
    }
    for (let count = pending.length; count < ERRANDS_PER_HELPER && hasRoom(); count++)
      if (!(yield* enqueue(courier))) return;
  }

  const hasRoom = (): boolean => queue.length < 2 * ERRANDS_PER_HELPER * couriers.length + 1;
  try {
    for (;;) {
      if (couriers.length === 0) couriers = hireHelpers?.() ?? [];
      for (const courier of couriers) yield* attend(courier);
      const [head] = queue;
      if (head && !head.courier) {
        queue.shift();
        yield { input: head.input, output: head.output };
      } else if (!hasRoom() || !(yield* enqueue())) {
        if (!head?.courier) return;
        yield* waitFor(head.courier.activity());
      }
    }
  } finally {
    for (const courier of couriers) courier.release();
  }
}
