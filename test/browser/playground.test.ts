import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Database } from 'skep';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { BUNDLERS, Playground } from './playground-page.js';
import { launch, serve } from './site.js';

const STRICT = { 'content-security-policy': "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:" };
const ENDLESS = 'SELECT sum(i % 7) FROM range(1000000000000) t(i)';
const REVENUE = `SELECT category, count(*), sum(quantity * price) AS revenue, max(date)
  FROM 'orders.csv' o JOIN 'products.arrow' p ON o.product_id = p.id
  WHERE regexp_matches(city, '^\\p{Lu}\\p{Latin}+$') AND quantity BETWEEN 2 AND 8 GROUP BY category ORDER BY category`;
const DATA = Object.fromEntries(['orders.csv', 'products.arrow'].map((name) => [name, readFileSync(`data/${name}`)]));

const folder = mkdtempSync(join(tmpdir(), 'skep-browser-'));
const inNode = new Database({ threads: 1 });
const bundles = new Map();
const soon = (read) => expect.poll(read, { timeout: 30_000 });
let browser = null;
let app: Playground = null;
let page: Playground['page'] = null;

beforeAll(async () => {
  for (const [name, content] of Object.entries(DATA)) inNode.registerFile(name, content);
  browser = await launch();
});

afterEach(() => expect(app.faults.splice(0)).toEqual([]));

