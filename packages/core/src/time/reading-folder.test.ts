import { describe, expect, test } from 'vitest';
import { foldedReadingSchema } from '../model/folded-reading.ts';
import { blankReading, type TimeReading } from '../model/time-reading.ts';
import { seededRandom } from '../testing/histories.ts';
import { withProcessors } from '../testing/processor-facts.ts';
import { TimedHost } from '../testing/timed-host.ts';
import { TimedStep, type Behaviour } from '../testing/timed-step.ts';
import { ReadingFolder } from './reading-folder.ts';

const [SIZE, HOSTS] = [48, 3];
const SLOW = 0.9;

type Trouble = (rank: number, isLate: boolean) => Partial<Behaviour> | false;

const troubles: [name: string, advisories: string[], trouble: Trouble][] = [
  ['nothing', [], () => false],
  ['more work', ['rank-slow'], (rank) => rank === 7 && { useful: SLOW }],
  ['a slow host', ['rank-slow'], (rank) => rank % HOSTS === 1 && { useful: SLOW }],
  [
    'a quota',
    ['rank-slow'],
    (rank) => rank === 7 && { useful: SLOW, perSecond: { cpuMs: 500, throttledMs: 500 } },
  ],
  [
    'paging',
    ['rank-slow'],
    (rank) => rank === 7 && { useful: SLOW, perSecond: { cpuMs: 400, ioMs: 600, majorFaults: 300 } },
  ],
  [
    'a manager that sleeps',
    [],
    (rank) => rank === 0 && { useful: 1, isAfterPoll: true, perSecond: { cpuMs: 10 } },
  ],
  ['a monitor', [], (rank) => rank === 0 && { useful: 1, callsPerSecond: 1, perSecond: { cpuMs: 10 } }],
  [
    'two ranks on one processor',
    ['cpu-shared'],
    (rank) => [0, HOSTS].includes(rank) && { perSecond: { cpuMs: 500, runQueueMs: 500 } },
  ],
  ['a slowdown', ['job-slowed'], (_, isLate) => isLate && { callsPerSecond: 30 }],
];

/** No two ranks have the same counters. */
function simulate(trouble: Trouble, seed: number, fewRanks?: number) {
  const job = withProcessors(new TimedStep(SIZE, HOSTS, seed), {
    cpus: (rank) => `${Math.max(1, Math.floor(rank / HOSTS))}`,
    host: () => ({ allowed: '0-15', idle: '0' }),
  });
  job.fewRanks = fewRanks;
  const random = seededRandom(seed);
  const told = Array.from({ length: 26 }, (_, round) =>
    job
      .pass(2, (rank) => {
        const own = trouble(rank, round >= 16) || {};
        const queuedMs = 8 * random();
        const perSecond = {
          cpuMs: 1000 - queuedMs,
          runQueueMs: queuedMs,
          local: random() / 2,
          changed: 3 * random(),
        };
        const callsPerSecond = (own.callsPerSecond ?? 100) * (0.9 + random() / 5);
        return { useful: 0.5, ...own, callsPerSecond, perSecond: { ...perSecond, ...own.perSecond } };
      })
      .run.advisories.map(({ status, kind, culprits, hosts, nextStep }) => ({
        status,
        kind,
        culprits,
        hosts,
        nextStep,
      })),
  );
  return { told, total: job.step.timeTotal!, pace: job.step.time.at(-1)!.callsPerSecond! };
}

test.for(troubles.map((each, seed) => [...each, seed] as const))(
  'folding changes no advisory, and no figure by more than half a point, with %s',
  ([, kinds, trouble, seed]) => {
    const [folded, whole] = [simulate(trouble, seed), simulate(trouble, seed, Infinity)];
    expect(folded.told).toEqual(whole.told);
    expect(folded.told.at(-1)?.map(({ kind }) => kind)).toEqual(kinds);
    expect(folded.pace / whole.pace).toBeCloseTo(1, 2);
    for (const name of ['useful', 'waiting', 'cpu', 'runQueue'] as const)
      expect(folded.total[name]).toBeCloseTo(whole.total[name]!, 2);
    for (const name of ['loadBalance', 'communication', 'parallel'] as const)
      for (const end of ['low', 'value', 'high'] as const)
        expect(folded.total.efficiency![name][end]).toBeCloseTo(whole.total.efficiency![name][end], 2);
  },
);

test('a healthy host sends a list only for useful time, and an odd rank adds the columns in which it differs', () => {
  const ranks = Array.from({ length: 64 }, (_, rank) => rank);
  const { gains } = new TimedHost(ranks).read(10_000);
  expect(
    gains.map((column) => Array.isArray(column)).flatMap((isList, index) => (isList ? index : [])),
  ).toEqual([1]);
  const reading = blankReading(ranks);
  reading.counters.finalizeMs[5] = 1;
  expect(new ReadingFolder().fold(reading).gains.filter((column) => Array.isArray(column))).toEqual([
    reading.counters.finalizeMs,
  ]);
});

describe('the totals', () => {
  function readingOf(spanMs: number, runningMs: Record<number, number>): TimeReading {
    const blank = blankReading(Object.keys(runningMs).map(Number));
    return { ...blank, spanMs, counters: { ...blank.counters, runningMs: Object.values(runningMs) } };
  }
  const RUNNING = 4;

  test('and the gains cover a reading that was never sent', () => {
    const folder = new ReadingFolder();
    folder.fold(readingOf(2000, { 0: 2000 }));
    folder.fold(readingOf(2000, { 0: 4000 }));
    const { startMs, gains, totals } = folder.fold(readingOf(2500, { 0: 4500 }), true);
    expect([startMs, gains[RUNNING], totals[RUNNING]]).toEqual([2000, 2500, 4500]);
  });

  test('follow ranks that appear, and a rank whose process was replaced', () => {
    const folder = new ReadingFolder();
    folder.fold(readingOf(2000, { 3: 2000, 5: 2000 }));
    const { gains, totals } = folder.fold(readingOf(2000, { 1: 700, 3: 4000, 5: 300 }));
    expect(gains[RUNNING]).toEqual([700, 2000, 300]);
    expect(totals[RUNNING]).toEqual([700, 4000, 2300]);
  });

  test('outlast readings that were lost, and time before a long gap is not taken for recent', () => {
    const job = new TimedStep(16).pass(20, () => 1);
    for (let lost = 0; lost < 10; lost++) job.readingOf('n0', () => 1);
    const { timeTotal, time } = job.pass(4, () => 0).step;
    expect(timeTotal).toMatchObject({ elapsedMs: 44_000, useful: 0.909 });
    expect(time.at(-1)?.recent).toMatchObject({ elapsedMs: 4000, useful: 0 });
  });
});

test.for<[string, object, string]>([
  ['a short column', { totals: [[1], ...Array.from({ length: 9 }, () => 0)] }, 'one for each rank'],
  ['a missing column', { gains: [1] }, 'it must be 16 columns'],
  ['a negative count', { totals: Array.from({ length: 10 }, () => -1) }, 'it must be 10 columns'],
  ['more ranks than a host can have', { ranks: [[0, 20_000, 1]] }, 'it must be of 1 to 16384 ranks'],
])('a reading is refused for %s', ([, change, message]) => {
  const reading = new TimedHost([0, 1]).read(2000);
  expect(foldedReadingSchema.parse(reading)).toEqual(reading);
  expect(foldedReadingSchema.safeParse({ ...reading, ...change }).error?.message).toContain(message);
});
