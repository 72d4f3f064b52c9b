// A made-up log of calls to a payment service, and queries on it, as plain data.
import { draw } from './random.js';
import type { Query } from './workload.js';

const text = (value: string): string => `CAST(${value} AS VARCHAR)`;
const oneOf = (seed: number, words: string): string => {
  const choices = words.split(' ').map((word) => `'${word}'`);
  return `[${choices.join(', ')}][${draw(seed, choices.length)} + 1]`;
};
/** Past 2^53, with no repeats and in no order. */
const wideId = (number: string): string =>
  `(4611686018427387904 + (${number} + 1) * 1327217885 % 2147483647 * 1000000007)`;

/** A SELECT for each table. `calls` has `rows` rows, and `accounts` a twentieth of that. */
export function eventTables(rows: number): Record<string, string> {
  const accounts = Math.ceil(rows / 20);
  return {
    calls: `SELECT ${wideId('i')} AS id, ${wideId(draw(1, accounts))} AS account_id,
        TIMESTAMP '2025-01-01' + to_seconds(i * 3 + ${draw(2, 3)}) AS called_at,
        CAST(${text(draw(3, 5_000_000))} || '.' || ${text(`${draw(4, 60_000_000)} * 1234567891`)} AS DECIMAL(38,18)) AS amount,
        '/v' || ${text(`${draw(5, 3)} + 1`)} || '/' || ${oneOf(6, 'charges refunds payouts invoices disputes')} || '/'
          || ${text(draw(7, rows))} || '?trace=' || md5(${text(draw(8, accounts))}) AS path,
        ${oneOf(9, 'INFO INFO INFO INFO WARN ERROR')} || ' request from 10.' || ${text(draw(10, 256))} || '.'
          || ${text(draw(11, 256))} || '.7 ' || ${oneOf(12, 'accepted accepted queued declined retried')} || ' after '
          || ${text(draw(13, 3000))} || ' ms; ' || repeat('forwarded to the next gateway, ', ${draw(14, 6)} + 1)
          || 'signature ' || md5(${text('i')}) AS message,
        list_transform(range(${draw(15, 5)}), k -> 'flag' || ${text(`(${draw(16, 40)} + 7 * k) % 40`)}) AS flags,
        {'os': ${oneOf(17, 'android ios linux windows')}, 'build': ${draw(18, 900)},
          'place': {'region': 'region ' || ${text(draw(19, 30))}, 'zone': ${draw(20, 6)}}} AS client,
        list_transform(range(${draw(21, 4)}), k -> {'service': (${draw(22, 12)} + k) % 12, 'ms': ${draw(23, 400)} + k}) AS hops
      FROM range(${rows}) AS numbers (i)`,
    accounts: `SELECT ${wideId('i')} AS id, ${oneOf(24, 'free starter growth enterprise')} AS plan
      FROM range(${accounts}) AS numbers (i)`,
  };
}

export const EVENT_QUERIES: readonly Query[] = [
  { name: 'Find one id', sql: `SELECT path FROM calls WHERE id = ${wideId('CAST(7 AS BIGINT)')}` },
  { name: 'Distinct ids', sql: 'SELECT count(DISTINCT id) AS n FROM calls' },
  {
    name: 'Group by id',
    sql: `SELECT ${text('account_id')} AS account, count(*) AS n FROM calls
      GROUP BY account_id ORDER BY n DESC, account_id LIMIT 10`,
    ordered: true,
  },
  {
    name: 'Join on id',
    sql: 'SELECT a.plan, count(*) AS n FROM calls AS c JOIN accounts AS a ON c.account_id = a.id GROUP BY a.plan',
  },
  {
    name: 'Sum wide decimals',
    sql: `SELECT ${text("CAST(date_trunc('day', called_at) AS DATE)")} AS day, ${text('sum(amount)')} AS total
      FROM calls WHERE amount > 1000.5 GROUP BY date_trunc('day', called_at)`,
  },
  { name: 'Top wide decimals', sql: 'SELECT path FROM calls ORDER BY amount DESC, id LIMIT 100', ordered: true },
  { name: 'Search long text', sql: "SELECT count(*) AS n FROM calls WHERE message LIKE '%declined%signature 7%'" },
  { name: 'Group long text', sql: 'SELECT count(*) AS n FROM (SELECT path FROM calls GROUP BY path) AS paths' },
  {
    name: 'Cut text',
    sql: "SELECT upper(split_part(path, '/', 3)) AS resource, max(length(message)) AS longest FROM calls GROUP BY resource",
  },
  {
    name: 'Match a pattern',
    sql: String.raw`SELECT count(*) AS n FROM calls WHERE regexp_matches(message, '(declined|retried) after \d{4} ms')`,
  },
  {
    name: 'Extract by a pattern',
    sql: String.raw`SELECT regexp_extract(message, 'from (\d+\.\d+)\.', 1) AS network, count(*) AS n FROM calls GROUP BY network`,
  },
  {
    name: 'Search arrays',
    sql: "SELECT count(*) AS n FROM calls WHERE list_contains(flags, 'flag7') AND len(flags) > 1",
  },
  {
    name: 'Unnest an array',
    sql: 'SELECT flag, count(*) AS n FROM (SELECT unnest(flags) AS flag FROM calls) AS flat GROUP BY flag',
  },
  { name: 'Array elements', sql: 'SELECT count(*) AS n FROM calls WHERE hops[-1].ms > 300' },
  {
    name: 'Unnest structs',
    sql: `SELECT hop.service AS service, avg(hop.ms) AS mean
      FROM (SELECT unnest(hops) AS hop FROM calls) AS flat GROUP BY hop.service`,
  },
  {
    name: 'Struct fields',
    sql: `SELECT client.place.region AS region, max(client.build) AS newest FROM calls
      WHERE client.os = 'ios' GROUP BY client.place.region`,
  },
  {
    name: 'Gaps between calls',
    sql: `SELECT count(*) AS n FROM (SELECT called_at,
        lag(called_at) OVER (PARTITION BY account_id ORDER BY called_at) AS earlier FROM calls) AS pairs
      WHERE called_at - earlier < INTERVAL 30 MINUTE`,
  },
];
