import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';

function numbersIn(path: string): number[] {
  try {
    return readFileSync(`/sys/fs/cgroup/${path}`, 'utf8').trim().split(' ').map(Number);
  } catch {
    return [];
  }
}

/** The processors that this process may use. Node 20 leaves a container's CPU quota out of its own count. */
export function cpuCount(): number {
  const [quota, period] = [
    ...numbersIn('cpu.max'),
    ...numbersIn('cpu/cpu.cfs_quota_us'),
    ...numbersIn('cpu/cpu.cfs_period_us'),
  ];
  return Math.min(
    availableParallelism(),
    quota > 0 && period > 0 ? Math.ceil(quota / period) : Number.POSITIVE_INFINITY,
  );
}
