import { type CharStream, type Interval, Token } from 'antlr4ng';

const BEYOND_ASCII = 0x80;
const NO_BREAK_SPACE = 0xa0;

/** Reads a string in place, by UTF-16 offset. ANTLR's own stream copies the text and counts code points. */
export class StringStream implements CharStream {
  name = '';
  index = 0;

  constructor(private readonly text: string) {}

  get size(): number {
    return this.text.length;
  }

  /** ANTLR caches transitions only for small codes. Beyond ASCII the grammar tells only spaces from letters. */
  LA(offset: number): number {
    const at = this.index + (offset > 0 ? offset - 1 : offset);
    if (at < 0 || at >= this.text.length) return Token.EOF;
    const code = this.text.charCodeAt(at);
    if (code < BEYOND_ASCII) return code;
    return /\s/.test(this.text[at]) ? NO_BREAK_SPACE : BEYOND_ASCII;
  }

  consume(): void {
    this.index++;
  }
  seek(index: number): void {
    this.index = index;
  }
  reset(): void {
    this.index = 0;
  }
  mark(): number {
    return -1;
  }
  release(): void {}
  getSourceName(): string {
    return this.name;
  }
  getTextFromRange(start: number, stop: number): string {
    return this.text.slice(start, stop + 1);
  }
  getTextFromInterval(interval: Interval): string {
    return this.getTextFromRange(interval.start, interval.stop);
  }
}
