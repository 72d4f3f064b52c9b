// Random queries whose rows are fully determined: every LIMIT follows an ORDER BY of all the columns.
import {
  aggregate,
  constant,
  expression,
  inside,
  link,
  predicate,
  sortKey,
  usefulType,
  windowCall,
} from './expressions.js';
import { descendants, list, NOTHING, optional, print, reducible, sql, tagged, typed } from './fragment.js';
import { pivoted } from './pivots.js';
import { randomFamily } from './values.js';

const JOIN_KINDS = 'INNER INNER INNER LEFT LEFT LEFT RIGHT FULL CROSS SEMI ANTI'.split(' ');

function newOutputs(scope, types) {
  return types.map((type) => ({ name: scope.newName('c'), type }));
}

function someTypes(random) {
  return ['int', ...random.several(0, 2, () => randomFamily(random))];
}

function aliased(scope, template, outputs, ...args) {
  const alias = scope.newName('r');
  const columns = outputs.map(({ name, type }) => ({ ...typed(type, `${alias}.${name}`), name, isColumn: true }));
  const [skep, duckdb = skep] = [template].flat().map((text) => text.replace('@', alias));
  return { fragment: sql([skep, duckdb], ...args), columns };
}

function derivedTable(scope, prefix = '') {
  const { fragment, outputs } = query(scope, someTypes(scope.random));
  return aliased(scope, `${prefix}($0) @`, outputs, fragment);
}

function valuesTable(scope) {
  const { random } = scope;
  const outputs = newOutputs(scope, someTypes(random));
  const row = () => sql('($0)', list(outputs.map(({ name, type }) => tagged(name, constant(random, type)))));
  const names = list(outputs.map(({ name }) => tagged(name, sql(name))));
  return aliased(scope, '(VALUES $0) @($1)', outputs, list(random.several(1, 3, row)), names);
}

/** The merged key takes its value from whichever side has one, in a type that holds both. */
function joinedByName(scope) {
  const { random } = scope;
  const stored = scope.tables.filter((table) => !table.isCommon);
  const [left, right] = random.several(2, 2, () => random.pick(stored).name);
  const { name: key, type } = random.pick(stored[0].columns.slice(0, 6));
  const outputs = newOutputs(scope, [type, 'int', 'int']);
  const items = [key, 'a.i', 'b.j'].map((item, position) => `${item} AS ${outputs[position].name}`).join(', ');
  const kind = random.pick(['INNER', 'LEFT', 'RIGHT', 'FULL']);
  return aliased(scope, `(SELECT ${items} FROM ${left} a ${kind} JOIN ${right} b USING (${key})) @`, outputs);
}

/** The right side has one row for each key and time, so the nearest is known. */
function asofJoined(scope) {
  const { random } = scope;
  const stored = scope.tables.filter((table) => !table.isCommon);
  const [left, right] = random.several(2, 2, () => random.pick(stored).name);
  const [key, time] = random.shuffled(['i', 'j', 'd', 's']);
  const outputs = newOutputs(scope, ['int', 'int', 'int']);
  const items = ['a.i', 'a.j', 'b.v'].map((item, position) => `${item} AS ${outputs[position].name}`).join(', ');
  const hasKey = random.chance(0.6);
  const keys = hasKey ? `${key}, ${time}` : time;
  const comparison = random.pick(['>=', '>', '<=', '<']);
  const on = `${hasKey ? `a.${key} = b.${key} AND ` : ''}a.${time} ${comparison} b.${time}`;
  const kind = random.pick(['', 'LEFT ']);
  const sides = `${left} a ASOF ${kind}JOIN (SELECT ${keys}, min(j) AS v FROM ${right} GROUP BY ${keys}) b ON ${on}`;
  // DuckDB's ASOF JOIN can match a NULL time, so it is given the definition: the nearest of all that match.
  const numbered = `(SELECT *, row_number() OVER () AS n FROM ${left})`;
  const nearest = `row_number() OVER (PARTITION BY a.n ORDER BY b.${time} ${comparison[0] === '>' ? 'DESC' : 'ASC'}) = 1`;
  const defined = `${sides.replace(`${left} a ASOF`, `${numbered} a`)} QUALIFY ${nearest}`;
  return aliased(
    scope,
    [sides, defined].map((from) => `(SELECT ${items} FROM ${from}) @`),
    outputs,
  );
}

