import { flatMap } from '../../common/collections.js';
import { joinCost } from '../stats/cost.js';
import type { JoinGraph, JoinTree } from './graph.js';

/** Dynamic programming takes time in 3 to the power of the inputs. */
const MAX_EXHAUSTIVE = 12;

interface Candidate {
  readonly tree: JoinTree;
  readonly inputs: readonly number[];
  readonly rows: number;
}

/** The larger tree goes left, to probe. */
function pairOf(first: Pick<Candidate, 'tree' | 'rows'>, second: Pick<Candidate, 'tree' | 'rows'>): JoinTree {
  return first.rows >= second.rows ? [first.tree, second.tree] : [second.tree, first.tree];
}

/** The cheapest bushy tree over linked inputs that has no cross product, from the best tree for every subset. */
function searchExhaustively(graph: JoinGraph, inputs: readonly number[]): JoinTree {
  const subsets = 1 << inputs.length;
  const bitOf = new Map(inputs.map((input, index) => [input, 1 << index]));
  const [linked, keyed, bestSplit] = [0, 1, 2].map(() => new Int32Array(subsets));
  const rows = new Float64Array(subsets);
  const cost = new Float64Array(subsets).fill(Number.POSITIVE_INFINITY);
  const members = new Uint8Array(graph.inputs.length);
  const sizeOf = (set: number): number => {
    for (let index = 0; index < inputs.length; index++) members[inputs[index]] = (set >> index) & 1;
    return graph.size(members);
  };

  for (const [input, bit] of bitOf) {
    for (const [other, isKey] of graph.links[input]) {
      linked[bit] |= bitOf.get(other) ?? 0;
      if (isKey) keyed[bit] |= bitOf.get(other) ?? 0;
    }
    rows[bit] = sizeOf(bit);
    cost[bit] = 0;
  }
  for (let set = 1; set < subsets; set++) {
    const lowest = set & -set;
    const rest = set ^ lowest;
    linked[set] = linked[lowest] | linked[rest];
    keyed[set] = keyed[lowest] | keyed[rest];
    for (let right = rest; right > 0; right = (right - 1) & rest) {
      const left = set ^ right;
      const inputsCost = cost[left] + cost[right];
      if (inputsCost >= cost[set] || (linked[left] & right) === 0) continue;
      rows[set] ||= sizeOf(set);
      const total = inputsCost + joinCost(rows[left], rows[right], rows[set], (keyed[left] & right) !== 0);
      if (total >= cost[set]) continue;
      cost[set] = total;
      bestSplit[set] = right;
    }
  }
  const treeOf = (set: number): JoinTree => {
    if (bestSplit[set] === 0) return inputs[31 - Math.clz32(set)];
    const [left, right] = [set ^ bestSplit[set], bestSplit[set]].map((part) => ({
      tree: treeOf(part),
      rows: rows[part],
    }));
    return pairOf(left, right);
  };
  return treeOf(subsets - 1);
}

function linkBetween(
  { links }: JoinGraph,
  first: readonly number[],
  second: readonly number[],
): 'key' | 'condition' | undefined {
  let isLinked = false;
  for (const input of first) {
    for (const other of second) {
      const isKey = links[other].get(input);
      if (isKey) return 'key';
      isLinked ||= isKey === false;
    }
  }
  return isLinked ? 'condition' : undefined;
}

function sizeOfAll(graph: JoinGraph, ...parts: (readonly number[])[]): number {
  const members = new Uint8Array(graph.inputs.length);
  for (const inputs of parts) for (const input of inputs) members[input] = 1;
  return graph.size(members);
}

/** Again and again joins the two trees whose join costs least. Trees that nothing links are joined last. */
function searchGreedily(graph: JoinGraph, start: readonly Candidate[]): JoinTree {
  let trees = start;
  let offers: { first: Candidate; second: Candidate; rows: number; cost: number }[] = [];
  const offer = (first: Candidate, second: Candidate, evenUnlinked: boolean): void => {
    const link = linkBetween(graph, first.inputs, second.inputs);
    if (!link && !evenUnlinked) return;
    const rows = sizeOfAll(graph, first.inputs, second.inputs);
    offers.push({ first, second, rows, cost: joinCost(first.rows, second.rows, rows, link === 'key') });
  };
  for (const [index, first] of trees.entries())
    for (const second of trees.slice(index + 1)) offer(first, second, false);

  while (trees.length > 1) {
    if (offers.length === 0) {
      const [smallest, ...others] = trees.toSorted((left, right) => left.rows - right.rows);
      for (const other of others) offer(smallest, other, true);
    }
    const { first, second, rows } = offers.reduce((best, candidate) => (candidate.cost < best.cost ? candidate : best));
    const joined = { tree: pairOf(first, second), inputs: [...first.inputs, ...second.inputs], rows };
    const isLeft = (tree: Candidate): boolean => tree !== first && tree !== second;
    trees = trees.filter(isLeft);
    offers = offers.filter((candidate) => isLeft(candidate.first) && isLeft(candidate.second));
    for (const other of trees) offer(joined, other, false);
    trees = [...trees, joined];
  }
  return trees[0].tree;
}

function componentsOf({ links }: JoinGraph): Set<number>[] {
  const components: Set<number>[] = [];
  for (const start of links.keys()) {
    if (components.some((component) => component.has(start))) continue;
    const component = new Set([start]);
    for (const input of component) for (const other of links[input].keys()) component.add(other);
    components.push(component);
  }
  return components;
}

export function bestJoinOrder(graph: JoinGraph): JoinTree {
  const candidate = (tree: JoinTree, inputs: readonly number[]): Candidate => ({
    tree,
    inputs,
    rows: sizeOfAll(graph, inputs),
  });
  const parts = flatMap(componentsOf(graph), (component) => {
    const inputs = [...component];
    return inputs.length <= MAX_EXHAUSTIVE
      ? [candidate(searchExhaustively(graph, inputs), inputs)]
      : inputs.map((input) => candidate(input, [input]));
  });
  return searchGreedily(graph, parts);
}
