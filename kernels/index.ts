// Fixed loops over bytes, in AssemblyScript. scripts/generate-kernels.mjs compiles them to WebAssembly with SIMD, and
// without it to JavaScript. That has no unaligned access, so a load or store of unknown alignment must declare it as 1.
// These serve files. select.ts, search.ts and json.ts are each compiled apart, as a page that reads no file needs them.

export { locateCells, numberRows, searchRows } from './csv-rows';
export { readDates, readTimes, readTimestamps } from './dates';
export { expandHybrid } from './hybrid';
export { readNumbers } from './numbers';
export { expandSnappy } from './snappy';
