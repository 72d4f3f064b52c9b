import { type BadRow, type Notice, Report, SKIPPED_ROWS_SHOWN } from './report.js';

/** What one thread found in its splits, as plain data. */
export interface Findings {
  /** Those that may be shown: the thread's first skipped rows, and its first notice of each topic. */
  readonly entries: readonly { readonly split: number; readonly finding: Notice | BadRow }[];
  /** How many more rows it skipped. */
  readonly unlisted: number;
}

/**
 * The report of one thread's splits. What to show depends on the other threads' findings, so it keeps its own for
 * `finishSplits`. While it has missed no split it also warns at once, as a LIMIT may keep the scan from finishing.
 */
export class SplitReport extends Report {
  private readonly entries: Findings['entries'][number][] = [];
  private split = -1;
  private hasMissedSplits = false;

  constructor(file: string, ignoreErrors: boolean, warn: (message: string) => void) {
    super(file, ignoreErrors, (message) => {
      if (!this.hasMissedSplits) warn(message);
    });
  }

  beginSplit(split: number): void {
    this.hasMissedSplits ||= split !== this.split + 1;
    this.split = split;
  }

  override notice(finding: Notice): void {
    if (!this.hasNoticed(finding.topic)) this.entries.push({ split: this.split, finding });
    super.notice(finding);
  }

  override badRow(finding: BadRow): void {
    if (this.skipped < SKIPPED_ROWS_SHOWN) this.entries.push({ split: this.split, finding });
    super.badRow(finding);
  }

  findings(): Findings {
    return { entries: this.entries, unlisted: Math.max(0, this.skipped - SKIPPED_ROWS_SHOWN) };
  }
}

/** Gives the warnings that one thread would have. The statement drops those that were given already. */
export function finishSplits(report: Report, threads: readonly Findings[]): void {
  const entries = threads.flatMap(({ entries }) => entries).sort((left, right) => left.split - right.split);
  for (const { finding } of entries) {
    if ('topic' in finding) report.notice(finding);
    else report.badRow(finding);
  }
  report.finish(threads.reduce((sum, { unlisted }) => sum + unlisted, 0));
}
