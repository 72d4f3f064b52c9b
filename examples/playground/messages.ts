import { button, byId, element } from './dom.js';

/** The library's advice is for programs and the command. This is the same advice for the page. */
const REWORDINGS: readonly (readonly [RegExp, string])[] = [
  [/\nLINE \d+: .*\n *\^$/, ''],
  [/^No file is registered as /, 'This page has no file named '],
  [/Add it with registerFile\(\)\./, 'Drop it here, or choose Add files.'],
  [/, or registerFunction in a program/, ''],
  [/Use a local path, or registerFile\(\)\./, 'Save the file, and then choose Add files.'],
  [/there is no file system here\./, 'a page cannot write files. Run the query, and download its rows.'],
  [/ or --dialect hive\./, " or start with SET dialect = 'hive'."],
  [/, as no --warehouse folder stands for /, ', as a page has no folder for '],
  [
    /(Give it one, or name a folder|Name a local folder to stand for it,) with --warehouse.*/,
    'A page has no folders: add the files, and query them by name.',
  ],
];

export function reworded(message: string): string {
  return REWORDINGS.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), message);
}

export function messageOf(error: unknown): string {
  return reworded(error instanceof Error ? error.message : String(error));
}

/** A file's name without its quotes and its ending is taken for a table's. */
export function adviceOnFiles(message: string, fileNames: Iterable<string>): string {
  const table = /^Unknown table "(.+?)"/.exec(message)?.[1].toLowerCase();
  const file = table && [...fileNames].find((name) => name.toLowerCase().startsWith(`${table}.`));
  return file ? ` To read the file, write its name in quotes: '${file.replaceAll("'", "''")}'.` : '';
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function hint(text: string): HTMLElement {
  return element('p', 'hint', text);
}

export function failure(error: unknown): HTMLElement {
  return element('p', 'message failure', messageOf(error));
}

/** Shows a message above the editor until it is dismissed, or the user runs a query. */
export function notify(text: string): void {
  const notices = byId('notices');
  if ([...notices.children].some((shown) => shown.firstChild?.textContent === text)) return;
  const dismiss = button('icon', '×', () => notice.remove(), 'Dismiss');
  const notice = element('div', 'message', element('span', '', text), dismiss);
  notices.append(notice);
}
