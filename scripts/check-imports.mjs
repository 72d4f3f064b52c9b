// Checks that imports, those of types too, point down the list of layers and form no cycle, and that only the
// Node-specific parts use Node's built-ins.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

const CORE =
  'session analyzer optimizer exec physical parser catalog plan functions vector kernels memory types common';
const EXTENSIONS = 'index spark hive formats information-schema functions kernels';
const LAYERS = [
  ...'cli lab spark node index core.ts extensions.ts web-worker inspect platform'.split(' '),
  ...EXTENSIONS.split(' ').map((name) => `extensions/${name}`),
  ...CORE.split(' ').map((name) => `core/${name}`),
];
const NODE_ONLY = /^(cli\/|platform\/node\/|extensions\/spark\/(?!sql\/)|(node|spark)\.ts$)/;
const IMPORT = /(?:\b(?:import|export)\b[^;'"]*?\bfrom |\bimport\(|^import )'([^']+)'/gm;

const files = readdirSync('src', { recursive: true })
  .map((path) => path.replaceAll('\\', '/'))
  .filter((path) => path.endsWith('.ts') && !path.includes('generated/'));
const rankOf = (file) =>
  LAYERS.findIndex((layer) => file.startsWith(`${layer}/`) || [layer, `${layer}.ts`].includes(file));
const problems = [];
const imports = new Map(files.map((file) => [file, []]));

for (const file of files) {
  if (rankOf(file) < 0) problems.push(`${file} is in no layer`);
  for (const [, specifier] of readFileSync(`src/${file}`, 'utf8').matchAll(IMPORT)) {
    if (specifier.startsWith('node:') && !NODE_ONLY.test(file)) problems.push(`${file} imports ${specifier}`);
    if (!specifier.startsWith('.')) continue;
    const target = posix.join(posix.dirname(file), specifier).replace(/\.js$/, '.ts');
    if (rankOf(target) < rankOf(file)) problems.push(`${file} imports ${target}, which is above it`);
    imports.get(file).push(target);
  }
}

const finished = new Set();
function findCycles(file, path) {
  if (path.includes(file)) problems.push(`cycle: ${[...path.slice(path.indexOf(file)), file].join(' -> ')}`);
  if (path.includes(file) || finished.has(file)) return;
  for (const target of imports.get(file) ?? []) findCycles(target, [...path, file]);
  finished.add(file);
}
for (const file of files) findCycles(file, []);

console.log(problems.length === 0 ? `Imports point down in all ${files.length} files.` : problems.join('\n'));
process.exitCode = problems.length === 0 ? 0 : 1;
