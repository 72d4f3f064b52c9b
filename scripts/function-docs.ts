import { CORE_FAMILIES } from '../src/core/functions/core.js';
import type { Definition } from '../src/core/functions/definition.js';
import { NODE_EXTENSIONS } from '../src/platform/node/extensions.js';
import { EXAMPLES, type Example } from './function-examples.js';

/** Every family of built-in functions, with the dialect in which its names mean it. */
export const FAMILIES = [
  ...[...CORE_FAMILIES, ...NODE_EXTENSIONS.flatMap(({ functions = [] }) => functions)].map((family) => ({
    ...family,
    dialect: 'standard' as const,
  })),
  ...NODE_EXTENSIONS.flatMap(({ dialect }) =>
    (dialect?.functions ?? []).map((family) => ({ ...family, dialect: dialect?.name })),
  ),
];

const INTRODUCTION = `# Functions

<!-- Generated from the functions' definitions and scripts/function-examples.ts by \`npm run docs\`. -->

Unless its description says otherwise, a scalar function gives NULL when an argument is NULL. The exceptions are
\`hash\` and \`murmur_hash\`, the first argument of \`json_merge_patch\`, and the functions that add to, zip or resize an
array, which take a NULL array as empty. Text counts by code point. Brackets in a call mark what may be left out.
`;

function code(text: string): string {
  return text.includes('`') ? `\`\` ${text} \`\`` : `\`${text}\``;
}

function resultText(result: string | null): string {
  if (result === null) return 'NULL';
  return result === '' ? 'the empty text' : code(result);
}

function tableRow({ name, aliases = [], usage, description }: Definition<unknown>, [sql, result]: Example): string {
  const otherNames = [name, ...aliases].filter(
    (each) => /^\w+$/.test(each) && !new RegExp(`\\b${each}\\b`, 'i').test(usage),
  );
  const also = otherNames.length > 0 ? ` Also named ${otherNames.map(code).join(', ')}.` : '';
  const cells = [code(usage), description + also, `${code(sql)} → ${resultText(result)}`];
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
}

const NOTES: Record<string, string> = {
  'The hive dialect':
    "With `dialect = 'hive'`, these take the place of their namesakes. Any dialect reaches them by a prefix, as in `hive_variance`.",
};

function section(title: string): string[] {
  const definitions = FAMILIES.flatMap((family): readonly Definition<unknown>[] =>
    family.title === title ? family.functions : [],
  );
  const note = NOTES[title] ? [NOTES[title], ''] : [];
  return [
    `## ${title}`,
    '',
    ...note,
    '| Call | Description | Example |',
    '|---|---|---|',
    ...definitions.map((definition) => tableRow(definition, EXAMPLES[title][definition.name])),
    '',
  ];
}

/** The text of docs/functions.md. */
export function functionDocs(): string {
  const byKind = ['scalar', 'aggregate', 'window'].flatMap((kind) =>
    FAMILIES.filter((family) => family.kind === kind && family.dialect === 'standard'),
  );
  const titles = [...new Set([...byKind, ...FAMILIES].map(({ title }) => title))];
  const contents = titles.map(
    (title) => `- [${title}](#${title.toLowerCase().replaceAll(',', '').replaceAll(' ', '-')})`,
  );
  return [INTRODUCTION, ...contents, '', ...titles.flatMap(section)].join('\n');
}
