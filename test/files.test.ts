import { execFileSync, spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { Database as BrowserDatabase } from '../src/index.js';
import { Database } from '../src/node.js';
import { scratchFolder } from './files-folder.js';

/** Runs SQL in which `@` stands for a folder that holds the files. */
function over(files, options = {}) {
  const folder = scratchFolder(files);
  const db = new Database(options);
  const query = (sql) => db.query(sql.replaceAll('@', folder));
  return { folder, db, query, rows: async (sql) => (await query(sql)).textRows() };
}

const PEOPLE = 'id,name\n1,ann\n2,bob\n3,cy\n4,dee\n5,eve\n6,flo\n7,gustav\n';
/** PEOPLE as the zstd command writes it, with a checksum. */
const PEOPLE_ZSTD = Buffer.from(
  'KLUv/QRYoQEAaWQsbmFtZQoxLGFubgoyLGJvYgozLGN5CjQsZGVlCjUsZXZlCjYsZmxvCjcsZ3VzdGF2CsdcQ7s=',
  'base64',
);
const PEOPLE_GZIP = gzipSync(PEOPLE);

function flipped(bytes, position) {
  const copy = Buffer.from(bytes);
  copy[position] ^= 1;
  return copy;
}

describe('paths', () => {
  const tree = {
    'a.csv': 'n\n1\n',
    'b.csv': 'n\n2\n',
    '.hidden.csv': 'n\n9\n',
    '~$a.csv': 'n\n9\n',
    'x/c.csv': 'n\n3\n',
    'x/y/d.csv': 'n\n4\n',
  };

  test.each([
    ["'@/*.csv'", '1 2'],
    ["'@/[!a].csv'", '2'],
    ["'@/?/*.csv'", '3'],
    ["'@/**/*.csv'", '1 2 3 4'],
    ["'@/x/'", '3 4'],
    ["read_csv(['@/x/*.csv', '@/a.csv'])", '3 1'],
  ])('%s', async (source, expected) => {
    expect((await over(tree).rows(`SELECT n FROM ${source}`)).join(' ')).toBe(expected);
  });

  test('a glob with many wildcards does not backtrack', async () => {
    const name = `${'d/'.repeat(25)}${'a'.repeat(100)}`;
    const { rows } = over({ [`${name}.csv`]: 'n\n1\n', [`${name}b.csv`]: 'n\n2\n' });
    expect(await rows(`FROM '@/${'**/'.repeat(15)}${'*a'.repeat(20)}b.csv'`)).toEqual([['2']]);
  });

  test('a name with brackets is itself before it is a glob', async () => {
    const { rows } = over({ 'a[1].csv': 'n\n1\n', 'a1.csv': 'n\n2\n' });
    expect(await rows("SELECT n FROM '@/a[1].csv'")).toEqual([['1']]);
  });

  test.each([
    ["'@/nope.csv'", 'FILE', /nope\.csv.*no such file/],
    ["'@/*.json'", 'FILE', /No file matches/],
    ["'s3://bucket/a.csv'", 'UNSUPPORTED', /is a URL/],
    ["'@/book.xlsx'", 'FILE', /Excel workbook/],
  ])('%s is refused', async (source, code, message) => {
    const { query } = over({ 'book.xlsx': 'PK\x03\x04rest' });
    await expect(query(`FROM ${source}`)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  });

  test('a file that has changed is read again', async () => {
    const { folder, rows } = over({ 'a.csv': 'n\n1\n' });
    expect(await rows("FROM '@/a.csv'")).toEqual([['1']]);
    writeFileSync(`${folder}/a.csv`, 'n,m\nx,2\n');
    expect(await rows("FROM '@/a.csv'")).toEqual([['x', '2']]);
  });

  test('a file that changes during a query is an error', async () => {
    // Workers could read all of the file before the function first sees a row.
    const { folder, db, query } = over({ 'a.jsonl': '{"n":1}\n'.repeat(200_000) }, { threads: 1 });
    let rewritten = false;
    db.registerFunction('rewrite', { args: ['BIGINT'], returns: 'BIGINT' }, (n) => {
      if (!rewritten) writeFileSync(`${folder}/a.jsonl`, '{"n":2}\n'.repeat(300_000));
      rewritten = true;
      return n;
    });
    await expect(query("SELECT sum(rewrite(n)) FROM '@/a.jsonl'")).rejects.toThrow(/changed while/);
  });

  test.each(['csv', 'json', 'jsonl', 'arrow', 'parquet'])('%s is told from its content', async (format) => {
    const { query, rows } = over({});
    await query(`COPY (SELECT 1 AS n, 'x' AS s) TO '@/data' (FORMAT ${format})`);
    expect(await rows("SELECT s, n FROM '@/data'")).toEqual([['x', '1']]);
  });

  test.each([
    ['lines', '{"n":1,"s":"x"}\n{"n":2,"s":"y"}\n'],
    ['an indented array', `\ufeff${JSON.stringify([{ n: 1, s: 'x' }], null, 2)}`],
    ['UTF-16', Buffer.from('\ufeff{"n":1,"s":"x","city":"Київ"}', 'utf16le')],
    ['an array on one long line', JSON.stringify(Array(900).fill({ n: 1, s: 'x', more: [true, null, 'a"]'] }))],
  ])('JSON in %s is read as that under the name of a CSV file', async (_, content) => {
    const result = await over({ 'a.csv': content }).query("SELECT s, n FROM '@/a.csv' LIMIT 1");
    expect(result.textRows()).toEqual([['x', '1']]);
    expect(result.warnings).toEqual([expect.stringMatching(/a\.csv' holds JSON/)]);
  });

  test.each([
    ['a trailing comma', '[{"n":1},\n]'],
    ['a missing comma', '[{"n":1}\n{"n":2}]'],
    ['a bad escape', '[\n{"path":"C:\\data"}]'],
    ['a leading zero', '[\n{"zip":01234}]'],
  ])('JSON with %s is refused as that under the name of a CSV file', async (_, content) => {
    await expect(over({ 'a.csv': content }).query("FROM '@/a.csv'")).rejects.toThrow(/line 2: the JSON has/);
  });

  test.each([
    ['[2023],[2024]\n1,2\n', ['1', '2']],
    ['[2023]\n1\n', ['1']],
    ['[1 2],n\n1,2\n', ['1', '2']],
    ['[1st,2nd\n1,2\n', ['1', '2']],
    ['{}\tn\n{}\t2\n', ['{}', '2']],
  ])('the table %j is not taken for JSON', async (content, row) => {
    expect(await over({ 'a.csv': content }).rows("FROM '@/a.csv'")).toEqual([row]);
  });

  test.each([
    ['0.123456789012345678', true],
    ['-1234567890.123456789012345678', true],
    ['1.00000000000000000001e-5', true],
    ['0.30000000000000004', false],
    ['0.00012345678901234567', false],
    ['-1.2345678901234567e-105', false],
    ['0.100000000000000000000', false],
    ['1234.100000000000000', false],
    ['0.100000000000000006', false],
    ['0.1000000000000000055511', false],
    ['1.000001907348632812e+00', false],
  ])('the fraction %s is said to lose digits: %s', async (text, loses) => {
    const { query } = over({
      'a.csv': `a,b\n${`${text},${text}\n`.repeat(3)}`,
      'a.json': `{"a":${text},"b":${text}}\n`.repeat(3),
    });
    for (const name of ['a.csv', 'a.json']) {
      const result = await query(`FROM '@/${name}'`);
      const warnings = ['a', 'b'].map((column) => expect.stringContaining(`the column "${column}" loses digits`));
      expect(result.arrays()[0]).toEqual([Number(text), Number(text)]);
      expect(result.warnings).toEqual(loses ? warnings : []);
    }
  });

  test.runIf(process.platform === 'linux')('a pipe can be read many times, and no descriptor stays open', async () => {
    const { folder, db, rows } = over({ 'a.csv': PEOPLE });
    const openHere = () => readdirSync('/proc/self/fd').length;
    execFileSync('mkfifo', [`${folder}/pipe`]);
    const feeder = spawn('cp', [`${folder}/a.csv`, `${folder}/pipe`], { stdio: 'ignore' });
    const fed = new Promise((resolve) => feeder.on('close', resolve));
    const before = openHere();
    expect(await rows("SELECT count(*) FROM '@/pipe' a JOIN '@/pipe' b USING (id)")).toEqual([['7']]);
    expect(await rows("SELECT name FROM '@/pipe' LIMIT 1")).toEqual([['ann']]);
    expect(await rows("SELECT name FROM '@/a.csv' LIMIT 1")).toEqual([['ann']]);
    await fed;
    await db.close();
    expect(openHere()).toBeLessThanOrEqual(before);
  });
});

describe('registered files', () => {
  test('they win over the file system, match globs and need no promise', () => {
    const { folder, db } = over({ 'a.csv': 'n\n9\n' });
    db.registerFile(`${folder}/a.csv`, Buffer.from('n\n1\n'));
    db.registerFile(`${folder}/b.csv`, gzipSync('n\n2\n'));
    expect(db.querySync(`FROM '${folder}/*.csv'`).textRows()).toEqual([['1'], ['2']]);
  });

  test('without a file system, a gzipped Blob is read and other names are refused', async () => {
    const db = new BrowserDatabase();
    db.registerFile('a.csv.gz', new Blob([PEOPLE_GZIP]));
    db.registerFile('cut.csv.gz', new Blob([PEOPLE_GZIP.subarray(0, -5)]));
    expect((await db.query("SELECT sum(id) FROM 'a.csv.gz'")).textRows()).toEqual([['28']]);
    await expect(db.query("FROM 'cut.csv.gz'")).rejects.toThrow(/cut\.csv\.gz.*truncated/);
    await expect(db.query("FROM 'other.csv'")).rejects.toThrow(/No file is registered/);
  });
});

describe('compression', () => {
  test.each([
    ['a.csv.gz', PEOPLE_GZIP, '7'],
    ['a.csv.zst', PEOPLE_ZSTD, '7'],
    ['misnamed.csv', PEOPLE_ZSTD, '7'],
    ['members.csv.gz', Buffer.concat([PEOPLE_GZIP, gzipSync('8,hal\n'), Buffer.alloc(9)]), '8'],
    ['frames.csv.zst', Buffer.concat([PEOPLE_ZSTD, PEOPLE_ZSTD]), '14'],
  ])('%s', async (name, content, count) => {
    expect(await over({ [name]: content }).rows(`SELECT count(*) FROM '@/${name}'`)).toEqual([[count]]);
  });

  test.each([
    ['a.csv.gz', PEOPLE_GZIP],
    ['a.csv.zst', PEOPLE_ZSTD],
  ])('%s is an error wherever it is cut, or if a byte is wrong', async (name, content) => {
    const db = new Database();
    const cuts = Array.from(content, (_, length) => content.subarray(0, length));
    for (const damaged of [...cuts, flipped(content, 30)]) {
      db.registerFile(name, damaged);
      await expect(db.query(`FROM '${name}'`)).rejects.toThrow(new RegExp(`${name}.*truncated or corrupt`));
    }
  });

  test.each([
    ['bomb.arrow.gz', gzipSync(Buffer.alloc(30e6))],
    ['bomb.jsonl.gz', gzipSync(Buffer.alloc(30e6, 'x').fill('"', 0, 1))],
    ['window.csv.zst', Uint8Array.of(0x28, 0xb5, 0x2f, 0xfd, 0, 16 << 3, 1, 0, 0)],
  ])('%s stops at the memory limit', async (name, content) => {
    const { query, rows } = over({ [name]: content }, { memoryLimit: '16MB' });
    await expect(query(`FROM '@/${name}'`)).rejects.toMatchObject({ code: 'MEMORY' });
    expect(await rows('SELECT 1')).toEqual([['1']]);
  });
});

describe('several files', () => {
  test('columns are matched by name', async () => {
    const { rows } = over({ 'a.csv': 'x,y\n1,a\n', 'b.csv': 'Y,x\nb,2\n', 'empty.csv': '', 'head.csv': 'x,y\n' });
    expect(await rows("SELECT x + 1, y FROM '@/*.csv'")).toEqual([
      ['2', 'a'],
      ['3', 'b'],
    ]);
  });

  test('a missing column needs union_by_name', async () => {
    const { folder, query, rows } = over({ 'a.csv': 'x\n1\n', 'b.csv': 'x,y\n2,3\n' });
    await expect(query("FROM '@/*.csv'")).rejects.toThrow(/b\.csv' has a column "y".*union_by_name/);
    expect(await rows("FROM read_csv('@/*.csv', union_by_name = true, filename = true)")).toEqual([
      ['1', null, `${folder}/a.csv`],
      ['2', '3', `${folder}/b.csv`],
    ]);
  });

  test.each([
    ['1', '2.5', 'DOUBLE', ['1.0', '2.5']],
    ['1.50', '007', 'VARCHAR', ['1.50', '007']],
    ['TRUE', '1', 'VARCHAR', ['TRUE', '1']],
    ['2024-01-02', '2024-01-02 03:04:05', 'TIMESTAMP', ['2024-01-02 00:00:00', '2024-01-02 03:04:05']],
    ['', '2', 'BIGINT', [null, '2']],
  ])('"%s" in one and "%s" in another make %s', async (first, second, type, values) => {
    const { query } = over({ 'a.csv': `k,v\n1,${first}\n`, 'b.csv': `k,v\n2,${second}\n` });
    const result = await query("SELECT v FROM '@/*.csv'");
    expect([result.columns[0].type, result.textRows().flat()]).toEqual([type, values]);
  });

  test('digits lost to another file are reported', async () => {
    const result = await over({ 'a.csv': 'v\n9007199254740993\n', 'b.csv': 'v\n0.5\n' }).query("FROM '@/*.csv'");
    expect(result.warnings.join()).toMatch(/9007199254740993.*a\.csv.*loses digits/);
  });

  test('a late value in one file changes how all are read', async () => {
    const { rows } = over({ 'a.csv': 'v\n1.50\n', 'b.csv': `v\n${'2.5\n'.repeat(400_000)}007\n` });
    expect(await rows("SELECT DISTINCT v FROM '@/*.csv' ORDER BY v")).toEqual([['007'], ['1.50'], ['2.5']]);
  });

  test('JSON files share their keys at every depth', async () => {
    const { rows } = over({ 'a.json': '{"p":{"x":1.50}}', 'b.json': '{"p":{"y":2,"x":"a"},"q":3}', 'c.json': '[]' });
    expect(await rows("SELECT p.x, p.y, q FROM '@/*.json'")).toEqual([
      ['1.50', null, null],
      ['a', '2', '3'],
    ]);
  });
});

describe('key=value folders', () => {
  const files = {
    't/year=2023/month=01/city=A%2FB/0.csv': 'n\n1\n',
    't/year=2024/month=12/city=__HIVE_DEFAULT_PARTITION__/0.csv': 'n\n2\n',
    't/_SUCCESS': '',
  };

  test('they are columns', async () => {
    const { query } = over(files);
    expect((await query("FROM '@/t'")).rows()).toEqual([
      { n: 1, year: 2023, month: '01', city: 'A/B' },
      { n: 2, year: 2024, month: '12', city: null },
    ]);
    expect((await query("FROM read_csv('@/t', hive_partitioning = false)")).rows()).toEqual([{ n: 1 }, { n: 2 }]);
  });

  test('a filter skips their files', async () => {
    const lateFault = `${'{"n":1}\n'.repeat(50_000)}{oops`;
    const { query, rows } = over({ 'year=2023/0.jsonl': lateFault, 'year=2024/0.jsonl': '{"n":2}' });
    expect(await rows("SELECT sum(n) FROM '@/*/*.jsonl' WHERE year > 2023")).toEqual([['2']]);
    await expect(query("SELECT sum(n) FROM '@/*/*.jsonl'")).rejects.toThrow(/line 50001/);
  });
});

describe('the option files', () => {
  function confined() {
    const folder = scratchFolder({ 'in/a.csv': 'n\n1\n', 'inner/s.csv': 'n\n2\n', 'out/s.csv': 'n\n2\n' });
    symlinkSync(`${folder}/out`, `${folder}/in/door`);
    symlinkSync(`${folder}/out/s.csv`, `${folder}/in/link.tsv`);
    symlinkSync(`${folder}/out/new.csv`, `${folder}/in/dangling`);
    const db = new Database({ files: [`${folder}/in`] });
    return { folder, query: (sql) => db.query(sql.replaceAll('@', folder)) };
  }

  test('an allowed folder can be read and written', async () => {
    const { query } = confined();
    await query("COPY (FROM '@/in/../in/a.csv') TO '@/in/b.csv'");
    expect((await query("FROM '@/in/**/*.csv'")).textRows()).toEqual([['1'], ['1']]);
  });

  test.each([
    "FROM '@/out/s.csv'",
    "FROM '@/out/absent.csv'",
    "FROM '@/inner/s.csv'",
    "FROM '@/in/../out/s.csv'",
    "FROM '@/in/door/s.csv'",
    "FROM '@/in/door/../out/s.csv'",
    "FROM '@/in/absent/../door/s.csv'",
    "FROM '@/in/link.tsv'",
    "FROM '@/in/*.tsv'",
    "FROM '@/in/*/s.csv'",
    "FROM '@/*/a.csv'",
    'FROM stdin',
    "COPY (SELECT 1) TO '@/out/new.csv'",
    "COPY (SELECT 1) TO '@/in/door/new.csv'",
    "COPY (SELECT 1) TO '@/in/dangling'",
    "COPY (SELECT 1) TO '@/in/link.tsv'",
  ])('%s is denied', async (sql) => {
    const { folder, query } = confined();
    await expect(query(sql)).rejects.toMatchObject({ code: 'PERMISSION' });
    expect(readdirSync(`${folder}/out`)).toEqual(['s.csv']);
    expect(readFileSync(`${folder}/out/s.csv`, 'utf8')).toBe('n\n2\n');
  });

  test('false leaves only registered files', async () => {
    const { folder, db, query, rows } = over({ 'a.csv': 'n\n1\n' }, { files: false });
    db.registerFile('b.csv', Buffer.from('n\n2\n'));
    expect(await rows("FROM 'b.csv'")).toEqual([['2']]);
    await expect(query("FROM '@/a.csv'")).rejects.toMatchObject({ code: 'PERMISSION' });
    await expect(query("COPY (SELECT 1) TO '@/c.csv'")).rejects.toMatchObject({ code: 'PERMISSION' });
    expect(existsSync(`${folder}/c.csv`)).toBe(false);
  });
});