function pivotTable(scope) {
  const { fragment, types } = pivoted(scope.random, scope.random.pick(scope.tables.filter((table) => !table.isCommon)));
  const outputs = newOutputs(scope, types);
  return aliased(scope, `($0) @(${outputs.map(({ name }) => name)})`, outputs, fragment);
}

function tableReference(scope) {
  const { random, tables } = scope;
  const table = tables.at(-1).isCommon && random.chance(0.6) ? tables.at(-1) : random.pick(tables);
  return random.oneOf(
    [10, () => aliased(scope, `${table.name} @`, table.columns)],
    [scope.nesting > 0 ? 4 : 0, () => derivedTable(inside(scope, []))],
    [0.5, () => valuesTable(scope)],
    [0.3, () => joinedByName(scope)],
    [0.4, () => pivotTable(scope)],
    [0.3, () => asofJoined(scope)],
  );
}

function unnested(scope, left) {
  const [type, element] = scope.random.pick([
    ['array', 'int'],
    ['structs', 'struct'],
    ['arrays', 'array'],
  ]);
  const [output] = newOutputs(scope, [element]);
  const array = expression({ ...scope, columns: left.columns, nesting: 0, seen: [] }, type, scope.random.between(0, 1));
  return aliased(scope, `unnest($0) @(${output.name})`, [output], array);
}

function joined(scope, left) {
  const { random } = scope;
  const kind = random.pick(JOIN_KINDS);
  const isLateral = ['INNER', 'LEFT', 'CROSS'].includes(kind) && scope.nesting > 0 && random.chance(0.2);
  const right = random.oneOf(
    [isLateral ? 1 : 0, () => derivedTable(inside(scope, left.columns), 'LATERAL ')],
    [isLateral ? 0 : 1, () => tableReference(scope)],
    [kind === 'CROSS' ? 0.5 : 0, () => unnested(scope, left)],
  );
  const both = [...left.columns, ...right.columns];
  const columns = kind === 'SEMI' || kind === 'ANTI' ? left.columns : both;
  if (kind === 'CROSS')
    return { fragment: reducible([0, 1], '$0 CROSS JOIN $1', left.fragment, right.fragment), columns };
  // DuckDB allows subqueries and outer columns in the condition of an inner join only, so others seldom have any.
  const reach = kind === 'INNER' || random.chance(0.15) ? {} : { nesting: 0, outer: [] };
  const on = { ...scope, ...reach, columns: both, seen: [] };
  // Skep refuses a subquery that reads both sides of a RIGHT or FULL join.
  const oneSide = on.nesting > 0 && (kind === 'RIGHT' || kind === 'FULL') ? random.pick([left, right]).columns : both;
  const terms = random.several(1, 2, (at) =>
    random.chance(at ? 0.4 : 0.85) ? link(on, left.columns, right.columns) : predicate({ ...on, columns: oneSide }),
  );
  const condition = isLateral && kind === 'LEFT' && random.chance(0.6) ? sql('true') : list(terms, ' AND ');
  return { fragment: reducible([0, 1], `$0 ${kind} JOIN $1 ON $2`, left.fragment, right.fragment, condition), columns };
}

function fromAndWhere(given) {
  const { random } = given;
  let from = tableReference(given);
  const joins = random.pick(given.nesting === given.topNesting ? [0, 0, 0, 1, 1, 1, 2, 3] : [0, 0, 0, 0, 1, 1]);
  for (let count = 0; count < joins; count++) from = joined(given, from);
  const scope = { ...given, columns: from.columns, seen: [] };
  const terms = Array.from({ length: random.pick([0, 0, 0, 0, 1, 1, 1, 2]) }, () => predicate(scope));
  if (scope.outer.length > 0 && random.chance(0.7)) terms.push(link(scope, scope.columns, scope.outer));
  const where = terms.length > 0 ? optional(' WHERE $0', list(random.shuffled(terms), ' AND ')) : NOTHING;
  return { scope, clauses: sql('FROM $0$1', from.fragment, where) };
}

