import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Database } from '../src/node.js';

// On columns these calls run as kernels on words, fields and bytes. On constants they run their logic for one row.

const SEED = Number(process.env.SEED ?? 1);
const ROWS = Number(process.env.ROWS ?? 6);

/** Whole numbers of every size up to `max`, many of them at or beside a power of two or ten, or a half of one. */
function whole(max) {
  const power = fc.tuple(fc.constantFrom(2n, 10n), fc.nat(127), fc.constantFrom(1n, 5n), fc.bigInt(-1n, 1n));
  const size = fc.oneof(
    power.map(
      ([base, exponent, factor, step]) => factor * base ** BigInt(base === 2n ? exponent : exponent % 38) + step,
    ),
    fc.tuple(fc.bigInt(0n, max), fc.nat(max.toString(2).length)).map(([value, shift]) => value >> BigInt(shift)),
    fc.bigInt(0n, 70n),
  );
  const magnitude = fc.oneof({ weight: 15, arbitrary: size.filter((value) => value <= max) }, fc.constant(max));
  return fc.tuple(magnitude, fc.constantFrom(1n, -1n)).map(([value, sign]) => value * sign);
}

function decimalText(value, scale) {
  const digits = String(value < 0n ? -value : value).padStart(scale + 1, '0');
  return `${value < 0n ? '-' : ''}${digits.slice(0, digits.length - scale)}.${digits.slice(digits.length - scale)}`;
}

const decimal = (precision, scale) =>
  whole(10n ** BigInt(precision) - 1n).map((value) => `'${decimalText(value, scale)}'::DECIMAL(${precision},${scale})`);
const bigint = fc
  .oneof(whole(2n ** 63n - 1n), whole(2n ** 63n - 1n), fc.constant(-(2n ** 63n)))
  .map((n) => `'${n}'::BIGINT`);
const double = fc
  .oneof(
    whole(10n ** 39n).map((n) => Number(n) / 8),
    fc.double(),
  )
  .map((x) => `'${x}'::DOUBLE`);
const numberText = fc
  .oneof(
    fc.tuple(whole(10n ** 40n), fc.nat(22)).map(([value, scale]) => decimalText(value, scale)),
    whole(2n ** 63n).map(String),
    fc.string({ unit: fc.constantFrom(...'0159.-+e _'), maxLength: 5 }),
  )
  .map((text) => `'${text}'::VARCHAR`);
const timestamp = (max) => fc.oneof(whole(max), fc.bigInt(-max, max)).map((micros) => `make_timestamp(${micros})`);
const interval = fc
  .tuple(fc.integer({ min: -30, max: 30 }), fc.integer({ min: -400, max: 400 }), whole(2n ** 47n))
  .map(([months, days, micros]) => `(to_months(${months}) + to_days(${days}) + to_microseconds(${micros}))`);
const dateText = fc
  .tuple(
    fc.constantFrom('2024', '2023', '1969', '0001', '0000', '9999'),
    fc.constantFrom('-02-29', '-12-31', '-01-01', '-13-01', '-1-5'),
    fc.constantFrom(
      '',
      '',
      ' 23:59:59.999999',
      'T01:02:03.5Z',
      ' 24:00:00',
      ' 01:02:03+05:30',
      ' 01:02:60',
      ' 00:00:00.',
    ),
  )
  .map((parts) => `'${parts.join('')}'::VARCHAR`);

const ofTimestamps = [
  `year(a), week(a), hour(a), millisecond(a), dayname(a), monthname(b), last_day(a), epoch_ms(a), a::VARCHAR,
    a::DATE::VARCHAR, a::TIME::VARCHAR, strftime(a, '%Y-%m-%d %I:%M:%S.%g %p %a %j')`,
  `date_trunc('month', a), date_trunc('isoyear', a::DATE), date_trunc('minute', a), date_diff('day', a, b),
    date_diff('hour', a, b), date_diff('quarter', a, b), time_bucket(INTERVAL 7 HOUR, a, b)`,
  'a - b, a + c, c + b, a - c, a - INTERVAL 1 MONTH, c + (a - b), c - c, minute(c), day(a - b), epoch(c)',
];

const CASES = [
  ['BIGINT', [bigint, bigint], ['a + b', 'a - b', 'a * b', '-a', 'a << (b % 66)', 'a::DECIMAL(20,4)', 'to_hours(a)']],
  [
    'BIGINT',
    [bigint, bigint],
    ['a // b', 'a % b, a % 10, a & b, a | b, xor(a, b), a >> (b % 66), a::DOUBLE, a::VARCHAR'],
  ],
  [
    'DECIMAL',
    [decimal(38, 18), decimal(30, 4)],
    [
      'a + b',
      'a * b',
      'a - 12345678901234567890.5',
      'a::BIGINT',
      'a % 7, a::DOUBLE, b::FLOAT, a::VARCHAR, round(a, 2), floor(a), ceil(b), TRY_CAST(a AS DECIMAL(12,3))',
    ],
  ],
  ['DOUBLE', [double], ['a::BIGINT', 'TRY_CAST(a AS DECIMAL(38,2)), TRY_CAST(a AS DECIMAL(38,18))']],
  [
    'text',
    [numberText],
    [
      'a::BIGINT',
      'TRY_CAST(a AS DECIMAL(38,10)), TRY_CAST([a, a] AS SMALLINT[]), TRY_CAST({x: a} AS STRUCT(x BIGINT))',
    ],
  ],
  ['text', [dateText], ['a::TIMESTAMP', 'TRY_CAST(a AS DATE)']],
  ['TIMESTAMP', [timestamp(2n ** 51n), timestamp(2n ** 51n), interval], ofTimestamps],
  ['TIMESTAMP near 2^53', [timestamp(2n ** 53n - 1n), timestamp(2n ** 53n), interval], ofTimestamps],
];

test.each(CASES)(
  'kernels on %s agree with the logic for one row',
  async (_, columns, calls) => {
    const rows = fc.sample(fc.tuple(...columns), { seed: SEED, numRuns: ROWS });
    const db = new Database({ batchSize: 4 });
    const names = [...'abc'].slice(0, columns.length);
    const values = rows.map((row, id) => `(${id}, ${row})`);
    await db.query(`CREATE TABLE t AS SELECT * FROM (VALUES ${values}) v(id, ${names})`);
    const outcome = (sql) =>
      db.query(sql).then(
        (result) => result.textRows(),
        (error) => `${error.code} ${error.message.split('\n')[0]}`,
      );

    for (const call of calls) {
      const expected = new Map();
      for (const [id, row] of rows.entries()) {
        const constant = call.replace(/(?<!%)\b[abc]\b/g, (name) => row[names.indexOf(name)]);
        const alone = await outcome(`SELECT ${constant}`);
        if (Array.isArray(alone)) {
          expected.set(id, alone[0]);
        } else {
          expect(alone, constant).toMatch(/^(OVERFLOW|CONVERSION|ARGUMENT)/);
          expect(await outcome(`SELECT ${call} FROM t WHERE id = ${id}`), constant).toBe(alone);
        }
      }
      const together = await outcome(`SELECT ${call} FROM t WHERE id IN (${[-1, ...expected.keys()]})`);
      expect(together, call).toEqual([...expected.values()]);
    }
    await db.close();
  },
  600_000,
);
