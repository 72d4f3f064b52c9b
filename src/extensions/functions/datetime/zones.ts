import { Failure } from '../../../core/common/errors.js';
import { addExact, type Exact } from '../../../core/types/exact.js';
import { timeFromClock } from '../../../core/types/timestamp.js';
import { MICROS_PER_DAY } from '../../../core/types/value.js';

/** A zone's offset from UTC at an instant, in microseconds. */
export type Zone = (instant: Exact) => number;

const FIXED_OFFSET = /^(?:GMT|UTC)?([+-])(\d\d?)(?::?(\d\d)(?::(\d\d))?)?$/;
/** The range of JavaScript's dates. */
const MAX_MILLIS = 8.64e15;
const MAX_REMEMBERED_DAYS = 50_000;

function fixedOffset(name: string): number | undefined {
  const match = FIXED_OFFSET.exec(name);
  if (!match) return undefined;
  const [, sign, hours, minutes = 0, seconds = 0] = match;
  return (sign === '-' ? -1 : 1) * timeFromClock(Number(hours), Number(minutes), Number(seconds));
}

function formatterFor(timeZone: string): Intl.DateTimeFormat | undefined {
  try {
    return new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** A zone by its IANA name, from the host's own tables, or by a fixed offset such as `GMT+8`. */
export function zoneNamed(name: string): Zone | Failure {
  const fixed = fixedOffset(name);
  if (fixed !== undefined) return () => fixed;
  const formatter = formatterFor(name);
  if (!formatter) return new Failure('ARGUMENT', `'${name}' is not a time zone, such as 'Europe/Paris' or 'GMT+8'.`);

  const lookUp = (micros: number) => {
    const text = formatter.format(Math.max(-MAX_MILLIS, Math.min(MAX_MILLIS, Math.floor(micros / 1000))));
    return fixedOffset(text.slice(text.indexOf('GMT'))) ?? 0;
  };
  const midnights = new Map<number, number>();
  const atMidnight = (day: number) => {
    if (midnights.size >= MAX_REMEMBERED_DAYS) midnights.clear();
    const offset = midnights.get(day) ?? lookUp(day * MICROS_PER_DAY);
    midnights.set(day, offset);
    return offset;
  };
  // Intl is slow, so it is asked about the instant itself only on a day when the offset changes.
  return (instant) => {
    const day = Math.floor(Number(instant) / MICROS_PER_DAY);
    const offset = atMidnight(day);
    return offset === atMidnight(day + 1) ? offset : lookUp(Number(instant));
  };
}

export function toLocal(instant: Exact, zone: Zone): Exact {
  return addExact(instant, zone(instant));
}

/** As in Java, a time that the clocks skip or repeat takes the offset from before the change. */
export function toUtc(local: Exact, zone: Zone): Exact {
  const before = zone(addExact(local, -MICROS_PER_DAY));
  const after = zone(addExact(local, MICROS_PER_DAY));
  const holds = (offset: number) => zone(addExact(local, -offset)) === offset;
  return addExact(local, -(holds(before) || !holds(after) ? before : after));
}
