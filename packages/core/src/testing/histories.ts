/** Made-up histories, on which the finding of steps is tested and measured. */
import { median } from '../statistics/summary.ts';
import { slowSizeOf } from '../sweeps/history/baseline.ts';
import { companyOf, levelsOf, surveyOf } from '../sweeps/history/levels.ts';
import { regressionOf } from '../sweeps/history/regressions.ts';
import type { Track } from '../sweeps/history/tracks.ts';
import type { Regression } from '../sweeps/results.ts';

export interface Simulation {
  /** Uniform in [0, 1). */
  random: () => number;
  sizes: number;
  /** Each has that many sizes. */
  cells?: number;
  runsBefore: number;
  /** Of a size, by its place in its table. 3% by default. */
  noiseOf?: (size: number) => number;
  /** What all sizes of a run have in common, on top of their own noise. */
  runNoise?: number;
  /** The share of measurements that are a spike, of 1.2 to 3 times the usual. 2% by default. */
  spikeRate?: number;
  /** Repeats share their run's noise, so that they flatter nothing, and spike each by itself. */
  repeats?: number;
  /** One of the last five runs is 1.05 to 3 times as slow, in every size and repeat. */
  hasBadNight?: boolean;
  /** The share of runs that take 1.6 times as long in every size, as when ranks land far apart. */
  slowModeRate?: number;
}

/** From the first run after `runsBefore` on, that many sizes of each cell take longer. */
interface Step {
  factor: number;
  sizes: number;
}

function tracksWith(simulation: Simulation, runs: number, step?: Step): Track[][] {
  const {
    random,
    sizes,
    cells = 1,
    runsBefore,
    noiseOf = () => 0.03,
    runNoise = 0,
    spikeRate = 0.02,
    repeats = 1,
  } = simulation;
  const normal = (): number => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const badNight = simulation.hasBadNight ? runs - 1 - Math.floor(Math.min(5, runs) * random()) : -1;
  const nights = Array.from({ length: runs }, (_, at) => ({
    run: String(at),
    factor:
      (1 + runNoise * normal()) *
      (simulation.slowModeRate && random() < simulation.slowModeRate ? 1.6 : 1) *
      (at === badNight ? 1.05 * (3 / 1.05) ** random() : 1),
  }));
  const trackOf = (cell: number, size: number): Track => {
    const factor = step && size < step.sizes ? step.factor : 1;
    const points = nights.map((night, at) => {
      const level =
        (1 + size) * night.factor * (1 + noiseOf(size) * normal()) * (at >= runsBefore ? factor : 1);
      const values = Array.from(
        { length: repeats },
        () => level * (random() < spikeRate ? 1.2 + 1.8 * random() : 1),
      );
      return {
        run: night.run,
        at,
        context: null,
        value: repeats > 1 ? median(values) : (values[0] ?? level),
        values,
      };
    });
    return { cell: String(cell), table: 'latency', unit: 'us', sizeBytes: size, points };
  };
  return Array.from({ length: cells }, (_, cell) =>
    Array.from({ length: sizes }, (__, size) => trackOf(cell, size)),
  );
}

/** As a sweep with nothing accepted is judged. Each cell has one table. */
export function regressionsOf(cells: Track[][]): Regression[] {
  const company = companyOf(cells.map(surveyOf));
  return cells.flatMap((tracks) => {
    const levels = levelsOf(tracks, company);
    const sizes = tracks.flatMap((track, index) => slowSizeOf(track, levels[index] ?? []) ?? []);
    return (tracks[0] && regressionOf({ ...tracks[0], sizes })) ?? [];
  });
}

/** For each cell, when each of these numbers of runs have the step: since which run its first size is said to be slower. */
export function startsFound(
  simulation: Simulation,
  step: Step,
  runsWithStep: number[],
): (number | undefined)[][] {
  const { runsBefore } = simulation;
  const cells = tracksWith(simulation, runsBefore + Math.max(...runsWithStep), step);
  const judged = runsWithStep.map((runs) =>
    regressionsOf(
      cells.map((tracks) =>
        tracks.map((track) => ({ ...track, points: track.points.slice(0, runsBefore + runs) })),
      ),
    ),
  );
  return cells.map((_, index) =>
    judged.map((all) => all.find(({ cell, sizes }) => cell === String(index) && sizes.includes(0))?.since.at),
  );
}

/** Whether a clean sweep shows any regression after its next run. */
export const raisesAlarm = (simulation: Simulation): boolean =>
  regressionsOf(tracksWith(simulation, simulation.runsBefore + 1)).length > 0;

/** A counter, scrambled as MurmurHash3 ends. Successive values of a congruential generator are too alike for normal tails. */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x9e_37_79_b9) >>> 0;
    const once = Math.imul(state ^ (state >>> 16), 0x85_eb_ca_6b);
    const twice = Math.imul(once ^ (once >>> 13), 0xc2_b2_ae_35);
    return ((twice ^ (twice >>> 16)) >>> 0) / 2 ** 32;
  };
}
