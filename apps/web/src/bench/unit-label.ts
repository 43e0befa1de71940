import type { BenchUnit } from '@rankwatch/core';

export function unitLabel(unit: BenchUnit): string {
  return unit === 'us' ? 'µs' : unit;
}
