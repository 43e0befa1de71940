import { describe, expect, test } from 'vitest';
import { stepAt } from '../history/replay.ts';
import { readRecording, writeRecording } from '../log/recording.ts';
import { limits } from '../model/limits.ts';
import { packRanks } from '../model/rank-runs.ts';
import { usefulShareOf, type Estimate } from '../model/time.ts';
import { bytesOfRun } from '../state/held-bytes.ts';
import { READ_EVERY_MS, TimedStep, type Behaviours } from '../testing/timed-step.ts';
import { StepTime } from './step-time.ts';
import { summarize } from './summarize.ts';

const oneSlow: Behaviours = (rank) => (rank === 2 ? 0.99 : 0.33);
const totalOf = (job: TimedStep) => summarize(job.step, job.time.total(), 4, job.time.earlierPlaces);
const readFor = (job: TimedStep, seconds: number, behaviours: Behaviours, hosts?: string[]) => {
  for (let ms = 0; ms < seconds * 1000; ms += READ_EVERY_MS) job.read(behaviours, hosts);
  return job;
};
const holds = ({ low, high }: Estimate, truth: number) => low <= truth && truth <= high;

describe('the figures', () => {
  test('of one slow rank, which leads the rows', () => {
    const total = new TimedStep(4).pass(30, oneSlow).step.timeTotal!;
    expect(total.efficiency?.loadBalance.value).toBeCloseTo(0.5, 1);
    expect(total.efficiency?.communication.value).toBeCloseTo(0.99, 1);
    expect(total.efficiency?.parallel.value).toBeCloseTo(0.495, 1);
    expect(total.waitingCoreHours * 3600).toBeCloseTo(4 * 30 * total.waiting, 0);
    expect(total.ranks[0]).toMatchObject({ rank: 2, host: 'n0', cpu: 1, runQueue: 0, cpus: '2' });
    expect(total.places).toEqual([
      { call: 'MPI_Allreduce', site: 'solve.c:10', waiting: total.waiting, after: total.useful },
    ]);
    expect(usefulShareOf(total, 2, 4)).toBeCloseTo(0.99, 1);
  });

  test('core-hours are of the cores that the job holds', () => {
    const job = new TimedStep(4);
    const fields = { arrayIndex: null, name: null, user: null, account: null, partition: null };
    job.apply({ type: 'job', job: { scheduler: 'slurm', id: '1', cores: 32, ...fields } });
    expect(totalOf(readFor(job, 36, () => 0))?.waitingCoreHours).toBe(0.32);
  });

  test('many balanced ranks do not look imbalanced, and one slow rank among them is not averaged away', () => {
    const balanced = totalOf(readFor(new TimedStep(8192, 64), 6, () => 0.5))!;
    expect(balanced.efficiency?.loadBalance.value).toBeGreaterThan(0.95);
    const slowed = totalOf(readFor(new TimedStep(8192, 64), 6, (rank) => (rank === 4097 ? 0.9 : 0.5)))!;
    expect(slowed.efficiency?.communication.value).toBeCloseTo(0.9, 1);
    expect(slowed.usefulByRank).toHaveLength(limits.time.shares);
    expect(usefulShareOf(slowed, 4097, 8192)).toBeCloseTo(0.9, 1);
  });

  test.for<[string, number, (rank: number) => number]>([
    ['balanced', 16, () => 0.5],
    ['spread evenly', 32, (rank) => 0.3 + rank / 100],
    ['with one slow rank', 4, (rank) => (rank ? 0.5 : 0.65)],
  ])('intervals hold the truth in most runs that are %s', ([, size, shareOf]) => {
    const shares = Array.from({ length: size }, (_, rank) => shareOf(rank));
    const [average, greatest] = [shares.reduce((a, b) => a + b) / size, Math.max(...shares)];
    const held = Array.from({ length: 100 }, (_, seed) => {
      const { loadBalance, communication, parallel } = totalOf(
        readFor(new TimedStep(size, 2, seed), 6, shareOf),
      )!.efficiency!;
      return (
        holds(loadBalance, average / greatest) && holds(communication, greatest) && holds(parallel, average)
      );
    });
    expect(held.filter(Boolean).length).toBeGreaterThanOrEqual(92);
  });

  test('a rank that waits in MPI_Finalize while others work lowers the load balance', () => {
    const finalizing = { useful: 0, perSecond: { blocked: 0, runningMs: 0, finalizeMs: 1000, calls: 0 } };
    const job = readFor(new TimedStep(2), 10, () => 1);
    const total = totalOf(readFor(job, 30, (rank) => (rank === 0 ? 1 : finalizing)))!;
    expect(total).toMatchObject({ elapsedMs: 40_000, finalizeMs: 30_000, waiting: 0.375 });
    expect(total.waitingCoreHours * 3600).toBeCloseTo(30);
    expect(total.places).toContainEqual({ call: 'MPI_Finalize', site: null, waiting: 0.375, after: 0 });
    expect(total.efficiency?.loadBalance.value).toBe(0.625);
  });

  test("correcting for the sampler's delay widens the intervals", () => {
    const [plain, corrected] = [0, 37.5].map((changed) => {
      const job = readFor(new TimedStep(2), 30, () => ({ useful: 0.5, perSecond: { changed } }));
      const { low, high } = totalOf(job)!.efficiency!.parallel;
      return high - low;
    });
    expect(corrected / plain).toBeCloseTo(2, 1);
  });

  test('there are none from too few samples, or while a host is missing', () => {
    const few = new TimedStep(2).read(() => ({ useful: 1, perSecond: { outside: 10 } }));
    expect(totalOf(few)).toMatchObject({ samples: 20, efficiency: null });
    const job = new TimedStep(4, 2);
    expect(totalOf(readFor(job, 10, oneSlow, ['n0']))).toMatchObject({ measuredRanks: 2, efficiency: null });
    expect(usefulShareOf(totalOf(job)!, 1, 4)).toBeNull();
    readFor(job, 10, oneSlow).silence('n1');
    expect(summarize(job.step, job.time.last(10_000), 4)).toMatchObject({
      measuredRanks: 2,
      efficiency: null,
    });
  });
});

