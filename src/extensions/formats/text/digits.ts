/** Programs print a double with up to this many digits to make it read back the same. */
export const ROUND_TRIP_DIGITS = 17;

/** Every whole number of so many digits is a double. */
export const SAFE_DIGITS = 15;

const WHOLE = /^-?\d+$/;
/** More than `ROUND_TRIP_DIGITS` before any exponent, from the first that is not zero to the last. */
const LONG_FRACTION = new RegExp(`^-?[0.]*([1-9](?:\\.?\\d){${ROUND_TRIP_DIGITS - 1},}\\.?[1-9])`);
/** The most that `toExponential` gives. */
const MAX_PLACES = 100;

/**
 * Whether a number, spelt as in SQL, says more than the DOUBLE that it was read as. A long fraction does not if it is that
 * double's own expansion, as `%.20f` prints it.
 */
export function losesDigits(text: string, value: number): boolean {
  if (text.length <= SAFE_DIGITS) return false;
  if (WHOLE.test(text)) return !Number.isFinite(value) || BigInt(text) !== BigInt(value);
  const digits = LONG_FRACTION.exec(text)?.[1].replace('.', '');
  if (digits === undefined) return false;
  const isPrintedWith = (places: number): boolean =>
    Math.abs(value).toExponential(Math.min(places, MAX_PLACES)).replace('.', '').startsWith(digits);
  // C rounds a last 5 to even, where JavaScript rounds it up.
  return !isPrintedWith(digits.length - 1) && !isPrintedWith(digits.length);
}
