/** The proleptic Gregorian calendar, counted in days since 1970-01-01. Year 0 is 1 BC. */
export interface CivilDate {
  readonly year: number;
  readonly month: number;
  readonly day: number;
}

const DAYS_PER_ERA = 146_097;
/** From 0000-03-01. A year that starts in March has its leap day last, which makes month lengths regular. */
const DAYS_TO_EPOCH = 719_468;

export function isLeapYear(year: number): boolean {
  return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
}

export function daysInMonth(year: number, month: number): number {
  if (month === 2) return isLeapYear(year) ? 29 : 28;
  return month === 4 || month === 6 || month === 9 || month === 11 ? 30 : 31;
}

export function isValidDate(year: number, month: number, day: number): boolean {
  return month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month);
}

function daysBeforeYear(yearOfEra: number): number {
  return yearOfEra * 365 + (yearOfEra >> 2) - ((yearOfEra / 100) | 0) + ((yearOfEra / 400) | 0);
}

function daysBeforeMonth(monthFromMarch: number): number {
  return ((153 * monthFromMarch + 2) / 5) | 0;
}

export function daysFromCivil(year: number, month: number, day: number): number {
  const marchYear = month <= 2 ? year - 1 : year;
  const era = Math.floor(marchYear / 400);
  const dayOfEra = daysBeforeYear(marchYear - era * 400) + daysBeforeMonth((month + 9) % 12) + day - 1;
  return era * DAYS_PER_ERA + dayOfEra - DAYS_TO_EPOCH;
}

export function civilFromDays(days: number): CivilDate {
  const era = Math.floor((days + DAYS_TO_EPOCH) / DAYS_PER_ERA);
  const dayOfEra = (days + DAYS_TO_EPOCH - era * DAYS_PER_ERA) | 0;
  let yearOfEra = (dayOfEra / 365) | 0;
  // Leap days make that guess at most one too high.
  if (daysBeforeYear(yearOfEra) > dayOfEra) yearOfEra--;
  const dayOfYear = dayOfEra - daysBeforeYear(yearOfEra);
  const monthFromMarch = ((5 * dayOfYear + 2) / 153) | 0;
  const month = monthFromMarch < 10 ? monthFromMarch + 3 : monthFromMarch - 9;
  const year = era * 400 + yearOfEra + (month <= 2 ? 1 : 0);
  return { year, month, day: dayOfYear - daysBeforeMonth(monthFromMarch) + 1 };
}
