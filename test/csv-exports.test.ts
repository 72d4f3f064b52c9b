import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { workspace } from './columnar-support.js';

const { db, save } = workspace();

/** The result as lines of cells, with the names first. */
async function run(sql: string) {
  const result = await db.query(sql);
  const lines = [result.columns.map(({ name }) => name), ...result.textRows()].map((cells) => cells.join('|'));
  return { table: lines.join('\n'), warnings: result.warnings.join('\n') };
}

function read(content: string, options = '', list = '*') {
  db.registerFile('a.csv', Buffer.from(content));
  return run(`SELECT ${list} FROM read_csv('a.csv'${options && `, ${options}`})`);
}

const readAsInspected = async () => run((await db.inspect('a.csv')).sql);

const HEADER = 'day,what,sum\n';
const ROWS = '2031-03-14,tea,-4.25\n2031-03-15,pay,19.5\n2031-03-17,jam,-2.0\n';
const CLEAN = HEADER + ROWS;
const TABLE = CLEAN.trim().replaceAll(',', '|');
const between = (line: string) => CLEAN.replace('2031-03-15', `${line}\n$&`);

describe('lines that are no part of the table', () => {
  it.each<[string, string, RegExp]>([
    [
      'keys and values',
      `Account:,55501\n\nFrom:,2031-03-01\n\n${CLEAN}`,
      /line 1: "Account:, 55501" .* line 3.*skip = 0/,
    ],
    ['padded keys and values', `Owner,Ann,\nBank,Guild,\n,,\n${CLEAN}`, /line 1: .*down to line 3/],
    ['a title that is wider', `Run 7,Monday, 3 March, by Bo\n${CLEAN}`, /line 1: "Run 7, Monday.* a title/],
    ['a summary table', `item,sum\nin,19.5\nout,-6.25\n\n${CLEAN}`, /line 1: "item, sum".*skip and skip_footer/],
    ['many comments', `${'# made by a probe, type 4\n'.repeat(60)}${CLEAN}`, /down to line 60/],
    ['names of groups', `booking,,money\n${CLEAN}`, /line 1: "booking, money" was skipped/],
    ['units', `${HEADER},,[EUR]\n${ROWS}`, /line 2: "\[EUR\]" was skipped as units.*skip = 0/],
    ['a rule', `${HEADER}---,----,---\n${ROWS}`, /line 2: .* units/],
    ['a comment between rows', between('# paused'), /line 3: this comment.*comment = ''/],
    ['the header again', between(HEADER.trim()), /line 3: the header is repeated.*skip_repeated_headers/],
    ['the header again, with its mark', between(`\ufeff${HEADER.trim()}\r`), /line 3: the header is repeated/],
    ['a total', `${CLEAN}Total,,13.25\n`, /line 5: "Total, 13.25" was skipped as a footer.*skip_footer = 0/],
    ['a balance', `${CLEAN}\n,Closing balance,113.25\n`, /line 6: "Closing balance.*skip_footer = 1 /],
    ['a balance carried forward', `${CLEAN},Balance carried forward,113.25\n`, /line 5: "Balance carried/],
    ['a total among dashes', `${CLEAN}--,Account Total,13.25\n`, /line 5: .*Account Total.* skipped/],
    ['a sum without a label', `${CLEAN},,13.25\n`, /line 5: "13.25" was skipped/],
    ['a disclaimer', `${CLEAN}\n"No advice, and no offer."\n\nPrinted 3/20/2031\n`, /line 6: .*skip_footer = 3 /],
    ['a count of rows', `${CLEAN}(3 rows)\n`, /line 5: "\(3 rows\)"/],
    ['a total above empty rows', `${CLEAN},,\nSumme,,13.25\n,,\n,,\n`, /line 6: "Summe/],
    ['a second table', `${CLEAN},,\nFees,,\nday,kind,fee\n2031-03-31,card,1\n`, /line 6: "Fees"/],
    ['a long second table', `${CLEAN}\nfee,n\n${'card,1\n'.repeat(300)}`, /line 6: "fee, n".*skip_footer = 301 /],
    ['a code fence', `\`\`\`csv\n${CLEAN}\`\`\`\n`, /line 1: .*title[\s\S]*line 6: .*footer/],
  ])('%s', async (_, content, warning) => {
    expect(await read(content)).toEqual({ table: TABLE, warnings: expect.stringMatching(warning) });
    expect(await readAsInspected()).toEqual({ table: TABLE, warnings: '' });
  });

  it.each([
    ['skip = 0', `${HEADER},,[EUR]\n${ROWS}`],
    ["comment = ''", between('# paused')],
    ['skip_repeated_headers = false', between(HEADER.trim())],
    ['skip_footer = 0', `${CLEAN}Total,,13.25\n`],
    ['auto_detect = false, header = true', `${CLEAN}Total,,13.25\n`],
  ])('are kept by %s', async (options, content) => {
    expect((await read(content, options, 'count(*) n')).table).toBe('n\n4');
  });

  it.each([
    ["comment = '%'", `% a,"b\n${between('% x,y,z')}%`],
    ['skip_footer = 2', `${CLEAN}2031-04-01,x,1\n"never closed\n\n`],
    ['skip_repeated_headers = true', between(HEADER.trim())],
  ])('are skipped quietly by %s', async (options, content) => {
    expect(await read(content, options)).toEqual({ table: TABLE, warnings: '' });
  });

  // The first block ends at 256 KB, and takes a rest of up to 16 KB with it.
  it.each([52_427, 55_704, 55_712])('are found after %i rows', async (count) => {
    const rows = 'ab,2\n'.repeat(count);
    const content = `k,n\n${rows.slice(0, 200_000)}k,n\n${rows.slice(200_000)}Total,${2 * count}\n`;
    const { table, warnings } = await read(content, '', 'sum(n) n');
    expect(table).toBe(`n\n${2 * count}`);
    expect(warnings).toMatch(new RegExp(`line 40002: the header[^]*line ${count + 3}: "Total`));
  });

  it('are not the many rows below a merged cell', async () => {
    const content = `k,n\na,1\nb,1\n\nc,1\n${',1\n'.repeat(20_000)}`;
    expect(await read(content, '', 'sum(n) n')).toEqual({ table: 'n\n20003', warnings: '' });
  });

  it('are counted by skip_footer across blocks', async () => {
    const content = `k,n\n${'ab,2\n'.repeat(40_000)}${'a note\n'.repeat(30_000)}`;
    expect(await read(content, 'skip_footer = 30000', 'sum(n) n')).toEqual({ table: 'n\n80000', warnings: '' });
  });
});

describe('what could be data is kept with a warning, and inspect settles it', () => {
  it.each<[string, string, number, RegExp, string]>([
    ['a total that does not add up', 'k,n\na,1\nb,2\nTotal,9\n', 3, /line 4: .*skip_footer = 1/, 'k|n\na|1\nb|2'],
    ['subtotals', 'k,s,n\na,x,1\nSubtotal,,1\nb,y,2\n', 3, /line 3: .*may be a total/, 'k|s|n\na|x|1\nb|y|2'],
    ['a closing balance with a date', `${CLEAN}2031-03-31,Closing balance,113.25\n`, 4, /line 5: .*a total/, TABLE],
    ['an opening balance', `${HEADER}2031-03-01,Opening balance,100\n${ROWS}`, 4, /line 2: .*opening balance/, TABLE],
    [
      'both balances',
      `${HEADER}2031-03-01,Opening balance,100\n${ROWS}2031-03-31,Closing balance,113.25\n`,
      4,
      /line 2: .*opening.*line 6: .*skipped/s,
      TABLE,
    ],
    [
      'an opening balance at the end',
      `${CLEAN}2031-03-01,Balance brought forward,100\n`,
      4,
      /line 5: .*a total/,
      TABLE,
    ],
    [
      'an early subtotal',
      `k,n\n${'a,1\n'.repeat(50)}Subtotal,50\n${'a,1\n'.repeat(250)}`,
      301,
      /line 52: .*a total/,
      `k|n${'\na|1'.repeat(300)}`,
    ],
    [
      'an early total of a group',
      `k,n\na,1\na,1\nEast Total,2\n${'a,1\n'.repeat(98)}`,
      101,
      /line 4: .*a total/,
      `k|n${'\na|1'.repeat(100)}`,
    ],
    ['percentages among words', 'k,n\na,12%\nb,none\nc,(0.5 %)\n', 3, /is not a number/, 'k|n\na|0.12\nb|\nc|-0.005'],
    ['a sum under any label', `${CLEAN},Net change,13.25\n`, 4, /line 5: .*a total/, TABLE],
    ['sums of two rows', 'k,m,n\na,1,2\nb,3,4\n,4,6\n', 3, /line 4: .*a total/, 'k|m|n\na|1|2\nb|3|4'],
    ['a sum of all', 'k,n\na,1\nb,2\nAll,3\n', 3, /line 4: .*a total/, 'k|n\na|1\nb|2'],
    [
      'a total with its currency',
      'k,c,n\na,EUR,1\nb,EUR,2\nTotal,EUR,3\n',
      3,
      /line 4: .*a total/,
      'k|c|n\na|EUR|1\nb|EUR|2',
    ],
    ['questions', `${HEADER}When?,What?,How much?\n${ROWS}`, 4, /line 2: .*heading/, TABLE],
    ['numbered columns', 'k,1,2,3\na,7,5,9\nb,4,8,6\n', 3, /line 1: .*header = true/, 'k|1|2|3\na|7|5|9\nb|4|8|6'],
    ['single quotes', "n,w\n1,'ta'\n2,'ko'\n", 2, /quote = ''''/, 'n|w\n1|ta\n2|ko'],
    ['two stray quotes', 'n\tw\n1\t"a\n2\tb\n3\tc"\n', 1, /line 2: .*quote = ''/, 'n|w\n1|"a\n2|b\n3|c"'],
    ['row labels', '"x" "y"\n"r 1" 1 2\n"r 2" 3 4\n', 2, /row labels/, 'column0|x|y\nr 1|1|2\nr 2|3|4'],
    ['a header like data', '7,2,x\n2,3,5\n3,4,6\n', 2, /line 1: .*header = false/, '7|2|x\n2|3|5\n3|4|6'],
    ['aligned columns', 'year  ppm\n2030    4\n2031   12\n', 2, /delim = ' \+'/, 'year|ppm\n2030|4\n2031|12'],
    ['lists', 'n,v\n1,"101,102"\n2,"205,310,412"\n', 2, /"v" was read as 101102/, 'n|v\n1|101,102\n2|205,310,412'],
    ['two-digit years', 'd,n\n12/30/30,1\n1/15/31,2\n', 2, /line 2: .*dateformat/, 'd|n\n2030-12-30|1\n2031-01-15|2'],
    ['two orders of dates', 'a,b\n13.02.31,2/13/31\n', 1, /dateformat/, 'a|b\n2031-02-13|2031-02-13'],
    ['serial dates', 'date,n\n45322,1\n45323,2\n', 2, /line 2: .*serial/, 'date|n\n2024-01-31|1\n2024-02-01|2'],
    ['serial times', 'date;n\n45322,75;1\n', 1, /serial/, 'date|n\n2024-01-31 18:00:00|1'],
    ['hours and minutes', 't,n\n9:30,1\n23:00,2\n', 2, /"9:30" is not a time/, 't|n\n09:30:00|1\n23:00:00|2'],
    ['dollars', 'k,n\na,"$1,200.50"\nb,($4.25)\n', 2, /types/, 'k|n\na|1200.50\nb|-4.25'],
    ['euros and percent', 'a;b\n1.200,50 €;12,5 %\n4,25- €;3 %\n', 2, /types/, 'a|b\n1200.50|0.125\n-4.25|0.03'],
    ['words for nothing', 'k;n\na;(1.200,5 €)\nb;none\nc;2 €\n', 3, /is not a number/, 'k|n\na|-1200.5\nb|\nc|2.0'],
    ['long fractions', 'n\n0.12345678901234567891\n', 1, /loses digits/, 'n\n0.12345678901234567891'],
  ])('%s', async (_, content, count, warning, clean) => {
    const { table, warnings } = await read(content, '', 'count(*) n, count(COLUMNS(*))');
    expect([table.split('\n').at(-1)?.split('|')[0], warnings]).toEqual([
      String(count),
      expect.stringMatching(warning),
    ]);
    expect(await readAsInspected()).toEqual({ table: clean, warnings: '' });
  });
});

it.each([
  ['a shop named Total', 'brand,city,l\nShell,Lyon,40\nEsso,Bern,20\nTotal,Cork,35\n'],
  [
    'a sale at Total with no note',
    'day,shop,l,note\n2031-03-01,Esso,40,x\n2031-03-02,Agip,35,y\n2031-03-03,Total,52,\n',
  ],
  ['Total as the third of three', 'id,shop\n1,Esso\n2,Agip\n3,Total\n'],
  ['Total among many shops', `brand,l\n${'Shell,40\nEsso,20\nTotal,35\n'.repeat(60)}Agip,1\n`],
  ['a film with no date', 'title,out,stars\nAlien,1979-05-25,8.5\nHeat,1995-12-15,8.3\nTotal Recall,,7.5\n'],
  ['a grade', 'id,grade,day\n1,good,2031-03-01\n2,bad,2031-03-02\n3,average,\n'],
  ['a mean that is the sum', 'name,v\nmin,1\nmax,3\nmean,4\n'],
  ['pages', 'name,views\nPage 1,10\nPage 2,20\nPage 3,\n'],
  ['ids that add up, in a row with gaps', 'k,n,id\na,7,1\nb,9,2\n,4,3\n'],
  ['a long name below a row of NULLs', 'k,n\ntea,1\njam,2\n,\nNew York City,\n,5\n'],
  ['a row of NULLs', between(',,')],
  ['gaps below a row of NULLs', 'name,city,n\nAl,Rome,1\nBo,Oslo,2\n,,\nCy Do,,\n,New York,\n'],
  ['a film', 'title,year\nAlien,1979\nHeat,1995\nTotal Recall,1990\n'],
  ['statistics', 'name,v\nmin,1\nmax,9\nmean,5\n'],
  ['a last value that is the sum', 'who,n\nann,2\nbo,3\ncy,5\n'],
  ['a last row without its key', 'id,name,n\n1,a,5\n2,b,6\n,c,7\n'],
  ['a last row with only its key', 'name,n\nann,1\nbo,2\n\ncy,\n'],
  ['groups', 'name,city\nann,Cork\nbo,Lyon\n\ncy,Bern\ndi,Cork\n'],
  ['doubled line ends', 'a,b\r\r\nx,1\r\r\ny,2\r\r\nz,3\r\r\n'],
  ['hash tags', 'tag,n\n#bees,4\n#honey,9\n'],
  ['apostrophes', "id,line\n1,'tis so\n2,the bees'\n"],
  ['words in one column', 'full name\nAnn Lee\nBo Kim\n'],
  ['versions', 'v,n\n1.4.20,1\n2.10.11,2\n'],
  ['a row like the header', 'abc,n\nabc,1\nabd,2\n'],
])('a clean file with %s has no warning and loses no row', async (_, content) => {
  const table = content
    .trim()
    .replace(/[\r\n]+/g, '\n')
    .replaceAll(',', '|');
  expect(await read(content)).toEqual({ table, warnings: '' });
});

it.each([
  'name,age,a,b\nAl Bo,4,5,1\nCy Do,5,6,1\nEd Fu,unknown,,\n',
  'name,size\n,unknown\nb,4\nc,5\n',
  'a,b\nTBD,TBD\n1,4\n2,5\n',
])('a word for a missing value loses no row of %j', async (content) => {
  expect((await read(content, '', 'count(*) n')).table).toBe('n\n3');
});

describe('cells', () => {
  it.each([
    ['t\n9:30:00\n23:00:00\n1:05 PM\n', '', 't\n09:30:00\n23:00:00\n13:05:00'],
    ['a,b\n+410.25,+5\n+25.5,-3\n', '', 'a|b\n410.25|5\n25.5|-3'],
    ['a,b\n+4915112345678,1\n', '', 'a|b\n+4915112345678|1'],
    ['zip,f\n="00417",=A1\n"=""09020""","=""a"""\n', '', 'zip|f\n00417|=A1\n09020|="a"'],
    ['zip,n\n="00417",1\n', 'all_varchar = true', 'zip|n\n="00417"|1'],
    [
      'p,q\n-$4.25,12%\n"($1,200.00)",7 %\n',
      "types = ['DECIMAL(9,2)', 'DECIMAL(3,2)']",
      'p|q\n-4.25|0.12\n-1200.00|0.07',
    ],
    ['k;p\na;1.200,50 €\nb;3 €\n', "types = {'p': 'DOUBLE'}", 'k|p\na|1200.5\nb|3.0'],
    [
      '3/4/31,SHOP,-$4.25\n3/5/31,PAY,$9.00\n',
      'all_varchar = true',
      'column0|column1|column2\n3/4/31|SHOP|-$4.25\n3/5/31|PAY|$9.00',
    ],
    [',0,1\n0,0.5,7\n', '', 'column0|0|1\n0|0.5|7'],
    ['Café Total ($),2nd,a b,A  B\n1,2,3,4\n', 'normalize_names = true', 'cafe_total|_2nd|a_b|a_b_1\n1|2|3|4'],
  ])('%j with %j', async (content, options, table) => {
    expect(await read(content, options)).toEqual({ table, warnings: '' });
  });

  it.each(['INTEGER', 'DECIMAL(5,1)'])('are not rounded to %s if they are percentages', async (type) => {
    await expect(read('k,p\na,12%\n', `types = {'p': '${type}'}`)).rejects.toThrow(/line 2: .*12% is 0.12/);
  });

  it('are written as a cast spells them', async () => {
    const numbers = `SELECT (i - 500) * 10 ** (i % 23 - 9) AS x, i FROM range(1000) t(i)`;
    const cells = `x, -x, round(x, 2), x::DECIMAL(18,2), (x % 1e6)::DECIMAL(15,9), x::DECIMAL(18,0), (x % 1)::DECIMAL(13,12),
      DATE '0001-01-01' + ((i - 9) * 4001)::INTEGER`;
    const query = `SELECT ${cells} FROM (${numbers})`;
    const path = save('written.csv', new Uint8Array());
    await db.query(`COPY (${query}) TO '${path}' (HEADER false)`);
    const expected = (await db.query(query)).textRows().map((row) => `${row.join()}\n`);
    expect(readFileSync(path, 'utf8')).toBe(expected.join(''));
  });

  it('stay text, with a warning, if all are whole and have a plus sign', async () => {
    expect(await read('v\n+44\n+1\n')).toEqual({
      table: 'v\n+44\n+1',
      warnings: expect.stringMatching(/may be a code/),
    });
  });

  it('have thousands separators past the sample, if the option says so', async () => {
    const content = `k;n\n${'a;2.5\n'.repeat(50_000)}b;1,000.5\n`;
    expect((await read(content, "thousands = ',', types = {'n': 'DOUBLE'}", 'max(n) n')).table).toBe('n\n1000.5');
  });

  it.each([300, 50_000])('make a column of an unnamed one, after %i rows', async (count) => {
    const content = `k,n,,\n${'ab,5,,\n'.repeat(count)}c,7,,kettle\n`;
    expect(await read(content, '', 'max(COLUMNS(*))')).toEqual({
      table: 'k|n|column2|column3\nc|7||kettle',
      warnings: '',
    });
  });
});

it('a file with only a header gives no rows, whatever is done with its columns', async () => {
  await read('id,day,price\n');
  const sql = "SELECT year(day) y, sum(price * 2) s FROM 'a.csv' WHERE id > 3 AND id LIKE 'a%' GROUP BY 1";
  expect((await run(sql)).table).toBe('y|s');
  expect((await db.query("FROM 'a.csv'")).columns[0].type).toBe('VARCHAR');
});

describe('a glob', () => {
  const over = (files: Record<string, string>, sql: string) => {
    for (const [name, content] of Object.entries(files)) db.registerFile(name, Buffer.from(content));
    return run(sql);
  };

  it.each([
    ['03/04/2031', '25/04/2031', '2031-04-03'],
    ['03/04/2031', '04/25/2031', '2031-03-04'],
    ['03/04/2031', `${'05/05/2031;1\n'.repeat(25_000)}25/05/2031`, '2031-04-03'],
    ['1.250', '7.000,5', '1250.0'],
    ['1,250', '2.5', '2.5'],
  ])('has one guess, for %j and others', async (first, second, least) => {
    const files = { 'm1.csv': `v;n\n${first};1\n`, 'm2.csv': `v;n\n${second};1\n` };
    expect(await over(files, "SELECT min(v) v FROM 'm*.csv'")).toEqual({ table: `v\n${least}`, warnings: '' });
  });

  it('makes no guess where its files disagree', async () => {
    const files = { 'd1.csv': 'v\n03/04/2031\n', 'd2.csv': 'v\n25/04/2031\n', 'd3.csv': 'v\n04/25/2031\n' };
    const { table, warnings } = await over(files, "SELECT min(v) v FROM 'd*.csv'");
    expect([table, warnings]).toEqual(['v\n03/04/2031', expect.stringMatching(/d1.csv.*dateformat/)]);
  });

  it('takes the types of its folders from hive_types', async () => {
    const files = { 'p/month=02/t.csv': 'n\n1\n', 'p/month=10/t.csv': 'n\n2\n' };
    const from = (types: string) => `FROM read_csv('p/*/t.csv', hive_types = ${types})`;
    expect((await over(files, `${from("{'Month': 'INTEGER'}")} WHERE month < 3`)).table).toBe('n|month\n1|2');
    await expect(run(from("{'month': 'DATE'}"))).rejects.toThrow(/month=02 does not fit/);
    await expect(run(from("{'moth': 'INTEGER'}"))).rejects.toThrow(/Did you mean "month"/);
  });
});
