// Bundles the built package as a web page would, and fails if importing it costs more than the limit.
import { basename } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';

const LIMIT = 500_000;

const { outputFiles, metafile } = await build({
  stdin: { contents: "export * from 'skep';", resolveDir: process.cwd() },
  bundle: true,
  minify: true,
  splitting: true,
  format: 'esm',
  outdir: 'page',
  write: false,
  metafile: true,
});

const gzipped = new Map(outputFiles.map(({ path, contents }) => [`page/${basename(path)}`, gzipSync(contents).length]));

/** A file and all that it imports at once. */
function loadedWith(path, found = new Set()) {
  if (found.has(path)) return found;
  found.add(path);
  for (const next of metafile.outputs[path].imports) if (next.kind === 'import-statement') loadedWith(next.path, found);
  return found;
}

const sizeOf = (paths) => [...paths].reduce((sum, path) => sum + gzipped.get(path), 0);
const kilobytes = (bytes) => `${(bytes / 1000).toFixed(1)} KB`;

const atImport = loadedWith('page/stdin.js');
console.log(`At import: ${kilobytes(sizeOf(atImport))} gzipped, of ${kilobytes(LIMIT)} allowed`);
for (const [path, { entryPoint }] of Object.entries(metafile.outputs)) {
  if (!entryPoint || atImport.has(path)) continue;
  const added = [...loadedWith(path)].filter((file) => !atImport.has(file));
  console.log(`On first use: ${kilobytes(sizeOf(added))} for ${basename(entryPoint)}`);
}
process.exitCode = sizeOf(atImport) <= LIMIT ? 0 : 1;
