// Embeds the reference Zstandard decoder in a module, so that it starts synchronously and a page fetches no extra file.
// A second module holds the same binary compiled to JavaScript, for hosts that forbid WebAssembly.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { transformSync } from 'esbuild';

const FOLDER = 'src/extensions/formats/compression/generated';
const BINARY = import.meta.resolve('@tootallnate/zstd-wasm/zstd.wasm');
const WASM2JS = import.meta.resolve('binaryen/bin/wasm2js');
const LICENSE = `/*! ${readFileSync(new URL('../c/ZSTD-LICENSE', BINARY), 'utf8')}*/`;

// -O2 inlines so much that V8 leaves the hot functions unoptimized, at a third of the speed.
const command = [fileURLToPath(WASM2JS), fileURLToPath(BINARY), '-O1', '--emscripten'];
const javaScript = execFileSync(process.execPath, command, { encoding: 'utf8', maxBuffer: 2 ** 26 });

mkdirSync(FOLDER, { recursive: true });
writeFileSync(
  `${FOLDER}/wasm.ts`,
  `${LICENSE}
export const WASM_BASE64: string = '${readFileSync(new URL(BINARY), 'base64')}';
`,
);
writeFileSync(
  `${FOLDER}/wasm2js.ts`,
  `// @ts-nocheck
${LICENSE}
${transformSync(javaScript, { minify: true }).code}
export const instantiateInJavaScript = (): unknown => instantiate({});
`,
);
