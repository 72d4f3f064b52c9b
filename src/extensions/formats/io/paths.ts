// What a path alone tells. It is apart from the readers, which a web page loads only when it opens a file.

export const COMPRESSED_NAME = /\.(gz|gzip|zst|zstd)$/i;

const EXTENSIONS = new Map(
  Object.entries({
    csv: 'csv',
    tsv: 'tsv',
    tab: 'tsv',
    json: 'json',
    jsonl: 'jsonl',
    ndjson: 'jsonl',
    md: 'markdown',
    markdown: 'markdown',
    arrow: 'arrow',
    arrows: 'arrow',
    feather: 'arrow',
    ipc: 'arrow',
    parquet: 'parquet',
    pq: 'parquet',
  }),
);

/** The format that a file's extension names, before any `.gz` or `.zst`. */
export function formatOfPath(path: string): string | undefined {
  const extension = /\.(\w+)$/.exec(path.replace(COMPRESSED_NAME, ''));
  return extension ? EXTENSIONS.get(extension[1].toLowerCase()) : undefined;
}

/** Whether a name in FROM that is no table should be tried as a file. */
export function looksLikePath(name: string): boolean {
  return (
    formatOfPath(name) !== undefined || COMPRESSED_NAME.test(name) || /[\\/*]|\.(txt|dat|log)$|^stdin$/i.test(name)
  );
}
