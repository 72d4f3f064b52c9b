// The package's entry point compiles WebAssembly, so Brotli is imported by its own path, which has no types.
declare module 'hyparquet-compressors/src/brotli.js' {
  export { decompressBrotli } from 'hyparquet-compressors';
}
