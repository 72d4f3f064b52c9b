// The command and the worker thread are one bundle, so that one code cache serves both. Each runs only its own modules.

/** The launcher's argument. */
declare const entry: 'command' | 'worker';

void (entry === 'worker' ? import('../platform/node/worker.js') : import('./main.js'));
