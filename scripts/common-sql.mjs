// SQL of the usual kinds, from which the command's parser learns to look ahead. It is only parsed, never run.
// What matters is which token follows which, so each kind of operand appears before each of its usual followers.

const OPERANDS = [
  ...['a', '"a"', 't.a', 't."a"', 'day', 'name', '1', "'x'", '$1', 'NULL', 'TRUE', '-a', 'NOT a', '(a)', '(SELECT 1)'],
  ...['f(a)', 'f(a, 1)', 'f()', 'count(*)', 'count(DISTINCT a)', 'CAST(a AS DECIMAL(9, 2))', 'CAST(a AS INT)'],
  ...["DATE 'x'", 'INTERVAL 1 DAY', 'CASE WHEN a THEN a ELSE a END', 'extract(YEAR FROM a)', 'EXISTS (SELECT 1)'],
  'f(a) OVER (PARTITION BY a ORDER BY a DESC)',
];
const CONTINUATIONS = [
  ...['+', '-', '*', '/', '%', '||', '=', '<>', '!=', '<', '<=', '>', '>=', 'AND', 'OR'].map((name) => `${name} a`),
  ...['', '::INT', 'IS NULL', 'IS NOT NULL', "LIKE 'x'", "ILIKE 'x'", "NOT LIKE 'x'", 'BETWEEN 1 AND 2', 'IN (1, 2)'],
  ...["NOT IN ('x', 'y')", 'IN (SELECT 1)'],
];
const SOURCES = ['t', "'t.csv'", "f('t.csv', a = 1)", '(SELECT * FROM t)'];
const JOINS = [', t', 'JOIN t ON a = a', 'LEFT JOIN t u ON t.a = 1', 'INNER JOIN t USING (a)'];
const ENDINGS = ['', 'WHERE a', 'GROUP BY a', 'HAVING a', 'ORDER BY a', 'LIMIT 1', 'UNION ALL SELECT 1'];

const pairs = (firsts, seconds) => firsts.flatMap((first) => seconds.map((second) => `${first} ${second}`));

const expressions = [...pairs(OPERANDS, CONTINUATIONS), ...pairs(['a =', 'a +', 'a LIKE'], OPERANDS.slice(0, 11))];
const relations = pairs(pairs(SOURCES, ['', 't', 'AS t']), ['', ...JOINS]);
const clauses = [
  ...pairs(['FROM t WHERE', 'FROM t WHERE a =', 'FROM t JOIN t ON a ='], OPERANDS.slice(0, 11)),
  ...pairs(['FROM'], relations),
  ...pairs(['FROM t GROUP BY'], ['a', '1', 'ALL', 'a, a', 'f(a)', 't.a, 1']),
];
const orders = pairs(pairs(OPERANDS, ['', 'ASC', 'DESC', ', a']), ['', 'LIMIT 1']);
const isInOrder = (sql) => !/(WHERE|GROUP).*WHERE|GROUP.*GROUP/.test(sql);

export const COMMON_SQL = [
  ...expressions.map((each) => `SELECT ${each}, f(${each}, ${each}), (${each}) FROM t GROUP BY ${each}`),
  ...pairs(pairs(['SELECT', 'SELECT DISTINCT'], OPERANDS), ['', 'FROM t', 'AS a FROM t', 'a, *, t.* FROM t']),
  ...pairs(pairs(['SELECT *'], clauses), ENDINGS)
    .filter(isInOrder)
    .flatMap((query) => [query, `WITH t AS (${query}) FROM t`]),
  ...pairs(['FROM t ORDER BY'], orders),
  ...pairs(['DESCRIBE', 'SUMMARIZE'], ['t', "'t.csv'", 'SELECT 1']),
  "COPY (SELECT 1) TO 't.csv'",
  'CREATE TABLE t AS SELECT 1',
].join(';');
