import { readFileSync } from 'node:fs';
import { BailErrorStrategy, CharStream, CommonTokenStream, ParseCancellationException } from 'antlr4ng';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SkepError } from '../src/core/common/errors.js';
import { LIMITS } from '../src/core/common/limits.js';
import { SqlLexer } from '../src/core/parser/generated/SqlLexer.js';
import { SqlParser } from '../src/core/parser/generated/SqlParser.js';
import { ScriptLexer } from '../src/core/parser/lexer.js';
import { endsStatement, KEYWORDS, parseScript, parseType } from '../src/core/parser/parse.js';
import { printAst } from '../src/core/parser/print-ast.js';

const parseAll = (sql, dialect = 'standard') => [...parseScript(sql, () => dialect)];
const parse = (sql, dialect) => parseAll(sql, dialect)[0];
const expression = (sql, dialect) => parse(`SELECT ${sql}`, dialect).body.items[0].expression;
const tree = (sql, dialect) => printAst(parse(sql, dialect));

function failure(sql, dialect) {
  try {
    parseAll(sql, dialect);
  } catch (error) {
    expect(error).toBeInstanceOf(SkepError);
    return error;
  }
  throw new Error(`Parsed: ${sql}`);
}

/** An expression in prefix form. */
function lisp(node) {
  const head = node.name ?? node.text ?? node.path?.join('.') ?? node.value ?? node.unit ?? node.mode ?? node.kind;
  return node.children.length > 0 ? `(${head} ${node.children.map(lisp).join(' ')})` : `${head}`;
}

describe('the grammar, with only ANTLR around it', () => {
  const lexerOf = (sql) => new SqlLexer(CharStream.fromString(sql));
  function parserOf(sql) {
    const parser = new SqlParser(new CommonTokenStream(lexerOf(sql)));
    parser.removeErrorListeners();
    parser.errorHandler = new BailErrorStrategy();
    return parser;
  }

  test('parses a query with keywords, strings and comments', () => {
    const sql = `select 'it''s; 😀', E'\\'', $$'$$, "a b", größe\u3000+ /* ' */ 1, INTERVAL 2 days -- '
      From t left JOIN \`u\` USING (key)`;
    const select = parserOf(sql).singleStatement().statement().queryTerm().simpleQuery().select();
    const items = select.selectClause().selectItems().selectItem();
    expect(items.map((item) => item.getText())).toEqual([
      "'it''s; 😀'",
      "E'\\''",
      "$$'$$",
      '"a b"',
      'größe+1',
      'INTERVAL2days',
    ]);
    expect(select.fromClause().relation(0).joinStep(0).join().LEFT().getText()).toBe('left');
  });

  test.each(['SELECT FROM FROM', "SELECT 'a''", 'SELECT 1 /* a', 'SELECT #'])('refuses %s', (sql) => {
    expect(() => parserOf(sql).singleStatement()).toThrow(ParseCancellationException);
  });

  test.each(['Sql', 'SqlTokens', 'HiveStringLexer'])('%s.g4 has no code of a target language', (name) => {
    const grammar = readFileSync(new URL(`../grammar/${name}.g4`, import.meta.url), 'utf8');
    const harmless = /\/\/.*|'(?:\\.|[^'\\])+'|\[(?:\\.|[^\]\\])+\]|(options|tokens) \{[\w =;]+\}/g;
    expect(grammar.replace(harmless, '')).not.toMatch(/[{@]/);
  });

  test('lexes every keyword, each spelling of a unit among them', () => {
    expect(KEYWORDS.filter((word) => lexerOf(word).nextToken().type === SqlLexer.IDENTIFIER)).toEqual([]);
  });

  test('gives the tokens that Skep reads', () => {
    const symbols = SqlParser.literalNames.flatMap((literal) => /^'(\W+)'$/.exec(literal)?.[1] ?? []);
    const nearMisses = [
      'ın',
      'ſelect',
      'in$',
      'in_',
      'inö',
      '1in',
      '$in',
      '"in"',
      '`in`',
      "e'in'",
      "x'1f'",
      '0x1f',
      '1e3',
      '#',
    ];
    const words = [
      ...KEYWORDS,
      ...KEYWORDS.map((word) => word.toLowerCase()),
      ...symbols.filter((symbol) => symbol !== '/*'),
      ...nearMisses,
    ];
    const expected = words.map((word) => [word, lexerOf(word).nextToken().type]);
    expect(words.map((word) => [word, new ScriptLexer(word).read('standard').type])).toEqual(expected);
  });

  test('takes only words and quoted names for plain names', () => {
    const { atn } = parserOf('');
    const types = atn.nextTokens(atn.ruleToStartState[SqlParser.RULE_plainName]).toArray();
    const others = types.map((type) => SqlParser.symbolicNames[type]).filter((name) => !KEYWORDS.includes(name));
    expect(others).toEqual(['UNIT', 'DOUBLE_QUOTED', 'BACKTICKED']);
  });
});

