export const PRIME = 67_108_859;

/**
 * SQL for a pseudo-random whole number from 0 to `below` - 1, for the row numbered `i`. It is whole-number arithmetic
 * alone, so every engine makes the same rows. Draws with different seeds are independent.
 */
export function draw(seed: number, below: number): string {
  const stir = (value: string): string => `(((${value}) * (${value}) + ${(seed * 7_654_321) % PRIME}) % ${PRIME})`;
  return `(${stir(stir(`(i * 40692017 + 1) % ${PRIME}`))} % ${below})`;
}
