// Fixed loops over bytes, in AssemblyScript. scripts/generate-kernels.mjs compiles them to WebAssembly with SIMD, and
// without it to JavaScript. That has no unaligned access, so a load or store of unknown alignment must declare it as 1.
// These serve files. json.ts is compiled apart, as the JSON functions need it in a page that reads no file. So are
// select.ts and search.ts, and only to WebAssembly: the engine has loops that do their work more slowly.

export { locateCells, numberRows, searchRows } from './csv-rows';
export { readDates, readTimes, readTimestamps } from './dates';
export { expandHybrid } from './hybrid';
export { readNumbers } from './numbers';
export { expandSnappy } from './snappy';