describe("ANTLR's cache of predictions", () => {
  const dfaSizes = () => new SqlParser(null).interpreter.decisionToDFA.map((dfa) => dfa.length);
  const WRAPPERS = ['f($)', '[$]', '(SELECT $)', 'CASE WHEN $ THEN 1 END', 'CAST($ AS INT)', '(1 IN ($))'];
  const wrapped = (inner) => WRAPPERS.map((wrapper) => wrapper.replace('$', inner));
  /** Expressions that all nest in different ways. */
  const nestings = wrapped('x').flatMap(wrapped).flatMap(wrapped);

  test.each([
    'SELECT * FROM a JOIN b ON $',
    'INSERT INTO t SELECT * FROM a JOIN b ON $ ON CONFLICT DO NOTHING',
    'PIVOT a JOIN b ON $ ON x',
    'UNPIVOT a JOIN b ON $ ON x',
    'SELECT $ FROM a WHERE $ GROUP BY $ ORDER BY $',
  ])('does not grow with the expressions in %s', (template) => {
    new SqlParser(null).interpreter.clearDFA();
    for (const nesting of nestings) {
      parse(template.replaceAll('$', nesting));
      expect(Math.max(...dfaSizes())).toBeLessThan(100);
    }
  });

  test('is emptied when a decision that must read a whole expression has grown it', () => {
    const sizes = nestings.map((nesting) => {
      expect(parse(`FROM a JOIN b PIVOT (sum(${nesting}) FOR x IN (1)) ON true`).body.from.right.kind).toBe('pivot');
      return Math.max(...dfaSizes());
    });
    expect(Math.max(...sizes)).toBeGreaterThan(500);
    expect(Math.max(...sizes)).toBeLessThan(600);
  });
});

