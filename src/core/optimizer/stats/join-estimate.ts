import type { ValueEstimate } from './selectivity.js';

function smallestDomain(members: readonly ValueEstimate[]): number {
  return members.reduce((least, member) => Math.min(least, member.domain), Number.POSITIVE_INFINITY);
}

/**
 * The estimates of expressions that are all equated. One whose distinct values were not counted is taken for a foreign
 * key of the smallest, so that the join keeps its rows.
 */
export function asJoinKeys(members: readonly ValueEstimate[]): ValueEstimate[] {
  const domain = smallestDomain(members);
  return members.map((member) =>
    member.assumed === undefined ? member : { ...member, domain, distinct: Math.min(member.distinct, domain) },
  );
}

/**
 * By how much equating some expressions divides the number of combinations. The values of the side with fewer are taken
 * to be among the other's, which is exact for a key and its foreign key. Where both sides were filtered, each has kept
 * its own random part of the smallest domain.
 */
export function equalityDivisor(members: readonly ValueEstimate[]): number {
  const domain = smallestDomain(members);
  let product = 1;
  let smallest = Number.POSITIVE_INFINITY;
  for (const member of members) {
    const distinct = Math.max(member.distinct, domain, 1);
    product *= distinct;
    smallest = Math.min(smallest, distinct);
  }
  return product / smallest;
}

/** Several equalities between two tables are usually one composite key, with no more values than the smaller has rows. */
export function compositeDivisor(divisors: readonly number[], leftBaseRows: number, rightBaseRows: number): number {
  const product = divisors.reduce((all, divisor) => all * divisor, 1);
  return Math.min(product, Math.max(Math.min(leftBaseRows, rightBaseRows), ...divisors));
}
