import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Loading the engine once for each worker keeps the suite quick. The files that a worker runs therefore share the
  // thread pool, the buffer pool and any mock that is not restored.
  test: { include: ['test/*.test.ts', 'examples/**/*.test.*'], isolate: false, maxWorkers: 2, testTimeout: 60_000 },
});
