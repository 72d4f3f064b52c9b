// Compiles the library module by module, and bundles the command into one file so that it starts quickly.
import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';
import { COMMON_SQL } from './common-sql.mjs';

const COMMAND = 'dist/skep.js';
const BUNDLE_FOLDER = 'dist/command';
const FOR_NODE = { bundle: true, platform: 'node', target: 'node20', logLevel: 'warning' };

/**
 * The first run leaves the code cache, which holds what that run used. This one uses what most queries do, and with
 * VALUES, which is not in COMMON_SQL, the code that extends the parser's automata.
 */
const WARM_UP = {
  input: 'id,name,price,day\n1,"a, b",2.5,2024-01-31\n2,c,,2024-02-01\n',
  sql: `SELECT * FROM stdin LIMIT 5; VALUES (1);
    WITH t AS (SELECT * FROM stdin WHERE id IN (1, 2) AND (name LIKE 'a%' OR price * 2 > 1.5))
    SELECT t.name, count(*) AS n, sum(t.id), round(avg(t.price), 2), max(t.day)
    FROM t JOIN stdin u ON t.id = u.id WHERE u.name <> 'x' GROUP BY t.name ORDER BY n DESC, 1`,
};

/** As it loads, ANTLR's runtime builds a large lexer for XPath, which Skep never uses. */
const withoutXPath = {
  name: 'without-xpath',
  setup(bundler) {
    bundler.onLoad({ filter: /antlr4ng.dist.index\.mjs$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace('_XPathLexer._ATN.decisionToState', '[]'),
    }));
  },
};

/** The bundle is one function, which src/cli/launcher.ts compiles and calls. */
async function bundleCommand() {
  const { version, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  const { learnPredictions } = await import('../dist/cli/predictions.js');
  const { metafile } = await build({
    ...FOR_NODE,
    entryPoints: ['src/cli/main.ts'],
    outdir: BUNDLE_FOLDER,
    entryNames: '[name]-[hash]',
    format: 'cjs',
    banner: { js: "(function (require, commandUrl) { 'use strict';" },
    footer: { js: '})' },
    define: {
      SKEP_VERSION: JSON.stringify(version),
      SKEP_PREDICTIONS: JSON.stringify(learnPredictions(COMMON_SQL)),
      'import.meta.url': 'commandUrl',
    },
    supported: { 'dynamic-import': false },
    external: Object.keys(peerDependencies),
    plugins: [withoutXPath],
    minify: true,
    metafile: true,
  });
  return basename(Object.keys(metafile.outputs)[0]);
}

// Types are checked by `npm run typecheck`; a user's install only needs the output.
execFileSync('tsc', ['--noCheck'], { stdio: 'inherit', shell: process.platform === 'win32' });

const bundle = await bundleCommand();
await build({
  ...FOR_NODE,
  entryPoints: ['src/cli/launcher.ts'],
  outfile: COMMAND,
  format: 'esm',
  define: { BUNDLE_PATH: JSON.stringify(`command/${bundle}`) },
});
chmodSync(COMMAND, 0o755);
for (const name of readdirSync(BUNDLE_FOLDER)) {
  if (!name.startsWith(bundle)) rmSync(`${BUNDLE_FOLDER}/${name}`, { force: true });
}
execFileSync(process.execPath, [COMMAND, WARM_UP.sql], { input: WARM_UP.input });
