import type { Definition } from '../src/core/functions/definition.js';
import { FAMILIES } from '../src/core/functions/registry.js';

const HIVE_PREFIX = 'hive_';

const INTRODUCTION = `# Functions

<!-- Generated from src/functions by \`npm run docs\`. -->

Unless its description says otherwise, a scalar function gives NULL when an argument is NULL. Text counts by code
point. Brackets in a call mark what may be left out.
`;

export function isHiveVariant({ name }: Definition<unknown>): boolean {
  return name.startsWith(HIVE_PREFIX);
}

function code(text: string): string {
  return text.includes('`') ? `\`\` ${text} \`\`` : `\`${text}\``;
}

function resultText(result: string | null): string {
  if (result === null) return 'NULL';
  return result === '' ? 'the empty text' : code(result);
}

function tableRow({ name, aliases = [], usage, description, example: [sql, result] }: Definition<unknown>): string {
  const otherNames = [name, ...aliases]
    .map((each) => each.replace(HIVE_PREFIX, ''))
    .filter((each) => /^\w+$/.test(each) && !new RegExp(`\\b${each}\\b`, 'i').test(usage));
  const also = otherNames.length > 0 ? ` Also named ${otherNames.map(code).join(', ')}.` : '';
  const cells = [code(usage), description + also, `${code(sql)} → ${resultText(result)}`];
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
}

function table(heading: string, definitions: readonly Definition<unknown>[]): string[] {
  if (definitions.length === 0) return [];
  return [heading, '', '| Call | Description | Example |', '|---|---|---|', ...definitions.map(tableRow), ''];
}

/** The text of docs/functions.md. */
export function functionDocs(): string {
  const contents = FAMILIES.map(({ title }) => {
    const anchor = title.toLowerCase().replaceAll(',', '').replaceAll(' ', '-');
    return `- [${title}](#${anchor})`;
  });
  const sections = FAMILIES.flatMap(({ title, functions }) => {
    const definitions: readonly Definition<unknown>[] = functions;
    const standard = definitions.filter((definition) => !isHiveVariant(definition));
    return [
      ...table(`## ${title}`, standard),
      ...table("With `dialect = 'hive'`, these take precedence:", definitions.filter(isHiveVariant)),
    ];
  });
  return [INTRODUCTION, ...contents, '', ...sections].join('\n');
}
