import type { FileFormat } from '../../../core/catalog/file-format.js';

export const COMPRESSED_NAME = /\.(gz|gzip|zst|zstd)$/i;

/** The format that a file's ending names, before any `.gz` or `.zst`. */
export function formatOfPath(path: string, formats: readonly FileFormat[]): string | undefined {
  const ending = /\.(\w+)$/.exec(path.replace(COMPRESSED_NAME, ''))?.[1].toLowerCase() ?? '';
  return formats.findLast(({ endings }) => endings.includes(ending))?.name;
}

/** Whether a name in FROM that is no table should be tried as a file. */
export function looksLikePath(name: string, formats: readonly FileFormat[]): boolean {
  return (
    formatOfPath(name, formats) !== undefined ||
    COMPRESSED_NAME.test(name) ||
    /[\\/*]|\.(txt|dat|log)$|^stdin$/i.test(name)
  );
}

/** A file's name without folders and endings, by which a query may refer to it. */
export function aliasOfPath(path: string): string {
  return path.replace(/^.*[\\/]/, '').replace(/\..*$/, '');
}

export function formatNamed(name: string, formats: readonly FileFormat[]): FileFormat | undefined {
  return formats.findLast((format) => format.name === name.toLowerCase());
}

/** The names of the formats that can be read, or written. */
export function formatNames(formats: readonly FileFormat[], ability: 'read' | 'write'): string[] {
  return formats.filter((format) => format[ability]).map(({ name }) => name);
}
