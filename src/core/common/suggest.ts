/** Edits needed to turn one word into the other, counting a swap of neighbours as one. */
function editDistance(from: string, to: string): number {
  let beforePrevious: number[] = [];
  let previous = Array.from({ length: to.length + 1 }, (_, index) => index);
  for (let i = 1; i <= from.length; i++) {
    const current = [i];
    for (let j = 1; j <= to.length; j++) {
      const substitution = previous[j - 1] + (from[i - 1] === to[j - 1] ? 0 : 1);
      current[j] = Math.min(previous[j] + 1, current[j - 1] + 1, substitution);
      const swapped = i > 1 && j > 1 && from[i - 1] === to[j - 2] && from[i - 2] === to[j - 1];
      if (swapped) current[j] = Math.min(current[j], beforePrevious[j - 2] + 1);
    }
    beforePrevious = previous;
    previous = current;
  }
  return previous[to.length];
}

/** A sentence to add to an "unknown name" message, or '' when no candidate is close. */
export function didYouMean(name: string, candidates: Iterable<string>): string {
  let nearest: string | undefined;
  let shortest = Math.max(2, Math.floor(name.length / 2)) + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - name.length) >= shortest) continue;
    const distance = editDistance(name.toLowerCase(), candidate.toLowerCase());
    if (distance < shortest) {
      nearest = candidate;
      shortest = distance;
    }
  }
  return nearest === undefined ? '' : ` Did you mean "${nearest}"?`;
}
