// A scope has the `columns` of its query and the `outer` ones, as typed fragments, and the CTEs in reach as `tables`.
// `nesting` is how many more levels of subquery may follow, and `seen` collects expressions so that some are repeated.
// `failingShare` of the integers are casts of text, which fail for many rows and so test that no rule adds an error.
import { list, NOTHING, optional, print, sql, typed } from './fragment.js';
import { AGGREGATES, ANY_TYPE, OPERATIONS, ORDERED_AGGREGATES } from './operations.js';
import { query, scalarQuery } from './queries.js';
import { literal, NESTED_FAMILIES, randomFamily, randomValue, SQL_TYPES } from './values.js';

export function constant(random, type) {
  const sqlType = random.chance(0.6) ? SQL_TYPES[type][0] : random.pick(SQL_TYPES[type]);
  return typed(type, literal(random.chance(0.06) ? null : randomValue(random, sqlType, 0.15), sqlType.name));
}

function leaf(scope, type, constantShare) {
  const { random } = scope;
  const [own, outer] = [scope.columns, scope.outer].map((all) => all.filter((column) => column.type === type));
  const columns = outer.length > 0 && (own.length === 0 || random.chance(0.2)) ? outer : own;
  return columns.length === 0 || random.chance(constantShare) ? constant(random, type) : random.pick(columns);
}

/** Mostly the type of some column, so that the expression depends on the row. */
export function usefulType({ random, columns }) {
  const type = randomFamily(random);
  return columns.length === 0 || columns.some((column) => column.type === type) ? type : random.pick(columns).type;
}

function pickEntry(random, entries) {
  return random.oneOf(...entries.map((entry) => [entry[0], () => entry]));
}

function operation(scope, type, depth) {
  const { random } = scope;
  const isGeneric = random.chance(type === 'boolean' ? 0.06 : 0.3);
  // DuckDB's least and greatest take 360 DAY to be less than 1 MONTH.
  const generic = ANY_TYPE.filter(([, , call]) => type !== 'interval' || !/^(least|greatest)/.test(call));
  const [, signature, template] = pickEntry(random, isGeneric ? generic : OPERATIONS[type]);
  const free = isGeneric ? type : usefulType(scope);
  // The engines compare nested values that hold a NULL differently, except by IS DISTINCT FROM.
  const bound = NESTED_FAMILIES.includes(free) && !isGeneric && !/\$0 IS /.test(template) ? 'int' : free;
  const args = signature.split(' ').map((given, position) => {
    const argument = given === 'T' ? bound : given;
    const isTerm = given === 'boolean';
    return expression(
      scope,
      argument,
      isTerm ? Math.max(depth - 1, random.between(0, 1)) : random.between(0, depth - 1),
      position,
    );
  });
  return typed(type, template, ...args);
}

/** One subexpression that is needed for some rows first, and for the others later. */
function repetition(scope, type, depth) {
  const args = [operation(scope, 'boolean', 1), operation(scope, type, depth), leaf(scope, type, 0.5)];
  return typed(type, 'CASE WHEN $0 THEN $1 ELSE coalesce($1, $2) END', ...args);
}

/** The scope of a subquery. Only plain columns can be seen from there, not aggregates or windows. */
export function inside(scope, visible = scope.columns) {
  const outer = [...scope.outer, ...visible.filter((column) => column.isColumn)];
  return { ...scope, columns: [], outer, nesting: scope.nesting - 1, seen: [] };
}

/** DuckDB compares rows as structs, in which NULLs are equal, so it is asked item by item. */
function rowMembership(scope, inner, types) {
  const { fragment, outputs } = query(inner, types);
  const match = `($0 = ${outputs[0].name} AND $1 = ${outputs[1].name})`;
  const some = (test) => `EXISTS (SELECT 1 FROM ($2) WHERE ${test})`;
  const bridged = `CASE WHEN ${some(match)} THEN true WHEN NOT ${some(`${match} IS NULL`)} THEN false END`;
  return typed(
    'boolean',
    ['(($0, $1) IN ($2))', bridged],
    ...types.map((type) => expression(scope, type, 0)),
    fragment,
  );
}

function subquery(scope, type) {
  const { random } = scope;
  const inner = random.chance(0.8) ? inside(scope) : { ...inside(scope), outer: [] };
  const scalar = () => typed(type, '($0)', scalarQuery(inner, type));
  if (type !== 'boolean') return scalar();
  const compared = random.pick(['int', 'int', 'int', 'text', 'double', 'decimal', 'id', 'money', 'interval']);
  const test = (operator) => () =>
    typed(
      type,
      `($0 ${operator} ($1))`,
      expression(scope, compared, random.between(0, 1)),
      query(inner, [compared]).fragment,
    );
  return random.oneOf(
    [4, () => typed(type, `(${random.pick(['', 'NOT '])}EXISTS ($0))`, query(inner, [compared]).fragment)],
    [4, test(random.pick(['IN', 'NOT IN']))],
    [2, test(`${random.pick(['=', '<>', '<', '>='])} ${random.pick(['ANY', 'ALL'])}`)],
    [2, () => typed(type, '($0 <= ($1))', expression(scope, compared, 0), scalarQuery(inner, compared))],
    [0.5, scalar],
    [0.5, () => rowMembership(scope, inner, ['int', compared])],
  );
}

