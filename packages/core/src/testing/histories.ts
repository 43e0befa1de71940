/** Made-up histories, on which the detection of regressions is tested and measured. */
import { companyOf, noisesOf } from '../sweeps/history/levels.ts';
import { regressionsOf } from '../sweeps/history/regressions.ts';
import type { Track } from '../sweeps/history/tracks.ts';

const NOISE = 0.03;
const STEP = 1.1;
const SERIES = 100;
/** The run with the step, and three further ones. */
const RUNS_WITH_STEP = 4;

export interface Simulation {
  /** Uniform in [0, 1). */
  random: () => number;
  runsBefore: number;
  /** The share of values that are a spike, of 1.2 to 3 times the usual. */
  spikeRate: number;
}

function trackOf({ random, spikeRate }: Simulation, cell: number, runs: number, stepAt = Infinity): Track {
  const points = Array.from({ length: runs }, (_, at) => {
    const normal = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
    const value =
      (1 + cell) *
      (1 + NOISE * normal) *
      (random() < spikeRate ? 1.2 + 1.8 * random() : 1) *
      (at >= stepAt ? STEP : 1);
    return { run: String(at), at, context: null, value, values: [value] };
  });
  return { cell: String(cell), table: 'latency', unit: 'us', sizeBytes: 8, points };
}

/** The cells that are called slower after any of these numbers of runs. */
function alarmsIn(tracks: Track[], runCounts: number[]): Set<string> {
  return new Set(
    runCounts.flatMap((runs) => {
      const soFar = tracks.map((track) => ({ ...track, points: track.points.slice(0, runs) }));
      return regressionsOf(soFar, companyOf(noisesOf(soFar))).map(({ cell }) => cell);
    }),
  );
}

/** Of 100 series that all step, the share that is found in time. */
export function shareFound(simulation: Simulation): number {
  const { runsBefore } = simulation;
  const tracks = Array.from({ length: SERIES }, (_, cell) =>
    trackOf(simulation, cell, runsBefore + RUNS_WITH_STEP, runsBefore),
  );
  return alarmsIn(tracks, [runsBefore + RUNS_WITH_STEP - 1, runsBefore + RUNS_WITH_STEP]).size / SERIES;
}

/** Whether a clean sweep of 100 series raises any alarm in its next `runs` runs. */
export function raisesAlarm(simulation: Simulation, runs: number): boolean {
  const { runsBefore } = simulation;
  const tracks = Array.from({ length: SERIES }, (_, cell) => trackOf(simulation, cell, runsBefore + runs));
  return (
    alarmsIn(
      tracks,
      Array.from({ length: runs }, (_, index) => runsBefore + 1 + index),
    ).size > 0
  );
}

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
