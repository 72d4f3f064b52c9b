// Reads the structure of a pattern that re2js has accepted. What a class or a letter in any case stands for is left to re2js.

export type Assertion = 'textStart' | 'textEnd' | 'lineStart' | 'lineEnd' | 'wordBoundary' | 'noWordBoundary';

export type RegexNode =
  | { readonly kind: 'literal'; readonly character: string }
  /** `source` is a pattern that matches one character. */
  | { readonly kind: 'set'; readonly source: string }
  | { readonly kind: 'assertion'; readonly assertion: Assertion }
  | { readonly kind: 'sequence' | 'choice'; readonly items: readonly RegexNode[] }
  | { readonly kind: 'group'; readonly index: number; readonly body: RegexNode }
  | Repeat;

export interface Repeat {
  readonly kind: 'repeat';
  readonly body: RegexNode;
  readonly min: number;
  readonly max: number;
  readonly isGreedy: boolean;
}

const QUANTIFIER = /([*+?]|\{(0|[1-9]\d*)(,(0|[1-9]\d*)?)?\})(\??)/y;
const GROUP_START = /\((?:\?P?<\w+>|\?([imsU]*)(?:-([imsU]*))?([:)]))?/y;
const CLASS = /\[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]\\])*\]/suy;
const CHARACTER = /\\(?:[pPx]\{[^}]*\}|[pP].|x..|[0-7]{1,3}|.)|./suy;
const LITERAL = /^(?:\\[^a-zA-Z\d]|[^\\.])$/u;
/** Quoted text, a quantifier after a change of flags, and a range that ends where a named class seems to start. */
const UNUSUAL = /\\Q|\(\?[-imsU]*\)[*+?{]|-\[:/;
const MAX_LENGTH = 2000;

const ASSERTIONS: Partial<Record<string, readonly [plain: Assertion, multiline?: Assertion]>> = {
  '^': ['textStart', 'lineStart'],
  $: ['textEnd', 'lineEnd'],
  '\\A': ['textStart'],
  '\\z': ['textEnd'],
  '\\b': ['wordBoundary'],
  '\\B': ['noWordBoundary'],
};

class Parser {
  private at = 0;
  private groupCount = 0;

  constructor(
    private readonly source: string,
    private flags: string,
  ) {}

  choice(): RegexNode {
    const items = [this.sequence()];
    while (this.source[this.at++] === '|') items.push(this.sequence());
    return items.length === 1 ? items[0] : { kind: 'choice', items };
  }

  private take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = this.at;
    const match = token.exec(this.source);
    if (match) this.at = token.lastIndex;
    return match;
  }

  private sequence(): RegexNode {
    const items: RegexNode[] = [];
    while (this.at < this.source.length && !'|)'.includes(this.source[this.at])) {
      items.push(this.repeated(this.group() ?? this.character()));
    }
    return { kind: 'sequence', items };
  }

  private repeated(body: RegexNode): RegexNode {
    const match = this.take(QUANTIFIER);
    if (!match) return body;
    const [, sign, least, comma, most, lazy] = match;
    const min = least ? Number(least) : Number(sign === '+');
    const max = sign === '?' ? 1 : least && !comma ? min : Number(most ?? Infinity);
    return { kind: 'repeat', body, min, max, isGreedy: (lazy === '?') === this.flags.includes('U') };
  }

  private group(): RegexNode | undefined {
    const match = this.take(GROUP_START);
    if (!match) return undefined;
    const [, set = '', cleared = '', closer] = match;
    const outer = this.flags;
    this.flags = [...'imsU'].filter((flag) => (outer + set).includes(flag) && !cleared.includes(flag)).join('');
    if (closer === ')') return { kind: 'sequence', items: [] };
    const index = closer ? 0 : ++this.groupCount;
    const body = this.choice();
    this.flags = outer;
    return closer ? body : { kind: 'group', index, body };
  }

  private character(): RegexNode {
    const [token] = this.take(CLASS) ?? (this.take(CHARACTER) as RegExpExecArray);
    const [plain, multiline] = ASSERTIONS[token] ?? [];
    if (plain) return { kind: 'assertion', assertion: (this.flags.includes('m') && multiline) || plain };
    if (LITERAL.test(token) && !this.flags.includes('i')) {
      return { kind: 'literal', character: token.replace(/^\\/, '') };
    }
    return { kind: 'set', source: `(?${this.flags}:${token})` };
  }
}

/** The tree of a valid pattern under some of the flags `imsU`, or undefined for a long or unusual one. */
export function parseRegex(source: string, flags: string): RegexNode | undefined {
  return source.length > MAX_LENGTH || UNUSUAL.test(source) ? undefined : new Parser(source, flags).choice();
}

export function canBeEmpty(node: RegexNode): boolean {
  if (node.kind === 'sequence') return node.items.every(canBeEmpty);
  if (node.kind === 'choice') return node.items.some(canBeEmpty);
  if (node.kind === 'group') return canBeEmpty(node.body);
  return node.kind === 'repeat' ? node.min === 0 || canBeEmpty(node.body) : node.kind === 'assertion';
}

/** Whether a match can start only where the text does. */
export function isAnchored(node: RegexNode): boolean {
  if (node.kind === 'sequence') return node.items.some(isAnchored);
  if (node.kind === 'choice') return node.items.every(isAnchored);
  if (node.kind === 'group') return isAnchored(node.body);
  return node.kind === 'assertion' && node.assertion === 'textStart';
}

/** The longest run of literal characters that every match holds. */
export function requiredText(node: RegexNode): string {
  if (node.kind === 'group' || (node.kind === 'repeat' && node.min > 0)) return requiredText(node.body);
  if (node.kind !== 'sequence') return '';
  let longest = '';
  let run = '';
  for (const item of node.items) {
    run = item.kind === 'literal' ? run + item.character : '';
    const candidate = run || requiredText(item);
    if (candidate.length > longest.length) longest = candidate;
  }
  return longest;
}

export function wholeText(node: RegexNode): RegexNode {
  return {
    kind: 'sequence',
    items: [{ kind: 'assertion', assertion: 'textStart' }, node, { kind: 'assertion', assertion: 'textEnd' }],
  };
}
