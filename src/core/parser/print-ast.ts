import type { ASTNode } from './ast.js';

type Fields = Readonly<Record<string, unknown>>;

/** Fields that follow the node's kind without their own name. */
const HEADLINE_FIELDS: ReadonlySet<string> = new Set([
  'name',
  'text',
  'value',
  'path',
  'key',
  'operator',
  'type',
  'mode',
]);
/** Fields whose nodes are printed without a label, since their place tells what they are. */
const UNLABELLED_FIELDS: ReadonlySet<string> = new Set(['children', 'body', 'inputs', 'expression', 'query']);
const HIDDEN_FIELDS: ReadonlySet<string> = new Set(['kind', 'start', 'end', 'doubleQuoted']);

interface Branch {
  readonly label?: string;
  readonly value: object;
  readonly depth: number;
}

/** The syntax tree as indented lines, for EXPLAIN AST. Fields that are absent, false or empty are left out. */
export function printAst(node: ASTNode): string[] {
  const lines: string[] = [];
  const pending: Branch[] = [{ value: node, depth: 0 }];
  for (let branch = pending.pop(); branch; branch = pending.pop()) {
    const { words, below } = Array.isArray(branch.value) ? splitList(branch) : splitRecord(branch);
    const label = branch.label ? [`${branch.label}:`] : [];
    lines.push('  '.repeat(branch.depth) + [...label, ...words].join(' '));
    for (const next of below.reverse()) pending.push(next);
  }
  return lines;
}

function splitList({ label, value, depth }: Branch): { words: string[]; below: Branch[] } {
  return {
    words: label ? [] : ['row'],
    below: Object.values(value).map((item) => ({ value: item, depth: depth + 1 })),
  };
}

/** Sorts a record's fields into the words of its own line and the branches under it. */
function splitRecord({ value, depth }: Branch): { words: string[]; below: Branch[] } {
  const { schema, ...own } = value as Fields;
  const record = typeof schema === 'string' ? { ...own, name: `${schema}.${own.name}` } : own;
  const headline: string[] = typeof record.kind === 'string' ? [record.kind] : [];
  const details: string[] = [];
  const below: Branch[] = [];
  for (const [field, content] of Object.entries(record)) {
    const isEmpty = content === undefined || (Array.isArray(content) && content.length === 0);
    if (HIDDEN_FIELDS.has(field) || isEmpty || (content === false && field !== 'value')) continue;
    const text = field === 'value' && typeof content === 'string' ? quote(content) : inline(content);
    if (text === undefined) {
      const items: object[] = UNLABELLED_FIELDS.has(field) && Array.isArray(content) ? content : [content as object];
      const label = UNLABELLED_FIELDS.has(field) ? undefined : field;
      for (const item of items) below.push({ label, value: item, depth: depth + 1 });
    } else if (HEADLINE_FIELDS.has(field)) headline.push(text);
    else details.push(content === true ? field : `${field}=${text}`);
  }
  // A select item or a sort key with nothing to say for itself is shown as its expression.
  if (headline.length + details.length === 0 && below.length === 1 && 'expression' in record) {
    return splitRecord({ value: below[0].value, depth });
  }
  if (headline.length === 0 && 'expression' in record) headline.push('item');
  return { words: [...headline, ...details], below };
}

function quote(text: string): string {
  return `'${JSON.stringify(text).slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "''")}'`;
}

/** The text of a scalar, a name, a simple type or a list of those. Undefined for what needs lines of its own. */
function inline(content: unknown): string | undefined {
  if (typeof content !== 'object' || content === null) return String(content);
  if (content instanceof Uint8Array) return Array.from(content, (byte) => byte.toString(16).padStart(2, '0')).join('');
  if (Array.isArray(content)) {
    const parts = content.map(inline);
    return parts.includes(undefined) ? undefined : parts.join(typeof content[0] === 'string' ? '.' : ',');
  }
  const { kind, name, sizes, members } = content as Fields;
  if (kind !== undefined || typeof name !== 'string' || !('start' in content)) return undefined;
  if (Array.isArray(members) && members.length > 0) return undefined;
  return Array.isArray(sizes) && sizes.length > 0 ? `${name}(${sizes.join(',')})` : name;
}
