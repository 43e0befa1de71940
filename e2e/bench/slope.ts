/** Whether something that is read at even intervals keeps growing. */
import { median, repeat } from './figures.ts';

/** Readings that follow each other are alike, so a long window is one observation: its lowest, which jobs and garbage add least to. */
const PAIRS = 10;

export interface Reading {
  atMs: number;
  value: number;
}

/** Growth a minute, from each window of the first half to its like in the second. No window is used twice, as the sign test needs. */
export function slopesOf(readings: Reading[]): number[] {
  const size = readings.length / (2 * PAIRS);
  const windows = repeat(2 * PAIRS, (index) => {
    const some = readings.slice(index * size, (index + 1) * size);
    return { atMs: median(some.map(({ atMs }) => atMs)), value: Math.min(...some.map(({ value }) => value)) };
  });
  return repeat(PAIRS, (index) => {
    const [early, late] = [windows[index]!, windows[index + PAIRS]!];
    return (60_000 * (late.value - early.value)) / (late.atMs - early.atMs);
  });
}