afterAll(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/** The tests of a group share one page. */
function openPage(bundler, headers, viewport?) {
  beforeAll(async () => {
    if (!bundles.has(bundler)) bundles.set(bundler, BUNDLERS[bundler](join(folder, bundler)));
    await bundles.get(bundler);
    const site = await serve(join(folder, bundler), headers);
    app = await Playground.open(browser, site.url, viewport);
    page = app.page;
    return () => page.close().finally(site.close);
  });
}

describe.each([
  ['Vite', 'no policy', {}],
  ['Vite', 'a strict policy', STRICT],
  ['esbuild', 'a strict policy', STRICT],
])('bundled by %s, under %s', (bundler, _policy, headers) => {
  openPage(bundler, headers);

  test('opens with rows and a styled editor, and has the engine in a worker', async () => {
    expect(await app.cells()).toHaveLength(5);
    expect(await page.textContent('#status')).toMatch(/^5 rows in [\d,]+ ms$/);
    const keyword = page.locator('.cm-line span', { hasText: 'SELECT' });
    expect(await keyword.evaluate((span) => getComputedStyle(span).fontWeight)).toBe('600');
    expect(page.workers()).toHaveLength(1);
  });

  test('gives the answers that Node gives, from CSV, Arrow and Parquet', async () => {
    await app.add({ ...DATA, 'orders.parquet': await (await inNode.query("FROM 'orders.csv'")).toBytes('parquet') });
    const expected = (await inNode.query(REVENUE)).textRows();
    expect(expected.length).toBeGreaterThan(1);
    expect(await app.rowsOf(REVENUE)).toEqual(expected);
    expect(await app.rowsOf(REVENUE.replace('.csv', '.parquet'))).toEqual(expected);
  });
});

describe('the way of a query', () => {
  openPage('Vite', STRICT);

  test('has the syntax tree, the descs and each rewrite', async () => {
    await app.screenshot('rows');
    await app.tab('Syntax');
    await app.shows('#syntax li li li .chip', 'call upper');
    await app.screenshot('syntax');
    await app.tab('Descs');
    await app.shows('#descs .node', /^kgExprNodeColumnDescDECIMAL\(4,1\)$/);
    await app.screenshot('descs');
    await app.tab('Rules');
    await app.shows('#rules .step:has-text("ConstantFolding") mark', 'kg > 20');
    await app.screenshot('rules');
  });

  test('has rows and time for each operator and each term', async () => {
    await app.tab('Plan');
    await app.shows('#plan .measured', /^TableScan harvests.*50,000 rows[\d.]+ ms$/);
    await app.shows('#plan .term', /kg > 20.*[\d,]+ → [\d,]+ rows[\d.]+ ms$/);
    await app.shows('#plan .pipeline', 'ReduceSink');
    await app.screenshot('plan');
  });

  test('the lab measures the query, and its order can be taken and undone', async () => {
    const sql = "SELECT count(*) FROM harvests WHERE md5(repeat(hive || day, 30)) LIKE '%a%' AND kg > 24.5";
    await app.write(sql);
    await app.tab('Lab');
    await app.press('Run the lab');
    await app.shows('#report h3', 'AND of 2 terms on harvests');
    await app.screenshot('lab');
    expect(String(await app.download('Download it as a page'))).toContain('<title>Skep predicate lab</title>');
    await app.press('Use this order');
    await soon(() => app.draft()).toContain('WHERE kg > 24.5 AND md5');
    await page.press('.cm-content', 'ControlOrMeta+z');
    expect(await app.draft()).toBe(sql);
    await app.write(`${sql}1`);
    await app.press('Use this order');
    await soon(() => app.draft()).toContain(`${sql}1;\n\nSELECT count(*) FROM harvests WHERE kg > 24.5 AND md5`);
  });

  test('draws a query with a Hive variable, and a string of several lines as one', async () => {
    await app.run(`SET dialect = 'hive'; SET hivevar:n=3; SELECT 'a\n  Filter b' FROM harvests WHERE kg > \${n} + 1`);
    await app.tab('Rules');
    await app.shows('#rules .step:has-text("ConstantFolding") mark', 'kg > 4');
    expect(await page.locator('#rules .chip', { hasText: /^Filter b/ }).count()).toBe(0);
    await app.run("SET dialect = 'standard'");
  });

  test('neither the plan nor the lab repeats a change', async () => {
    await app.run('CREATE TABLE t (n INTEGER); INSERT INTO t SELECT i FROM range(9) r(i) WHERE i > 1 AND i % 2 = 0');
    await app.tab('Plan');
    await app.shows('#plan .measured', /about \d+ rows/);
    await app.tab('Lab');
    await app.press('Run the lab');
    await app.shows('#report h3', 'AND of 2 terms');
    expect(await app.rowsOf('SELECT count(*) FROM t')).toEqual([['4']]);
  });
});

describe('the editor and the rows', () => {
  openPage('Vite', STRICT);

  test('completes tables, files and columns', async () => {
    await app.add({ 'bees.csv': 'wing span,n\n1,2\n' });
    for (const [before, typed, option, expected] of [
      ['FROM ', 'harv', 'harvests', 'FROM harvests'],
      ['FROM ', "'be", 'bees.csv', "FROM 'bees.csv'"],
      ["FROM 'bees.csv' b SELECT ", 'b.win', 'wing span', `FROM 'bees.csv' b SELECT b."wing span"`],
    ]) {
      await app.write(before);
      await page.keyboard.type(typed);
      await app.shows('.cm-tooltip-autocomplete li:first-child', option);
      await page.keyboard.press('Tab');
      expect(await app.draft()).toBe(expected);
    }
  });

  test('marks an error in place, and words it for the page', async () => {
    await app.run('SELECT day,\n  sight FROM harvests');
    expect(await page.textContent('#error')).toMatch(/^Unknown column.*Line 2$/);
    expect(await page.textContent('.cm-lintRange-error')).toBe('sight');
    for (const [sql, advice] of [
      ["FROM 'elsewhere.parquet'", 'choose Add files'],
      ['FROM Bees', "in quotes: 'bees.csv'"],
      ['SELECT "nothing"', "SET dialect = 'hive'"],
      ["COPY harvests TO 'a.csv'", 'download its rows'],
    ]) {
      await app.run(sql);
      expect(await page.textContent('#error')).toContain(advice);
    }
  });

  test('scrolls to the last of three million rows, under fixed headings', async () => {
    await app.rowsOf('SELECT i FROM range(3000000) t(i)');
    const heading = page.locator('#rows thead');
    const before = await heading.boundingBox();
    await page.locator('#rows .grid').evaluate((grid) => grid.scrollTo(0, grid.scrollHeight));
    await soon(async () => (await app.cells()).at(-1)).toEqual(['2999999']);
    expect((await heading.boundingBox()).y).toBeCloseTo(before.y, 0);
    const [last, grid] = await Promise.all(
      ['tbody tr:last-child', '.grid'].map((part) => page.locator(`#rows ${part}`).boundingBox()),
    );
    expect(last.y + last.height).toBeLessThanOrEqual(grid.y + grid.height + 1);
    for (const key of ['End', 'ArrowUp']) await page.press('#rows .grid', key);
    expect(await page.textContent('#rows .active')).toBe('2999998');
    const [[top]] = await app.cells();
    await page.hover('#rows .grid');
    await page.mouse.wheel(0, -56);
    await soon(async () => Number((await app.cells())[0][0])).toBe(Number(top) - 2);
  });

  test('shows a long cell in full, by mouse and by keyboard', async () => {
    await app.rowsOf("SELECT repeat('honey ', 2000) || 'end' AS note");
    for (const open of [() => page.click('#rows td.long'), () => page.press('#rows .grid', 'Enter')]) {
      await open();
      expect(await page.inputValue('#cell-text')).toBe(`${'honey '.repeat(2000)}end`);
      await app.press('Close');
    }
  });

  test('downloads every row as CSV, Parquet and Arrow, and no formula for Excel', async () => {
    const sql =
      "SELECT i, '=1+' || i AS text, DATE '2024-02-28' + CAST(i % 3 AS INTEGER) AS day FROM range(20000) t(i)";
    await app.rowsOf(sql);
    const expected = (await inNode.query(sql)).textRows();
    for (const label of ['CSV', 'Parquet', 'Arrow']) {
      const name = `result.${label.toLowerCase()}`;
      inNode.registerFile(name, await app.download(label));
      expect((await inNode.query(`FROM '${name}'`)).textRows()).toEqual(expected);
    }
    expect(String(await app.download('CSV for Excel'))).toContain("'=1+19999");
  });

  test('adding a file and clicking names leave the draft and the query alone, and Stop ends it', async () => {
    await app.start(ENDLESS);
    await app.shows('#status', '%');
    const dataTransfer = await page.evaluateHandle(() => {
      const transfer = new DataTransfer();
      transfer.items.add(new File(['a,b\n1,2\n'], 'dropped.csv'));
      return transfer;
    });
    await page.dispatchEvent('.cm-content', 'drop', { dataTransfer });
    await app.press('dropped.csv');
    expect(await app.cells('#preview')).toEqual([['1', '2']]);
    expect(await app.draft()).toBe(ENDLESS);
    await app.press('kg');
    expect(await app.draft()).toBe(`${ENDLESS}kg`);
    expect(await page.textContent('#status')).toMatch(/^Running/);
    await app.press('Stop');
    await app.shows('#status', 'Stopped');
    expect(await app.rowsOf('SELECT 1')).toEqual([['1']]);
  });
});

describe('files, tables and history', () => {
  openPage('Vite', STRICT);

  test('reports a bad file among good ones, and what inspect finds', async () => {
    const weights = Array.from({ length: 40 }, (_, at) => `h${at},${at === 7 ? 'lost' : at}\n`).join('');
    await app.add({
      'weights.csv': `Spring weights\n\nhive,kg\n${weights}`,
      'bad.parquet': 'no',
      'good.csv': 'a\n1\n',
    });
    await app.shows('#notices', /bad\.parquet.*Parquet/);
    await app.shows('#files section', /weights\.csv.*40 rows.*“lost” on line 11.*left out/s);
    await app.screenshot('files');
    expect(await app.rowsOf("FROM 'good.csv'")).toEqual([['1']]);
    expect(await page.textContent('#notices')).toBe('');
    await app.shows('#files .problem', /bad\.parquet.*Parquet/);
  });

  test("corrects a column's type by the end of a large file", async () => {
    await app.add({ 'late.csv': `a,b\n${'1,2\n'.repeat(400_000)}x,2\n` });
    await app.shows('#files section', /late\.csv.*400,001 rows.*aVARCHAR.*bBIGINT/s);
    await app.press('Remove late.csv');
    await app.run("FROM 'late.csv'");
    expect(await page.textContent('#error')).toContain('This page has no file named');
  });

  test('a bad file does not take the place of a good one of its name', async () => {
    await app.add({ 'good.csv': '' });
    await app.shows('#notices', 'The earlier good.csv stays');
    expect(await app.rowsOf("FROM 'good.csv'")).toEqual([['1']]);
  });

  test('says that the rows are older than a file', async () => {
    await app.run("FROM 'good.csv'");
    await app.add({ 'good.csv': 'a\r\n1\r\n' });
    await app.shows('#status', /^1 row in .* ms, before good.csv changed$/);
  });

  test('removing a file never drops a table', async () => {
    await app.add({ harvests: 'a\n1\n' });
    await app.press('Remove harvests');
    await app.shows('#notices', 'A table is also named harvests');
    expect(await app.rowsOf('SELECT count(*) FROM harvests')).toEqual([['50000']]);
  });

  test('shows markup in names and cells as text', async () => {
    await app.add({ "<i>it's.csv": '<b>name</b>,n\n<b>cell</b>,1\n' });
    expect(await app.cells('#preview')).toEqual([['<b>cell</b>', '1']]);
    expect(await page.locator('b, i').count()).toBe(0);
  });

  test('lists the tables as they are now, also after a script that fails', async () => {
    await app.run('CREATE TABLE made AS FROM range(3); DROP TABLE harvests; SELECT nope');
    await soon(() => page.locator('#tables h3').allTextContents()).toEqual(['made']);
    await app.shows('#tables summary', '3 rows');
    await app.run("SET dialect = 'hive'; CREATE VIEW `my view` AS SELECT 7 AS n");
    await app.press('my view');
    expect(await app.cells('#preview')).toEqual([['7']]);
    await app.run("SET dialect = 'standard'");
  });

  test('a reload keeps the query and the files, but not a removed one', async () => {
    await app.press('Remove bad.parquet');
    await app.press('Remove harvests');
    await app.rowsOf("SELECT a + 1 FROM 'good.csv'");
    await page.reload();
    expect(await app.cells()).toEqual([['2']]);
    expect(await app.draft()).toBe("SELECT a + 1 FROM 'good.csv'");
    expect(await page.locator('#files h3 .name').allTextContents()).toEqual(['weights.csv', 'good.csv', "<i>it's.csv"]);
  });

  test('a reload keeps a draft without running it, and names files that the browser lost', async () => {
    await app.write('SELECT half a thought');
    await app.shows('#status', 'before your edit');
    await page.evaluate(() => void indexedDB.deleteDatabase('skep'));
    await page.reload();
    await app.shows('#notices', /Add these files again.*weights\.csv, good\.csv/);
    await app.shows('#rows', 'Choose Run');
    expect(await app.draft()).toBe('SELECT half a thought');
  });

  test('after Back and Forward the rows belong to the query shown, and no draft is lost', async () => {
    const shown = async () => [await app.draft(), await app.cells()];
    await app.rowsOf('SELECT 1');
    await app.rowsOf('SELECT 2');
    await app.write('SELECT 3');
    await page.goBack();
    await soon(shown).toEqual(['SELECT 1', [['1']]]);
    await page.goForward();
    await app.shows('#rows', 'Choose Run');
    expect(await app.draft()).toBe('SELECT 3');
    await app.rowsOf('SELECT 4');
    await page.goto('about:blank');
    await page.goBack();
    await soon(shown).toEqual(['SELECT 4', [['4']]]);
  });

  test('Back does not repeat a change', async () => {
    await app.run('CREATE TABLE log (n INTEGER)');
    await app.run('INSERT INTO log VALUES (1)');
    await app.run('FROM log');
    await page.goBack();
    await app.shows('#rows', 'was not run again');
    await page.goForward();
    expect(await app.cells()).toEqual([['1']]);
  });
});

describe('on a phone', () => {
  const viewport = { width: 390, height: 720 };
  openPage('Vite', STRICT, viewport);

  test('no panel makes the page wider than the screen', async () => {
    await app.screenshot('phone');
    await app.add({ [`${'long-name-'.repeat(9)}.csv`]: DATA['orders.csv'] });
    for (const name of ['Rows', 'Preview', 'Syntax', 'Descs', 'Rules', 'Plan']) {
      await app.tab(name);
      await page.locator(`#${name.toLowerCase()} :is(.tree, td)`).first().waitFor();
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(viewport.width);
    }
    await app.screenshot('phone-plan');
    await app.tab('Descs');
    const spilling = await page.$$eval(
      '#descs .operator',
      (all) => all.filter((box) => box.scrollWidth > box.clientWidth).length,
    );
    expect(spilling).toBe(0);
    await app.screenshot('phone-descs');
  });

  test('the editor and the error of a long query are in view', async () => {
    await app.run(`SELECT ${'day,\n'.repeat(60)}sight FROM harvests`);
    for (const selector of ['#editor', '.cm-lintRange-error', '#run', '#error']) {
      const { x, y, width, height } = await page.locator(selector).boundingBox();
      expect([x >= 0, y >= 0, x + width <= viewport.width, y + height <= viewport.height], selector).not.toContain(
        false,
      );
    }
    await app.screenshot('phone-error');
  });

  test('the Tab key reaches every part, and shows where it is', async () => {
    await app.rowsOf('SELECT 1');
    await page.focus('#add');
    const stops = [];
    while (stops.at(-1)?.name !== 'kg' && stops.length < 60) {
      await page.keyboard.press('Tab');
      stops.push(
        await page.evaluate(() => {
          const { id, className, textContent } = document.activeElement;
          const name = id || (className === 'grid' ? className : textContent);
          return { name, outline: getComputedStyle(document.activeElement).outlineStyle };
        }),
      );
    }
    expect(stops.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['editor', 'run', 'Rows', 'grid', 'CSV', 'drop', 'kg']),
    );
    expect(stops.filter(({ outline }) => outline !== 'solid')).toEqual([]);
  });
});