function grouped({ scope, clauses }, types, keyCount) {
  const { random } = scope;
  const plain = { ...scope, outer: [], nesting: 0, seen: [] };
  const keys = Array.from({ length: keyCount }, () =>
    random.chance(0.85)
      ? random.pick(scope.columns)
      : typed('boolean', '($0 IS NULL)', expression(plain, usefulType(scope), 1)),
  );
  const form = random.chance(0.8) ? '$0' : random.pick(['ROLLUP ($0)', 'CUBE ($0)', 'GROUPING SETS (($0), $0)']);
  const groupBy = keyCount > 0 ? sql(` GROUP BY ${form}`, list(keys)) : NOTHING;
  const calls = types.map((type) => aggregate(scope, type));
  const marks = keyCount > 0 && form !== '$0' ? [typed('int', 'grouping($0)', keys[0])] : [];
  const after = { ...scope, columns: [...keys, ...calls, ...marks], seen: [] };
  // DuckDB loses the one row of a correlated subquery that has HAVING but no aggregate.
  const having = random.chance(0.15) ? optional(' HAVING count(*) >= 0 AND $0', predicate(after)) : NOTHING;
  const hasTotal = keyCount === 0 || form.startsWith('ROLLUP') || form.startsWith('CUBE');
  return { scope: after, clauses: { ...sql('$0$1$2', clauses, groupBy, having), hasTotal }, calls };
}

function select(given, outputs, isSingleRow = false) {
  const { random } = given;
  const types = outputs.map(({ type }) => type);
  const rows = fromAndWhere(given);
  const keyCount = isSingleRow ? 0 : random.pick([0, 1, 1, 1, 2]);
  const { scope, clauses, calls } = isSingleRow || random.chance(0.25) ? grouped(rows, types, keyCount) : rows;
  const hasWindows = !isSingleRow && random.chance(0.15);
  const everyColumn = { ...list(scope.columns.map((column) => tagged(column.name, column))), isFixed: true };
  const items = outputs.map(({ name, type }, position) => {
    const value = random.oneOf(
      [hasWindows ? 3 : 0, () => windowCall(scope, type, position === 0 ? everyColumn : undefined)],
      [calls ? 1 : 0, () => calls[position]],
      [1, () => expression(scope, type, random.pick([0, 0, 0, 1, 1, 2]))],
    );
    return tagged(name, sql(`$0 AS ${name}`, value));
  });
  const qualify =
    !isSingleRow && random.chance(0.03) ? optional(' QUALIFY $0 <= 2', windowCall(scope, 'int')) : NOTHING;
  const distinct = random.chance(0.1) ? optional('DISTINCT ') : NOTHING;
  const readsOuter = items.flatMap(descendants).some((fragment) => given.outer.includes(fragment));
  const isPlainTotal = keyCount === 0 && distinct === NOTHING && qualify === NOTHING && !hasWindows && !readsOuter;
  // In a correlated subquery, DuckDB keeps the row that an aggregate gives for no input only in the plainest case.
  const hasCorrelatedTotal = clauses.hasTotal && given.outer.length > 0;
  const misleadsDuckDB = hasCorrelatedTotal && !isPlainTotal;
  return { ...sql('SELECT $0$1 $2$3', distinct, list(items), clauses, qualify), hasCorrelatedTotal, misleadsDuckDB };
}

/** The query in which no aggregate gives a row for no input. */
export function withoutEmptyTotals(fragment) {
  const changed = { ...fragment, args: fragment.args.map(withoutEmptyTotals) };
  if (!fragment.hasTotal) return changed;
  const having = fragment.args.at(-1);
  return sql(`$0 ${print(having) ? 'AND' : 'HAVING'} count(*) > 0`, changed);
}

function setOperation(scope, outputs) {
  const { random } = scope;
  const operator = random.pick(['UNION', 'UNION', 'INTERSECT', 'EXCEPT']) + random.pick(['', ' ALL']);
  const branch = () => body({ ...scope, nesting: scope.nesting - 1 }, outputs).fragment;
  return reducible([0, 1], `($0) ${operator} ($1)`, branch(), branch());
}