describe('expressions', () => {
  test.each([
    ['a OR b AND NOT c OR d', '(or a (and b (not c)) d)'],
    ['1 + 2 * 3 - 4', '(- (+ 1 (* 2 3)) 4)'],
    ['-2 ^ 2 ** 3 * 4', '(* (** (^ (- 2) 2) 3) 4)'],
    ['~1 + 1', '(~ (+ 1 1))'],
    ['1 | 2 & 4', '(& (| 1 2) 4)'],
    ['- + -a::INT', '(- (+ (- (cast a))))'],
    ['a BETWEEN 1 AND 2 AND b', '(and (between a 1 2) b)'],
    ['NOT a = b IS NULL', '(not (is null (= a b)))'],
    ['a IS NULL = b IN (1, -2)', '(= (is null a) (in b 1 (- 2)))'],
    ['a = NOT b AND c', '(and (= a (not b)) c)'],
    ['a IS DISTINCT FROM b + 1', '(not (<=> a (+ b 1)))'],
    ["a NOT LIKE b || '%' ESCAPE '!'", '(not (like a (|| b %) !))'],
    ["a NOT LIKE ALL ('x', 'y')", '(and (not (like a x)) (not (like a y)))'],
    ['a IN ()', '(in a)'],
    ['a IN ((SELECT 1))', '(any a)'],
    ['a IN ((SELECT 1), 2)', '(in a scalar 2)'],
    ['a <> ALL (b)', '(not (in a b))'],
    ['a >> 1 DIV 2', '(>> a (div 1 2))'],
    ['t.select.b[1].c', '(c ([] t.select.b 1))'],
    ['a[:2] || a[2:]', '(|| ([:] a 1 2) ([:] a 2 (- 1)))'],
    ["doc -> 'a' ->> 'b'", '(->> (-> doc a) b)'],
    ['INTERVAL -1 DAY 2 HOURS', '(+ (day (- 1)) (hour 2))'],
    ['interval - 1', '(- interval 1)'],
    ['CASE end WHEN 1 THEN end END', '(case end 1 end)'],
    ['1_000 + .5 + 1. + 1e-3', '(+ (+ (+ 1000 .5) 1.) 1e-3)'],
  ])('%s', (sql, expected) => expect(lisp(expression(sql))).toBe(expected));

  test('typed numbers are never numbers with an alias', () => {
    expect(expression('100l')).toMatchObject({ text: '100', suffix: 'L' });
    expect(expression('1.5BD')).toMatchObject({ text: '1.5', suffix: 'BD' });
  });

  test.each([
    ["'it''s\\n'", 'standard', "it's\\n"],
    ["E'a\\'b''\\n\\xC3\\xA9\\u0041'", 'standard', "a'b'\néA"],
    ["$$a;'b$$", 'standard', "a;'b"],
    ['_UTF-8 0xE4B8AD', 'standard', '中'],
    ['_UTF-16 0x0041', 'standard', 'A'],
    [`"a\\"" 'b''c'`, 'hive', 'a"bc'],
    ["'\\101\\u0042\\d\\%\\\\'", 'hive', 'ABd\\%\\'],
  ])('the string %s (%s)', (sql, dialect, value) => expect(expression(sql, dialect).value).toBe(value));

  test('Hive ranks operators its own way and needs no INTERVAL', () => {
    expect(lisp(expression('1 | 2 & ~3 + 4 * 5 ^ 6', 'hive'))).toBe('(| 1 (& 2 (+ (~ 3) (* 4 (^ 5 6)))))');
    expect(lisp(expression('d - 3 DAYS - 1 HOUR', 'hive'))).toBe('(- (- d (day 3)) (hour 1))');
    expect(lisp(expression('d - 3 DAYS'))).toBe('(- d 3)');
  });

  test('a span takes in the parentheses of its operands', () => {
    const sql = "SELECT '😀'; SELECT (a + b) * (c)";
    const { start, end } = parseAll(sql)[1].body.items[0].expression;
    expect(sql.slice(start, end)).toBe('(a + b) * (c)');
  });
});

