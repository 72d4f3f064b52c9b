// The stages before execution, drawn from EXPLAIN AST, DESC and RULES.
import { type Child, element } from '../dom.js';
import { drawTree, type Line, operatorLabel, parseTree } from './explain-tree.js';

/** An operator ends at the first line break that is not inside a string. */
const OPERATOR = /(?:(?<!\w)'(?:[^']|'')*'|[^\n])+/g;

function syntaxNode({ text }: Line): HTMLElement {
  const [, field, kind, rest] = /^(?:(\w+): ?)?(\S*)(.*)$/s.exec(text) as RegExpExecArray;
  const node = kind && element('span', 'chip', element('strong', '', kind), rest);
  return element('div', 'node', field && element('span', 'field', field), node);
}

export function drawSyntax(lines: readonly string[]): Child[] {
  return [drawTree(parseTree(lines), syntaxNode)];
}

function descNode({ text }: Line): HTMLElement {
  const [, kind = '', value = text, type = ''] = /^(\S+) ?(.*) : (.*)$/s.exec(text) ?? [];
  const chip = element('span', 'chip', element('strong', '', value));
  return element('div', 'node', chip, element('small', '', kind), element('small', 'type', type));
}

export function drawDescs(lines: readonly string[]): Child[] {
  const operator = ({ text, details }: Line): HTMLElement =>
    element('div', 'operator', operatorLabel(text), details.length > 0 && drawTree(parseTree(details), descNode));
  return [drawTree(parseTree(lines), operator)];
}

/** `written` is the plan before any rule. Each rewrite has a rule's name, and the part of the plan that it made. */
export function drawRules(written: readonly string[], rewrites: readonly string[][]): Child[] {
  const seen = new Set<string>();
  const step = (title: string, lines: readonly string[]): HTMLElement => {
    const isFirst = seen.size === 0;
    const tree = drawTree(parseTree(lines), ({ text }) => {
      // A column is qualified only where the part that is printed has two of its name.
      const key = text.replace(/\b[a-z_]\w*\./gi, '');
      const isNew = !isFirst && !seen.has(key);
      seen.add(key);
      return element('div', 'node', element(isNew ? 'mark' : 'span', 'chip', operatorLabel(text)));
    });
    return element('section', 'step', element('h3', '', title), tree);
  };
  return [
    step('As written', written),
    ...rewrites.map(([rule, plan], at) => step(`${at + 1}. ${rule}`, plan.match(OPERATOR) ?? [])),
    rewrites.length === 0 && element('p', 'quiet', 'No rule changed this plan.'),
  ];
}