function recursion(scope, name) {
  const outputs = newOutputs(scope, ['int', 'int']);
  const [value, level] = outputs.map((output) => output.name);
  const previous = aliased(scope, `${name} @`, outputs);
  const table = scope.random.pick(scope.tables);
  const other = aliased(scope, `${table.name} @`, table.columns);
  const step = { ...scope, columns: [...previous.columns, ...other.columns], nesting: 0, seen: [] };
  const anchor = derivedTable({ ...scope, nesting: 0 });
  const fragment = sql(
    `SELECT CAST($0 AS BIGINT) AS ${value}, CAST(0 AS BIGINT) AS ${level} FROM $1 ${scope.random.pick(['UNION', 'UNION ALL'])} ` +
      `SELECT CAST($2 AS BIGINT), ${level} + 1 FROM $3 JOIN $4 ON $5 WHERE ${level} < 2`,
    anchor.columns[0],
    anchor.fragment,
    expression(step, 'int', 1),
    previous.fragment,
    other.fragment,
    link(step, previous.columns, other.columns),
  );
  return { fragment, outputs };
}

function withCommonTable(scope, outputs) {
  const { random } = scope;
  const name = scope.newName('w');
  const isRecursive = random.chance(0.2);
  const definition = isRecursive ? recursion(scope, name) : query(inside(scope, []), someTypes(random));
  const tables = [...scope.tables, { name, columns: definition.outputs, isCommon: true }];
  const template = `WITH ${isRecursive ? 'RECURSIVE ' : ''}${name} AS ($0) $1`;
  return reducible([1], template, definition.fragment, select({ ...scope, tables }, outputs));
}

function ordering(random, outputs, limit) {
  const keys = random.shuffled(outputs).map(({ name }) => tagged(name, sortKey(random, sql(name))));
  return optional(' ORDER BY $0$1', { ...list(keys), isFixed: true }, limit);
}

function firstOfEach(scope, outputs) {
  const { random } = scope;
  const { name } = random.pick(outputs);
  const order = outputs.map((output) => output.name).join(', ');
  return reducible(
    [0],
    `SELECT * FROM (SELECT DISTINCT ON (${name}) * FROM ($0) ORDER BY ${name}, ${order})`,
    select(scope, outputs),
  );
}

function body(scope, outputs) {
  const { random, nesting } = scope;
  const rows = random.oneOf(
    [10, () => select(scope, outputs)],
    [0.3, () => firstOfEach(scope, outputs)],
    [nesting >= 0 ? 1.2 : 0, () => setOperation(scope, outputs)],
    [nesting > 0 ? 1 : 0, () => withCommonTable(scope, outputs)],
  );
  if (random.chance(0.78)) return { fragment: rows, outputs };
  const limit = optional(
    random.pick(['', ' LIMIT 1', ' LIMIT 2', ' LIMIT 5', ' LIMIT 3 OFFSET 1', ' OFFSET 2', ' LIMIT 0']),
  );
  const order = { ...ordering(random, outputs, limit), isOrder: true, misleadsDuckDB: rows.hasCorrelatedTotal };
  return { fragment: sql('$0$1', rows, order), outputs };
}

export function query(scope, types) {
  return body(scope, newOutputs(scope, types));
}

export function scalarQuery(scope, type) {
  const { random } = scope;
  const outputs = newOutputs(scope, [type]);
  return random.oneOf(
    [5, () => select(scope, outputs, true)],
    [3, () => sql('$0$1', select(scope, outputs), ordering(random, outputs, sql(' LIMIT 1')))],
    [1, () => select(scope, outputs)],
  );
}

/** A query over the tables, and a predicate over its result, in which it is called `q`. */
export function randomQuery(random, tables) {
  let count = 0;
  const newName = (prefix) => `${prefix}${count++}`;
  const nesting = random.pick([0, 1, 1, 1, 2, 2]);
  const failingShare = random.chance(0.15) ? 0.2 : 0;
  const scope = {
    random,
    tables,
    newName,
    columns: [],
    outer: [],
    seen: [],
    nesting,
    topNesting: nesting,
    failingShare,
  };
  const { fragment, outputs } = query(
    scope,
    random.several(1, 3, () => randomFamily(random)),
  );
  const columns = outputs.map(({ name, type }) => ({ ...typed(type, `q.${name}`), isColumn: true }));
  return { query: fragment, split: predicate({ ...scope, columns, seen: [], nesting: random.pick([0, 0, 0, 1]) }) };
}
