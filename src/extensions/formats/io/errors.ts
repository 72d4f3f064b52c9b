import { SkepError } from '../../../core/common/errors.js';

/** `problem` completes the sentence "Cannot read 'file': …". */
export function unreadable(file: string, problem: string, line?: number): SkepError {
  const place = line === undefined ? '' : `, line ${line}`;
  const position = line === undefined ? { file } : { file, line };
  return new SkepError('FILE', `Cannot read '${file}'${place}: ${problem}.`, { position });
}

export function damaged(file: string, compression: string, cause: unknown): SkepError {
  const detail = cause instanceof Error ? cause.message : cause;
  return unreadable(file, `its ${compression} data is truncated or corrupt (${detail})`);
}
