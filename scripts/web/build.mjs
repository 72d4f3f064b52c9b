// Builds dist/web, the library for browsers, from the compiled modules. It holds the parts of antlr4ng and re2js that
// Skep uses. Every other dependency stays an import, so a page shares its copy of apache-arrow.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { minifySync } from 'vite';
import { withoutExamples } from './examples.mjs';
import { constantInliner, packAutomaton } from './generated.mjs';
import { internalMembers } from './members.mjs';
import { prune } from './prune.mjs';
import { withHostUnicode } from './unicode.mjs';

const FOLDER = 'dist/web';
const ENTRIES = { index: 'dist/index.js', lab: 'dist/lab/index.js' };
const INCLUDED = ['antlr4ng', 're2js'];
const LICENCES = ['antlr4ng/LICENSE.txt', 're2js/LICENSE'];
const BANNER = '/*! Skep includes parts of antlr4ng and re2js. Their terms are in skep/dist/web/LICENCES.txt. */';
const GENERATED = ['SqlLexer', 'SqlParser'].map((name) => resolve(`dist/parser/generated/${name}.js`));

const read = (path) => readFileSync(path, 'utf8');

/** The files of a bundle. `load` gives the source of the module at a path. */
async function bundle(load, options) {
  const setup = (builder) => builder.onLoad({ filter: /\.m?js$/ }, ({ path }) => ({ contents: load(path) }));
  const { outputFiles } = await build({
    entryPoints: ENTRIES,
    outdir: FOLDER,
    bundle: true,
    splitting: true,
    format: 'esm',
    write: false,
    plugins: [{ name: 'rewrite', setup }],
    logLevel: 'warning',
    ...options,
  });
  return outputFiles;
}

/** Shortens statements further than esbuild does. Names and lines stay, for stack traces. */
function compressed(path, source) {
  const options = { module: true, compress: { target: 'es2022' }, mangle: false, codegen: { removeWhitespace: false } };
  const { code, errors } = minifySync(path, source, options);
  if (errors.length > 0) throw new Error(`${path}: ${errors[0].message}`);
  return code;
}

const dependencies = Object.keys(JSON.parse(read('package.json')).dependencies);
const inline = constantInliner(GENERATED.map(read));
const load = (path) => inline(withoutExamples(read(path)));
const [antlr, re2] = INCLUDED.map((name) => fileURLToPath(import.meta.resolve(name)));
const paths = [antlr, re2, ...GENERATED];
const sources = [read(antlr), withHostUnicode(read(re2)), ...GENERATED.map(load).map(packAutomaton)];

const rest = await bundle(load, { external: [...dependencies, ...GENERATED] });
const restSources = rest.map((file) => file.text);
const pruned = prune(sources, restSources);

const files = await bundle((path) => pruned[paths.indexOf(path)] ?? load(path), {
  external: dependencies.filter((name) => !INCLUDED.includes(name)),
  mangleProps: internalMembers([...restSources, ...pruned], Object.values(ENTRIES), INCLUDED),
});

rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER);
for (const { path, text } of files) {
  // No module of Skep has side effects, and a page's bundler would warn of an import that is only for those.
  const source = text.replace(/^import "\.\/chunk-\w+\.js";\n/gm, '');
  writeFileSync(path, `${BANNER}\n${compressed(path, source)}`);
}
const licences = LICENCES.map((path) => `${path}\n\n${read(`node_modules/${path}`)}`);
writeFileSync(`${FOLDER}/LICENCES.txt`, licences.join('\n'));