describe('readings', () => {
  test("a new coordinator gets the whole step's figures back, and takes no old time for recent", () => {
    const job = new TimedStep(4).pass(100, oneSlow);
    job.time = new StepTime(job.step);
    const { timeTotal, time } = job.pass(20, () => 1).step;
    expect(timeTotal?.elapsedMs).toBe(120_000);
    expect(timeTotal?.efficiency?.parallel.value).toBeCloseTo((0.495 * 100 + 20) / 120, 1);
    expect(timeTotal?.places[0]?.waiting).toBeCloseTo(timeTotal?.waiting ?? NaN, 2);
    expect(time.at(-1)?.recent.useful).toBe(1);
  });

  test('an agent that restarts adds to what the last one counted', () => {
    const job = readFor(new TimedStep(2), 30, () => 1);
    const restarted = new TimedStep(2);
    for (let count = 0; count < 5; count++)
      job.time.take(
        'n0',
        restarted.readingOf('n0', () => 0),
      );
    expect(totalOf(job)).toMatchObject({ elapsedMs: 40_000, useful: 0.75 });
  });

  test('counters that contradict each other still give a log that can be read', () => {
    const job = new TimedStep(2).pass(4, (rank) => ({
      useful: 0.5,
      perSecond: rank ? { outside: 0, blocked: 0 } : { runningMs: 0 },
    }));
    expect(readRecording(writeRecording(job.run)).steps.get('0')?.timeTotal?.places).toHaveLength(1);
  });

  test("a live step's periods count towards its owner's memory, the more as its ranks differ", () => {
    const [alike, unlike] = [0, 0.5].map((spread) => {
      const job = new TimedStep(1000).report();
      const before = bytesOfRun(job.run);
      const perSecond = (rank: number) => ({ cpuMs: 1000 - spread * rank, runQueueMs: spread * rank });
      readFor(job, 40, (rank) => ({ useful: 0.5, perSecond: perSecond(rank) }));
      return (bytesOfRun(job.run) - before) / 1000;
    });
    expect(alike).toBeGreaterThan(15 * 8);
    expect(unlike).toBeGreaterThan(3 * 15 * 8);
    expect(alike).toBeLessThan(200);
  });

  test('a host speaks only for its own ranks, each once', () => {
    const job = new TimedStep(4, 2);
    const reading = job.readingOf('n0', oneSlow);
    job.time.take('n1', reading);
    job.time.take('n0', { ...reading, ranks: packRanks([0, 0]) });
    expect(totalOf(job)).toBeUndefined();
    expect(() => job.time.take('n0', { ...reading, ranks: packRanks([0, 4]) })).toThrow(
      'outside a world of 4',
    );
  });
});

describe('the log', () => {
  const job = new TimedStep(4)
    .pass(200, () => ({ useful: 0.9, callsPerSecond: 30 }))
    .pass(400, (rank) => ({ useful: rank === 2 ? 0.99 : 0.33, callsPerSecond: 10 }));

  test('is bounded, and its coarser entries keep the mean pace', () => {
    const { time } = job.step;
    expect(time).toHaveLength(limits.time.entries);
    const calls = time.reduce(
      (sum, { callsPerSecond, paceMs }) => sum + ((callsPerSecond ?? 0) * paceMs) / 1000,
      0,
    );
    expect(calls).toBeCloseTo(4 * (200 * 30 + 400 * 10));
  });

  test('a recording has the time of every moment, and the advisories that were open then', () => {
    const step = readRecording(writeRecording(job.run)).steps.get('0')!;
    expect(step.timeTotal).toEqual(job.step.timeTotal);
    const [before, after] = [stepAt(step, 150_000), stepAt(step, 400_000)];
    expect(before.time.at(-1)?.recent.useful).toBeCloseTo(0.9, 1);
    expect(before.run.advisories).toEqual([]);
    expect(after.time.at(-1)?.recent.ranks[0]?.rank).toBe(2);
    expect(after.run.advisories.map(({ kind }) => kind)).toContain('rank-slow');
  });
});