/** A later argument is more often a constant, which is the shape that most rules look for. */
export function expression(scope, type, depth, position = 0) {
  const { random, seen } = scope;
  if (type === 'int' && random.chance(scope.failingShare))
    return typed(type, 'CAST($0 AS INTEGER)', leaf(scope, 'text', 0));
  if (depth <= 0) return leaf(scope, type, position === 0 ? 0.04 : 0.45);
  const earlier = seen.filter((fragment) => fragment.type === type);
  if (earlier.length > 0 && random.chance(0.15)) return random.pick(earlier);
  const isSubquery = scope.nesting > 0 && random.chance(type === 'boolean' ? 0.2 : 0.12);
  const made = isSubquery ? subquery(scope, type) : (random.chance(0.07) ? repetition : operation)(scope, type, depth);
  seen.push(made);
  return made;
}

export function predicate(scope) {
  return expression(scope, 'boolean', scope.random.pick([1, 1, 1, 2, 2, 3]));
}

/** Compares a column of each list, as joins and correlations do. */
export function link(scope, left, right) {
  const { random } = scope;
  const type = random.chance(0.5) ? 'int' : usefulType(scope);
  const side = (columns) =>
    expression({ ...scope, columns, outer: [], nesting: 0, seen: [] }, type, random.chance(0.15) ? 1 : 0);
  if (NESTED_FAMILIES.includes(type)) return typed('boolean', '($0 IS NOT DISTINCT FROM $1)', side(left), side(right));
  const operator = random.chance(0.7) ? '=' : random.pick(['<', '>=', '<>', 'IS NOT DISTINCT FROM']);
  return typed('boolean', `($0 ${operator} $1)`, side(left), side(right));
}

export function sortKey(random, key) {
  return sql(`$0${random.pick(['', '', ' DESC', ' NULLS FIRST', ' DESC NULLS FIRST'])}`, key);
}

/** It reads no outer column, because an aggregate of those alone belongs to the outer query. */
export function aggregate(scope, type, over = NOTHING) {
  const { random } = scope;
  const own = { ...scope, outer: [], seen: [], nesting: random.chance(0.2) ? scope.nesting : 0 };
  const ordered = over === NOTHING ? (ORDERED_AGGREGATES[type] ?? []) : [];
  const [, given, template] = pickEntry(random, [...AGGREGATES[type], ...ordered]);
  const argument = expression(own, given === 'T' ? type : given, random.pick([0, 0, 1]));
  const distinct = random.chance(0.15) ? optional('DISTINCT ') : NOTHING;
  const filter = random.chance(0.15) ? optional(' FILTER (WHERE $0)', expression(own, 'boolean', 1)) : NOTHING;
  return typed(type, template, argument, distinct, sql('$0$1', filter, over));
}

function frame(random, unit) {
  const edges = ['UNBOUNDED PRECEDING', '2 PRECEDING', '1 PRECEDING', 'CURRENT ROW', '1 FOLLOWING', '3 FOLLOWING'];
  const from = random.between(0, edges.length - 1);
  const to = random.pick([...edges.slice(Math.max(from, 1)), 'UNBOUNDED FOLLOWING']);
  return optional(` ${unit} BETWEEN ${edges[from]} AND ${to}`);
}

/** `everyColumn` is given to at most one window of a query. It breaks all ties, as functions of a row's place need. */
export function windowCall(given, type, everyColumn) {
  const scope = { ...given, nesting: 0, seen: [] };
  const { random } = scope;
  const key = (family = usefulType(scope)) => expression(scope, family, random.chance(0.2) ? 1 : 0);
  // With a key named twice, DuckDB takes the partitions of one window for those of another.
  const unlike = (keys) => [...new Map(keys.map((fragment) => [print(fragment), fragment])).values()];
  const partition = random.chance(0.6)
    ? optional('PARTITION BY $0 ', list(unlike(random.several(1, 2, () => key()))))
    : NOTHING;
  const over = (order, extent = NOTHING) => sql(' OVER ($0ORDER BY $1$2)', partition, order, extent);
  const someOrder = () => list(random.several(1, 2, () => sortKey(random, key())));
  const totalOrder = () => sql('$0, $1', sortKey(random, key()), everyColumn);
  const call = (templates, window) => typed(type, `${random.pick(templates)}$1`, key(type), window);
  const byPlace = everyColumn ? 2 : 0;
  const nulls = random.pick(['', '', ' IGNORE NULLS']);
  const picks = [`first_value($0${nulls})`, `last_value($0${nulls})`, `nth_value($0, 2${nulls})`];
  return random.oneOf(
    [2, () => aggregate(scope, type, sql(' OVER ($0)', partition))],
    [2, () => aggregate(scope, type, over(someOrder()))],
    [1, () => aggregate(scope, type, over(someOrder(), frame(random, 'GROUPS')))],
    [
      1,
      () =>
        aggregate(
          scope,
          type,
          over(sortKey(random, key(random.pick(['int', 'decimal', 'id']))), frame(random, 'RANGE')),
        ),
    ],
    [type === 'int' ? 3 : 0, () => call(['rank()', 'dense_rank()'], over(someOrder()))],
    [type === 'double' ? 3 : 0, () => call(['percent_rank()', 'cume_dist()'], over(someOrder()))],
    [type === 'int' ? byPlace : 0, () => call(['row_number()', 'ntile(3)'], over(totalOrder()))],
    [byPlace, () => call([`lag($0${nulls})`, `lead($0, 2${nulls})`, 'lag($0, 1, $0)'], over(totalOrder()))],
    [byPlace, () => call(picks, over(totalOrder(), frame(random, 'ROWS')))],
    [byPlace, () => aggregate(scope, type, over(totalOrder(), frame(random, 'ROWS')))],
  );
}
