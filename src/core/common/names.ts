/** The names, with `_1`, `_2`… added to any that repeats an earlier one. `fold` says which names count as equal. */
export function distinctNames(names: readonly string[], fold = (name: string) => name.toLowerCase()): string[] {
  const taken = new Set(names.map(fold));
  const repeats = new Map<string, number>();
  return names.map((name) => {
    let suffix = repeats.get(fold(name));
    if (suffix === undefined) {
      repeats.set(fold(name), 0);
      return name;
    }
    do suffix++;
    while (taken.has(fold(`${name}_${suffix}`)));
    repeats.set(fold(name), suffix);
    taken.add(fold(`${name}_${suffix}`));
    return `${name}_${suffix}`;
  });
}

/** Names that SQL can tell apart, for keys that may be empty or differ only in case. */
export function columnNames(keys: readonly string[]): string[] {
  return distinctNames(keys.map((key, index) => key || `column${index}`));
}
