// Compiles kernels/ to WebAssembly with SIMD, embedded in a module so that it starts synchronously. Where the
// engine has no other way, the same source without SIMD is compiled on to JavaScript, for hosts that lack or forbid either.
import { execFile } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import asc from 'assemblyscript/asc';
import { transformSync } from 'esbuild';

const CORE = 'src/core/kernels/generated';
const EXTENSIONS = 'src/extensions/kernels/generated';
const WASM2JS = fileURLToPath(import.meta.resolve('binaryen/bin/wasm2js'));
const OPTIONS = '-O3 --runtime stub --noAssert --importMemory --noExportMemory --outFile kernels.wasm'.split(' ');

async function compile(source, ...features) {
  let binary;
  const writeFile = (_name, contents) => {
    binary = Buffer.from(contents);
  };
  const { error } = await asc.main([source, ...OPTIONS, ...features], {
    writeFile,
    stderr: process.stderr,
  });
  if (error) throw error;
  return binary;
}

async function inWebAssembly(source) {
  const binary = await compile(source, '--enable', 'simd');
  return `export const WASM_BASE64: string = '${binary.toString('base64')}';\n`;
}

async function inBothForms(source) {
  const scalar = `${EXTENSIONS}/scalar.wasm`;
  writeFileSync(scalar, await compile(source, '--disable', 'bulk-memory,nontrapping-f2i,sign-extension'));
  const [{ stdout: javaScript }, webAssembly] = await Promise.all([
    promisify(execFile)(process.execPath, [WASM2JS, scalar, '-O1', '--emscripten']),
    inWebAssembly(source),
  ]);
  rmSync(scalar);
  return `// @ts-nocheck
${webAssembly}${transformSync(javaScript, { minify: true }).code}
export const instantiateInJavaScript = (imports: object): unknown => instantiate(imports);
`;
}

for (const folder of [CORE, EXTENSIONS]) mkdirSync(folder, { recursive: true });
writeFileSync(`${CORE}/select.ts`, await inWebAssembly('kernels/select.ts'));
writeFileSync(`${EXTENSIONS}/search.ts`, await inWebAssembly('kernels/search.ts'));
writeFileSync(`${EXTENSIONS}/json.ts`, await inBothForms('kernels/json.ts'));
writeFileSync(`${EXTENSIONS}/kernels.ts`, await inBothForms('kernels/index.ts'));