const SYNONYMS = [
  ["SELECT EXTRACT(YEAR FROM d), POSITION('a' IN s)", "SELECT date_part('year', d), strpos(s, 'a')"],
  ['SELECT SUBSTRING(s FROM 2 FOR 3), SUBSTRING(s FOR 3)', 'SELECT substring(s, 2, 3), substring(s, 1, 3)'],
  ["SELECT TRIM(LEADING 'x' FROM s), TRIM(BOTH FROM s)", "SELECT ltrim(s, 'x'), trim(s)"],
  ["SELECT [1, 2,], ARRAY[], MAP {'a': 1}", "SELECT array(1, 2), array(), map('a', 1)"],
  ['SELECT {a: 1}, struct_pack(a := 1)', "SELECT named_struct('a', 1), named_struct('a', 1)"],
  ['SELECT ROW(a, b), CURRENT_DATE, count(*), sum(ALL a)', 'SELECT (a, b), current_date(), count(), sum(a)'],
  ['SELECT a == b, a != b, !a, a REGEXP b', 'SELECT a = b, a <> b, NOT a, a RLIKE b'],
  ['SELECT a ISNULL, a NOT NULL, a IS NOT UNKNOWN', 'SELECT a IS NULL, a IS NOT NULL, NOT a IS NULL'],
  ['SELECT a IN ?, a !~ b', 'SELECT a IN ($1), a NOT SIMILAR TO b'],
  ["SELECT UUID 'x', a::ARRAY<ARRAY<INT>>", "SELECT CAST('x' AS UUID), CAST(a AS INT[][])"],
  ['SELECT /*+ MAPJOIN(t) */ ALL `a`, -- note\n FROM t', 'FROM t SELECT "a"'],
  ['TABLE t', '((SELECT * FROM t))'],
  ['FROM t LIMIT 2, 1', 'FROM t OFFSET 2 ROWS FETCH FIRST ROW ONLY'],
  ['FROM t DISTRIBUTE BY a SORT BY b LIMIT ALL', '(FROM t) ORDER BY b ASC'],
  ['FROM t GROUP BY a, b WITH ROLLUP', 'FROM t GROUP BY ROLLUP (a, b)'],
  ['FROM a, b JOIN c USING (x)', 'FROM a CROSS JOIN (b INNER JOIN c USING (x))'],
  ['FROM a LEFT SEMI JOIN b ON x', 'FROM a SEMI JOIN b ON x'],
  ['FROM VALUES (1), (2) t(a), u', 'FROM (VALUES (1), (2)) AS t(a), u'],
  ['FROM f(1, a = 2, b := 3)', 'FROM f(1, a => 2, b => 3)'],
  ['FROM a UNION FROM b INTERSECT FROM c MINUS FROM d', '(FROM a UNION (FROM b INTERSECT FROM c)) EXCEPT FROM d'],
  ['SELECT ((FROM a) UNION (FROM b) LIMIT 1)', 'SELECT (FROM a UNION FROM b LIMIT 1)'],
  ['FROM (((FROM a)) UNION FROM b) x', 'FROM (FROM a UNION FROM b) x'],
  ['WITH c AS MATERIALIZED (FROM t) INSERT INTO u FROM c', 'INSERT INTO TABLE u WITH c AS (FROM t) FROM c'],
  [
    'SELECT f() OVER (ORDER BY a ROWS 1 PRECEDING)',
    'SELECT f() OVER (SORT BY a ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)',
  ],
  ['SELECT lag(a IGNORE NULLS) OVER w', 'SELECT lag(a) IGNORE NULLS OVER (w)'],
  ['DESC t', 'DESCRIBE SELECT * FROM t'],
  ['TRUNCATE TABLE t', 'DELETE FROM t'],
  ["COPY t (a) TO 'f' (HEADER)", "COPY (SELECT a FROM t) TO 'f' WITH (header true)"],
  ["SET x TO 'y'", 'SET SESSION x = y'],
  ['RESET x', 'SET x = DEFAULT'],
  ['CREATE TEMP TABLE t (a INT PRIMARY KEY)', 'CREATE TEMPORARY TABLE t (a INT NULL, CONSTRAINT c PRIMARY KEY (a))'],
  [
    'CREATE TABLE t (a INT) CLUSTERED BY (a) SORTED BY (a DESC) INTO 4 BUCKETS STORED AS ORC',
    'CREATE TABLE t (a INT) USING orc',
  ],
];

describe('statements', () => {
  test.each(SYNONYMS)('%s', (sql, plain) => expect(tree(sql)).toEqual(tree(plain)));

  test('the printed tree', () => {
    const sql = "SELECT a AS x FROM t LEFT JOIN u v USING (k) WHERE abs(t.b) > 1 AND c = 'z' ORDER BY a DESC";
    expect(tree(sql).join('\n')).toMatchInlineSnapshot(`
      "query
        select
          items:
            item aliases=x
              column a
          from: join left using=k
            left: table t
            right: table u alias=v
          where: operator and
            operator >
              call abs
                column t.b
              number 1
            operator =
              column c
              string 'z'
        orderBy:
          item descending
            column a"
    `);
  });

  test('a run of one set operator is one node', () => {
    const { body } = parse('FROM a UNION ALL FROM b UNION ALL FROM c UNION FROM d');
    expect(body).toMatchObject({ all: false, inputs: [{ all: true, inputs: [{}, {}, {}] }, { kind: 'select' }] });
  });

  test('a lateral view sees every table before it', () => {
    const { from } = parse('FROM a, b LATERAL VIEW OUTER explode(a.m) e AS k, v').body;
    const generator = { alias: { name: 'e' }, columnAliases: [{ name: 'k' }, { name: 'v' }] };
    expect(from).toMatchObject({ kind: 'lateralView', outer: true, input: { kind: 'join' }, generator });
  });

  test('partition columns come last', () => {
    expect(parse('CREATE TABLE IF NOT EXISTS t (a INT DEFAULT -1 NOT NULL) PARTITIONED BY (p STRING)')).toMatchObject({
      ifExists: 'keep',
      columns: [{ notNull: true, default: { name: '-' } }, { name: { name: 'p' } }],
      partitionedBy: [{ name: 'p' }],
    });
  });

  test('SET takes any text', () => {
    expect(parse('SET hive.map.to = /a/b, 4GB;')).toMatchObject({ name: { name: 'hive.map.to' }, value: '/a/b, 4GB' });
  });

  test('everyday words are names', () => {
    const words =
      'value count date year name key time rank first last end offset left values position interval by desc';
    for (const word of words.split(' ')) {
      const { body, orderBy } = parse(
        `SELECT ${word}, ${word} + 1 FROM ${word} WHERE (${word} > 0) ORDER BY a, ${word}`,
      );
      expect([body.items[0].expression.path, body.from.name, orderBy[1].expression.path]).toEqual([
        [word],
        word,
        [word],
      ]);
    }
  });

  test('any word follows AS or a dot', () => {
    for (const word of KEYWORDS) {
      const [item] = parse(`SELECT t.${word} AS ${word} FROM t AS ${word}`).body.items;
      expect(item).toMatchObject({ expression: { path: ['t', word] }, aliases: [{ name: word }] });
    }
  });

  test('a star can have a schema and a table', () => {
    expect(expression('sales."order".*')).toMatchObject({ kind: 'star', qualifier: 'sales.order' });
  });

  test('types', () => {
    expect(parseType('double  precision').name).toBe('DOUBLE PRECISION');
    expect(parseType('timestamp(3) with time zone')).toMatchObject({ name: 'TIMESTAMP WITH TIME ZONE', sizes: [3] });
    expect(parseType('STRUCT<a: MAP<STRING, DECIMAL(5, 2)>>').members).toMatchObject([
      { name: 'a', type: { name: 'MAP', members: [{}, { type: { sizes: [5, 2] } }] } },
    ]);
    expect(() => parseType('INT; x')).toThrow(SkepError);
  });
});

