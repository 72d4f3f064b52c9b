/** Remembers the last result, so that a pattern is compiled again only when it changes from one row to the next. */
export function rememberLast<Result>(
  compile: (source: string, options: string) => Result,
): (source: string, options?: string) => Result {
  let last: { source: string; options: string; result: Result } | undefined;
  return (source, options = '') => {
    if (last?.source !== source || last.options !== options) {
      last = { source, options, result: compile(source, options) };
    }
    return last.result;
  };
}
