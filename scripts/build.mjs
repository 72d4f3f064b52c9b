// Builds dist/: the library as a few ES modules with its dependencies outside them, its types, the command and the worker.
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, isAbsolute, join, resolve } from 'node:path';
import { build, transformSync } from 'esbuild';
import { build as rolldown } from 'rolldown';
import { writeCommonJs } from './commonjs.mjs';

const COMMAND = 'dist/skep.js';
const FOR_NODE = { bundle: true, platform: 'node', target: 'node20', logLevel: 'warning' };

/** The command's first run leaves V8's code cache, which holds what that run used. This one uses what most queries do. */
const WARM_UP = {
  input: 'id,name,price,day\n1,"a, b",2.5,2024-01-31\n2,c,,2024-02-01\n',
  files: ['t.parquet', 't.arrow', 't.jsonl'],
  sql: (table) => `SELECT * FROM ${table} LIMIT 5;
    WITH t AS (SELECT * FROM ${table} WHERE id IN (1, 2) AND (name LIKE 'a%' OR price * 2 > 1.5))
    SELECT t.name, count(*) AS n, sum(t.id), round(avg(t.price), 2), max(t.day)
    FROM t JOIN ${table} u ON t.id = u.id WHERE u.name <> 'x' GROUP BY t.name ORDER BY n DESC, 1;`,
};

function warmUp() {
  const { input, files, sql } = WARM_UP;
  const cwd = mkdtempSync(join(tmpdir(), 'skep-build-'));
  const script = [sql('stdin'), ...files.map((file) => `COPY (FROM stdin) TO '${file}'; ${sql(`'${file}'`)}`)];
  execFileSync(process.execPath, [resolve(COMMAND), script.join('')], { input, cwd });
  rmSync(cwd, { recursive: true });
}

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const compiledAt = changedAt('src/extensions/kernels/generated/kernels.ts');
if (readdirSync('kernels').some((name) => changedAt(`kernels/${name}`) > compiledAt))
  await import('./generate-kernels.mjs');

/** For stack traces, and for what `console.log` calls an object. */
const keepNames = { function: true, class: true };

/** Rolldown folds constants and statements that a user's esbuild would not. */
const COMPRESS = { compress: { keepNames }, mangle: false, codegen: { removeWhitespace: false } };

/** Rolldown would leave one line, and Node prints the whole line of an uncaught error. */
const removeWhitespace = {
  name: 'remove whitespace',
  generateBundle(_options, chunks) {
    for (const chunk of Object.values(chunks))
      chunk.code = transformSync(chunk.code, { minifyWhitespace: true, lineLimit: 120 }).code;
  },
};

/** No bundler stands between Node and its build, and V8 scans every byte at import. */
const MINIFIED = { minify: { ...COMPRESS, mangle: { keepNames } }, plugins: [removeWhitespace] };

/** Gives the names that each entry exports. Rolldown, unlike esbuild, can be told what goes into one chunk. */
async function bundle(entries, folder, { inner = {}, treeshake, codeSplitting, minify = COMPRESS, plugins }) {
  const { output } = await rolldown({
    input: { ...Object.fromEntries(entries.map((name) => [name, `./src/${name}.ts`])), ...inner },
    external: (id) => !id.startsWith('.') && !isAbsolute(id),
    platform: 'neutral',
    treeshake,
    plugins,
    // Node imports at once what a page fetches on first use.
    checks: { ineffectiveDynamicImport: false },
    transform: { target: 'es2022' },
    output: {
      dir: 'dist',
      chunkFileNames: `${folder}/[name]-[hash].js`,
      comments: { jsdoc: false },
      // Every import decodes the source, and ASCII far faster than other UTF-8.
      charset: 'ascii',
      minify,
      codeSplitting,
    },
  });
  return entries.map((name) => [name, output.find(({ fileName }) => fileName === `${name}.js`).exports]);
}

