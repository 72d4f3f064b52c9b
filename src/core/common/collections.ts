/** `items.flatMap(expand)`. V8's own takes ten times as long, which shows in the time to plan a query. */
export function flatMap<Item, Part>(items: readonly Item[], expand: (item: Item) => readonly Part[]): Part[] {
  const all: Part[] = [];
  for (let index = 0; index < items.length; index++) {
    const parts = expand(items[index]);
    for (let part = 0; part < parts.length; part++) all.push(parts[part]);
  }
  return all;
}

/** What the cache has for the key, which is computed and put there if it has nothing. */
export function cached<Key, Result>(
  cache: { get(key: Key): Result | undefined; set(key: Key, result: Result): unknown },
  key: Key,
  compute: () => Result,
): Result {
  const known = cache.get(key);
  if (known !== undefined) return known;
  const result = compute();
  cache.set(key, result);
  return result;
}

/** Adds the item to the set, and says whether it was new. */
export function addNew<Item>(set: Set<Item>, item: Item): boolean {
  if (set.has(item)) return false;
  set.add(item);
  return true;
}

/** How many of the sorted values are below the limit, or with `orEqual` at most that. */
export function countBelow(sorted: Float64Array | Int32Array, limit: number, orEqual: boolean): number {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < limit || (orEqual && sorted[middle] === limit)) low = middle + 1;
    else high = middle;
  }
  return low;
}