describe('scripts', () => {
  test('each statement is read only when asked for, in the dialect of the moment', () => {
    let dialect = 'standard';
    const script = parseScript(`;; SELECT "a;", ?; SELECT "a;", ?; SELECT '`, () => dialect);
    const next = () => script.next().value.body.items.map((item) => item.expression);
    expect(next()).toMatchObject([{ kind: 'column', doubleQuoted: true }, { key: 1 }]);
    dialect = 'hive';
    expect(next()).toMatchObject([{ kind: 'string' }, { key: 2 }]);
    expect(next).toThrow('unterminated string');
  });

  test.each([
    ['SELECT 1; -- done', 'standard', true],
    ['SELECT 1 -- ;', 'standard', false],
    ['SELECT 1; /* ;', 'standard', false],
    ["SELECT '\\';", 'standard', true],
    ["SELECT '\\';", 'hive', false],
  ])('the end of %s (%s)', (text, dialect, ends) => expect(endsStatement(text, dialect)).toBe(ends));
});

describe('errors', () => {
  test.each([
    ['SELEC 1', 'at "SELEC": expected a statement. Did you mean "SELECT"?'],
    ['SELECT 1 +', 'at the end of the statement: expected an expression'],
    ['SELECT (1 FROM t', 'at "FROM": expected ")"'],
    ['SELECT a b c', 'at "c": expected the end of the statement'],
    ['CREATE TABLE order (a INT)', 'at "order": expected a name. If this reserved word'],
    ['SELECT 1 /* a', 'unterminated comment'],
    ['SELECT "a', 'unterminated quoted name'],
    ['SELECT 0x1F', 'not a valid number'],
    ['SELECT 1.5L', 'not a valid number'],
    ['SELECT 1 < x < 3', 'cannot be chained'],
    ['SELECT (1 UNION SELECT 2)', 'can only follow a query'],
    ['SELECT abs(a FROM b)', 'abs() cannot be written this way'],
    ['SELECT 1 AS 2', 'expected a name'],
    ['SELECT f() OVER (ROWS 1 FOLLOWING)', 'cannot start after it ends'],
  ])('%s', (sql, message) => {
    expect(failure(sql)).toMatchObject({ code: 'SYNTAX', message: expect.stringContaining(message) });
  });

  test.each([
    ["'a''b", 'standard', "'"],
    ["E'a\\'", 'standard', "E'"],
    ["e'a\\", 'standard', "e'"],
    ["x'41", 'standard', "x'"],
    ['$$a$', 'standard', '$$'],
    ['`a``', 'hive', '`'],
    ['"a\\"', 'hive', '"'],
  ])('the unterminated %s (%s) is reported at its opening', (text, dialect, opening) => {
    const before = "SELECT '😀', ";
    const { message, span } = failure(before + text, dialect);
    expect(message).toContain(`"${text}": unterminated`);
    expect(span).toMatchObject({ start: before.length, end: before.length + opening.length });
  });

  test.each([
    ['CREATE TRIGGER g AFTER INSERT ON t', 'triggers'],
    ['FROM a POSITIONAL JOIN b', 'POSITIONAL'],
    ['SELECT a COLLATE nocase', 'COLLATE'],
    ["SELECT TRANSFORM(a) USING 'cat' FROM t", 'TRANSFORM'],
    ['CREATE TABLE t (a INT CHECK (a > 0))', 'CHECK'],
    ['CREATE TABLE t (a INT, CHECK (a > 0))', 'CHECK'],
    ['CREATE TABLE t (a INT, CONSTRAINT c CHECK (a > 0))', 'CHECK'],
    ['CREATE TABLE t (a INT, FOREIGN KEY (a) REFERENCES u)', 'FOREIGN KEY'],
    ['CREATE TABLE t (a INT REFERENCES u)', 'REFERENCES'],
    ["CREATE TABLE t (a INT) STORED BY 'x'", 'STORED BY'],
    ['ALTER TABLE t CHANGE a b INT', 'CHANGE'],
    ["CREATE TEMPORARY FUNCTION f AS 'a.B'", 'FUNCTION'],
    ['ADD JAR /a.jar', 'ADD JAR'],
    ['dfs -ls', 'DFS'],
  ])('%s', (sql, feature) => {
    expect(failure(sql)).toMatchObject({ code: 'UNSUPPORTED', message: expect.stringContaining(feature) });
  });

  test.each([
    ['(', ')'],
    ['f(', ')'],
    ['(SELECT ', ')'],
    ['* FROM (SELECT ', ')'],
    ['CASE WHEN end THEN ', ' END'],
    ['(SELECT CASE WHEN 1 + ', ' THEN 1 END)'],
    ['NOT ', ''],
  ])('nesting of %s', (open, close) => {
    const nested = (depth) => `SELECT ${open.repeat(depth)}a${close.repeat(depth)}`;
    expect(parse(nested(LIMITS.nesting)).kind).toBe('query');
    expect(failure(nested(LIMITS.nesting + 1)).code).toBe('LIMIT');
    expect(failure(nested(10_000)).code).toBe('LIMIT');
  });

  test.each([
    ['SELECT 1', ' + 1', LIMITS.expressionDepth],
    ['SELECT a::INT', '[]', LIMITS.nesting],
    ['SELECT a::', 'ARRAY<', 10_000],
    ['FROM t', ', t', LIMITS.planDepth],
    ['FROM t', ' UNION FROM t EXCEPT FROM t', LIMITS.planDepth / 2],
    ['SELECT 1', ', 1', LIMITS.statementLength / 2],
  ])('a chain of %s%s is limited', (first, link, count) => {
    expect(failure(first + link.repeat(count)).code).toBe('LIMIT');
  });

  test('flat lists are not limited', () => {
    expect(expression(`a${' OR a'.repeat(5000)}`).children).toHaveLength(5001);
    expect(expression(`a IN (1${', 1'.repeat(50_000)})`).children).toHaveLength(50_002);
    expect(parse(`FROM t${' UNION ALL FROM t'.repeat(1000)}`).body.inputs).toHaveLength(1001);
  });

  test('mutated SQL gives a tree, or an error that points into the text', { tags: 'slow' }, () => {
    const statements = SYNONYMS.flat().map((sql) => sql.match(/\w+|\S/g));
    const word = fc.constantFrom(...new Set(statements.flat()), ...KEYWORDS, '');
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(1), word), { minLength: 1, maxLength: 3 });
    const dialects = fc.constantFrom('standard', 'hive');
    const property = fc.property(fc.constantFrom(...statements), edits, dialects, (original, changes, dialect) => {
      const words = [...original];
      for (const [at, removed, added] of changes) words.splice(at % words.length, removed, added);
      const sql = words.join(' ');
      try {
        for (const statement of parseAll(sql, dialect)) printAst(statement);
        return true;
      } catch (error) {
        return error instanceof SkepError && error.span.end <= sql.length;
      }
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});
