export * from './case-kernel.js';
export * from './kernels.js';
export * from './like-kernel.js';
export * from './search-kernels.js';
