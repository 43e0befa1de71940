import type { BenchmarkName } from '../bench/benchmarks.ts';
import type { SlurmOptions } from '../launch/slurm.ts';
import type { Schedule } from './schedule.ts';

/** Values by name, as they were written: `np`, `sizes`, `env.UCX_TLS`. */
export type Values = Record<string, string>;

export interface Sweep {
  name: string;
  schedule: Schedule | null;
  /** One of these two. */
  benchmark: BenchmarkName | null;
  command: string[];
  directory: string | null;
  /** False for a command that only has to end well, and prints no table. */
  measures: boolean;
  /** The same in every cell. */
  fixed: Values;
  matrix: Record<string, string[]>;
  repeats: number;
  stallAfterMs: number;
  /** For one trial, without its time in a queue. */
  timeoutMs: number;
  slurm: SlurmOptions | null;
  /** For all the narrowing of one run. */
  budget: { trials: number; timeMs: number };
}

export const countCells = ({ matrix }: Pick<Sweep, 'matrix'>): number =>
  Object.values(matrix).reduce((count, { length }) => count * length, 1);

/** The last axis changes fastest. */
export function cellsOf({ matrix }: Pick<Sweep, 'matrix'>): Values[] {
  return Object.entries(matrix).reduce<Values[]>(
    (cells, [axis, values]) => cells.flatMap((cell) => values.map((value) => ({ ...cell, [axis]: value }))),
    [{}],
  );
}

/** `np=2 transport=tcp`. The history goes by it, so it does not depend on the order of the axes. */
export function nameCell(values: Values): string {
  return (
    Object.keys(values)
      .toSorted()
      .map((axis) => `${axis}=${values[axis]}`)
      .join(' ') || 'all'
  );
}