/** Each extension is an entry too, and so gets a chunk of its own, which a user's bundler can leave out whole. */
function extensionEntries() {
  const indexes = readdirSync('src/extensions', { recursive: true }).map((path) => path.replaceAll('\\', '/'));
  const folders = indexes.flatMap((path) => /^(functions\/\w+|formats\/arrow|hive)\/index\.ts$/.exec(path)?.[1] ?? []);
  return Object.fromEntries(
    folders.map((folder) => [`parts/${basename(folder)}`, `./src/extensions/${folder}/index.ts`]),
  );
}

/** What is loaded at once compresses better, and links sooner, as one file. */
const ONE_EAGER_CHUNK = {
  groups: [{ name: 'engine', tags: ['$initial'], test: (id) => !/src[\\/](lab|(extensions[\\/])?spark)\b/.test(id) }],
};

/** Node loads quickest from one chunk, a page fetches parts on first use, and `skep/core` needs many. So they are built apart. */
async function buildLibrary() {
  const treeshake = { moduleSideEffects: false };
  const entries = await Promise.all([
    bundle(['index', 'lab/index'], 'chunks', { codeSplitting: ONE_EAGER_CHUNK }),
    bundle(['node', 'spark', 'lab/node'], 'node', { codeSplitting: ONE_EAGER_CHUNK, ...MINIFIED }),
    bundle(['core', 'extensions'], 'parts', { inner: extensionEntries(), treeshake }),
    bundle(['web-worker/client'], 'web-worker', { treeshake }),
  ]);
  // Types are checked by `npm run typecheck`; a user's install only needs the declarations.
  execFileSync('tsc', ['--noCheck', '--emitDeclarationOnly'], {
    stdio: 'inherit',
    shell: process.platform === 'win32',
  });
  writeFileSync('dist/worker.d.ts', 'export {};\n');
  writeCommonJs(entries.flat());
  const entryPoints = ['src/extensions/formats/compression/generated/wasm2js.ts'];
  await build({ ...FOR_NODE, entryPoints, outfile: 'dist/zstd-js.cjs', minify: true });
}

/** Few runs need these, and every start would pay for reading them. So each is a script of its own beside the bundle. */
const ON_FIRST_USE = {
  zstd: '@hpcc-js/wasm-zstd',
  unzip: '@zip.js/zip.js/lib/zip-core.js',
  zip: 'fflate',
  xml: 'htmlparser2',
};

const leaveOutUntilUsed = {
  name: 'on first use',
  setup({ onResolve }) {
    for (const [file, name] of Object.entries(ON_FIRST_USE))
      onResolve({ filter: new RegExp(`^${name}$`) }, () => ({ path: `./command/${file}.cjs`, external: true }));
  },
};

/** The command and the worker are one function with the dependencies inside, so that src/cli/launcher.ts can cache all its code. */
async function buildCommand() {
  const { version, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  const { metafile } = await build({
    ...FOR_NODE,
    entryPoints: ['src/cli/bundle.ts'],
    outdir: 'dist/command',
    entryNames: '[name]-[hash]',
    format: 'cjs',
    banner: { js: "(function (require, commandUrl, entry) { 'use strict';" },
    footer: { js: '})' },
    define: { SKEP_VERSION: JSON.stringify(version), 'import.meta.url': 'commandUrl' },
    supported: { 'dynamic-import': false },
    external: Object.keys(peerDependencies),
    minify: true,
    metafile: true,
    plugins: [leaveOutUntilUsed],
  });
  await build({
    ...FOR_NODE,
    entryPoints: ON_FIRST_USE,
    outdir: 'dist/command',
    outExtension: { '.js': '.cjs' },
    minify: true,
  });
  const BUNDLE_PATH = JSON.stringify(`command/${basename(Object.keys(metafile.outputs)[0])}`);
  for (const [entry, outfile, js] of [
    ['command', COMMAND, '#!/usr/bin/env node'],
    ['worker', 'dist/worker.js', ''],
  ]) {
    const define = { BUNDLE_PATH, ENTRY: JSON.stringify(entry) };
    await build({ ...FOR_NODE, entryPoints: ['src/cli/launcher.ts'], outfile, format: 'esm', banner: { js }, define });
  }
  chmodSync(COMMAND, 0o755);
  warmUp();
}

rmSync('dist', { recursive: true, force: true });
await buildLibrary();
await buildCommand();
