// Compiles kernels/ to WebAssembly with SIMD, embedded in a module so that it starts synchronously. The same source
// without SIMD is compiled on to JavaScript, for hosts that lack or forbid either.
import { execFile } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import asc from 'assemblyscript/asc';
import { transformSync } from 'esbuild';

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

async function generate(layer, name, source = `kernels/${name}.ts`) {
  const folder = `src/${layer}/kernels/generated`;
  mkdirSync(folder, { recursive: true });
  const scalar = `${folder}/scalar.wasm`;
  writeFileSync(scalar, await compile(source, '--disable', 'bulk-memory,nontrapping-f2i,sign-extension'));
  const [{ stdout: javaScript }, binary] = await Promise.all([
    promisify(execFile)(process.execPath, [WASM2JS, scalar, '-O1', '--emscripten']),
    compile(source, '--enable', 'simd'),
  ]);
  rmSync(scalar);

  writeFileSync(
    `${folder}/${name}.ts`,
    `// @ts-nocheck
export const WASM_BASE64: string = '${binary.toString('base64')}';
${transformSync(javaScript, { minify: true }).code}
export const instantiateInJavaScript = (imports: object): unknown => instantiate(imports);
`,
  );
}

await generate('core', 'select');
await generate('extensions', 'search');
await generate('extensions', 'json');
await generate('extensions', 'kernels', 'kernels/index.ts');
