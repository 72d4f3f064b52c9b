import { SkepError } from '../../common/errors.js';
import { inSlices } from '../../common/work.js';
import { BIGINT, DOUBLE, type SqlType } from '../../types/sql-type.js';
import { type Nulls, numericVector, type Vector } from '../../vector/vector.js';
import { overloads } from '../definition.js';
import { countAt } from './rows.js';
import type { Layout, WindowFunction, WindowOverload } from './window.js';

/** The result at a position, in the partition that starts at `first` and has `count` rows. */
type Measure = (
  position: number,
  first: number,
  count: number,
  layout: Layout,
  args: readonly Vector[],
) => number | null;

function ranking(returns: SqlType, measure: Measure, args: readonly SqlType[] = []): WindowFunction['resolve'] {
  return overloads<WindowOverload>({
    args,
    returns,
    *evaluate(call, layout, memory) {
      const { size, rowAt, partitions } = layout;
      const values = returns === DOUBLE ? memory.allocate(Float64Array, size) : memory.allocate(Int32Array, size);
      let nulls: Nulls = null;
      yield* inSlices(0, size, (from, to) => {
        for (let position = from; position < to; position++) {
          const partition = partitions.idAt[position];
          const first = partitions.starts[partition];
          const value = measure(position, first, partitions.starts[partition + 1] - first, layout, call.args);
          if (value !== null) {
            values[rowAt[position]] = value;
          } else {
            nulls ??= memory.allocate(Uint8Array, size);
            nulls[rowAt[position]] = 1;
          }
        }
      });
      return numericVector(returns, values, nulls, size);
    },
  });
}

const rank: Measure = (position, first, _count, { peers }) => peers.starts[peers.idAt[position]] - first + 1;

const denseRank: Measure = (position, first, _count, { peers }) => peers.idAt[position] - peers.idAt[first] + 1;

const percentRank: Measure = (position, first, count, { peers }) =>
  count === 1 ? 0 : (peers.starts[peers.idAt[position]] - first) / (count - 1);

const cumulativeShare: Measure = (position, first, count, { peers }) =>
  (peers.starts[peers.idAt[position] + 1] - first) / count;

const tile: Measure = (position, first, count, { rowAt }, args) => {
  const wanted = countAt(args[0], rowAt[position]);
  if (wanted === null) return null;
  if (wanted < 1) throw new SkepError('ARGUMENT', `The argument of ntile must be greater than zero, not ${wanted}.`);
  const tiles = Math.min(wanted, count);
  const smallSize = Math.floor(count / tiles);
  const largeTiles = count % tiles;
  const place = position - first;
  const inLargeTile = place < largeTiles * (smallSize + 1);
  return 1 + Math.floor(inLargeTile ? place / (smallSize + 1) : (place - largeTiles) / smallSize);
};

/** The end of an example: it gives the result for the last of four rows, two of which tie. */
export const FOR_LAST_ROW = 'OVER (ORDER BY x) FROM (VALUES (10), (20), (20), (30)) t(x) ORDER BY x DESC LIMIT 1';

export const RANKING_FUNCTIONS: readonly WindowFunction[] = [
  {
    name: 'row_number',
    usage: 'row_number()',
    description: 'The number of the row in its partition, from 1.',
    example: [`row_number() ${FOR_LAST_ROW}`, '4'],
    resolve: ranking(BIGINT, (position, first) => position - first + 1),
  },
  {
    name: 'rank',
    usage: 'rank()',
    description: 'The row number of the first row that ties with this one.',
    example: [`rank() ${FOR_LAST_ROW}`, '4'],
    resolve: ranking(BIGINT, rank),
  },
  {
    name: 'dense_rank',
    aliases: ['rank_dense'],
    usage: 'dense_rank()',
    description: 'The rank, without gaps after ties.',
    example: [`dense_rank() ${FOR_LAST_ROW}`, '3'],
    resolve: ranking(BIGINT, denseRank),
  },
  {
    name: 'percent_rank',
    usage: 'percent_rank()',
    description: "The share of the partition's other rows that come before this one and its ties.",
    example: [`percent_rank() ${FOR_LAST_ROW}`, '1.0'],
    resolve: ranking(DOUBLE, percentRank),
  },
  {
    name: 'cume_dist',
    usage: 'cume_dist()',
    description: "The share of the partition's rows that come before this one or tie with it.",
    example: [`cume_dist() ${FOR_LAST_ROW}`, '1.0'],
    resolve: ranking(DOUBLE, cumulativeShare),
  },
  {
    name: 'ntile',
    usage: 'ntile(tiles)',
    description: 'The number, from 1, of the tile that holds the row when the partition is cut into even tiles.',
    example: [`ntile(2) ${FOR_LAST_ROW}`, '2'],
    resolve: ranking(BIGINT, tile, [BIGINT]),
  },
];
