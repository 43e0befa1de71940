import type { Advice, RunEvent } from '@rankwatch/core';
import { READ_EVERY_MS, TimedHost, TimedStep, type Behaviours } from '@rankwatch/core/testing';
import { describe, expect, test, vi } from 'vitest';
import { StepDiagnoser } from './step-diagnoser.ts';
import { StepTimer } from './step-timer.ts';

const TICK_MS = 250;
const oneSlow: Behaviours = (rank) => (rank === 2 ? 0.99 : 0.33);

function start() {
  const job = new TimedStep(4, 2);
  const events: RunEvent[] = [];
  const create = () =>
    new StepDiagnoser(job.step, {
      apply: (event) => void [events.push(event), job.apply(event)],
      ask: () => {},
      onFinding: () => {},
      awaitsStacks: () => false,
      ruleOutCancellation: async () => {},
    });
  let diagnoser = create();
  return {
    job,
    count: (type: RunEvent['type']) => events.filter((event) => event.type === type).length,
    restart: () => void (diagnoser = create()),
    finish: () => diagnoser.end('finished', false),
    /** The hosts send their readings at different moments. */
    pass: (seconds: number, behaviours: Behaviours, hosts = job.hosts) => {
      for (let ms = 0; ms < seconds * 1000; ms += TICK_MS) {
        const host = hosts[(ms % READ_EVERY_MS) / (3 * TICK_MS)];
        if (host) diagnoser.timer.take(host, job.readingOf(host, behaviours));
        job.clockMs += TICK_MS;
        job.report(job.run.hosts.filter(({ silent }) => !silent).map(({ name }) => name));
        diagnoser.tick(TICK_MS, false);
        diagnoser.advisor.tick(TICK_MS);
        diagnoser.timer.tick(TICK_MS, true);
      }
      return job.advisories();
    },
  };
}

test('there is one entry for each round of readings, and an advisory is reworded far less often', () => {
  const { pass, count } = start();
  expect(pass(60, oneSlow)).toEqual(['open rank-slow 2']);
  expect(count('time')).toBe(30);
  expect(count('advisory')).toBeLessThanOrEqual(6);
});

test('an advisory on time stays through MPI_Finalize and a clean finish', () => {
  const { job, pass, finish } = start();
  pass(20, oneSlow);
  for (const rank of job.ranks) rank.is('finalizing');
  job.report();
  pass(40, () => ({ useful: 0, perSecond: { blocked: 0, runningMs: 0, finalizeMs: 1000 } }));
  finish();
  expect(job.advisories()).toEqual(['open rank-slow 2']);
  expect(job.step.timeTotal).toMatchObject({ elapsedMs: 20_000, finalizeMs: 40_000 });
});

test("it outlasts a hub's restart, and is withdrawn later if it no longer holds", () => {
  const { pass, restart } = start();
  pass(60, oneSlow);
  restart();
  expect(pass(30, oneSlow)).toEqual(['open rank-slow 2']);
  expect(pass(120, () => 0.9)).toEqual(['withdrawn rank-slow 2']);
});

test('it stays as it is while a host is silent, and the recent figures are unknown', () => {
  const { job, pass } = start();
  pass(20, oneSlow);
  job.silence('n0');
  expect(pass(60, oneSlow, ['n1'])).toEqual(['open rank-slow 2']);
  expect(job.step.time.at(-1)).toMatchObject({
    callsPerSecond: null,
    recent: { measuredRanks: 2, efficiency: null },
  });
});

test('a host whose readings stop does not keep its last figures', () => {
  const { job, pass } = start();
  pass(20, oneSlow);
  pass(90, oneSlow, ['n1']);
  expect(job.step.time.at(-1)?.recent).toMatchObject({ measuredRanks: 2, efficiency: null });
});

test('a fault in summing time is a warning, told once, and not the end of the diagnosis', () => {
  const { job, pass } = start();
  job.amend = (reading) => ({ ...reading, gauges: null! });
  pass(10, oneSlow);
  expect(job.run.warnings).toMatchObject([
    { text: expect.stringContaining("The step's time is not measured: ") },
  ]);
});

describe("at a site's pace", () => {
  function startAtSite(size: number) {
    const job = new TimedStep(size);
    Object.assign(job.run, { meta: { ...job.run.meta, stallAfterMs: 60_000 } });
    const host = new TimedHost([...job.ranks.keys()]);
    const told: Advice[][] = [];
    const timer = new StepTimer(job.step, {
      apply: (event) => job.apply(event),
      advise: (all) => told.push(all),
    });
    const read = (usefulOf?: (rank: number) => number, calls?: number) =>
      timer.take('n0', host.read(10_000, usefulOf, calls));
    /** Returns the number of entries that so many readings have given. */
    const pass = (readings: number, callsPerSecond?: number) => {
      const before = job.step.time.length;
      for (let count = 0; count < readings; count++) {
        job.advance(10_000);
        read(undefined, callsPerSecond);
        timer.tick(10_000, true);
      }
      return job.step.time.length - before;
    };
    return { job, timer, told, read, pass };
  }

  test('a steady step is summed half as often, but at once when its pace changes, and whole at its end', () => {
    const { job, timer, pass } = startAtSite(16);
    expect([pass(12), pass(10), pass(1, 100), pass(1, 100)]).toEqual([12, 5, 1, 0]);
    timer.write();
    expect(job.step.timeTotal?.elapsedMs).toBe(240_000);
    expect(job.step.time.reduce((sum, { paceMs }) => sum + paceMs, 0)).toBe(240_000);
  });

  test("a large step's round takes several ticks, and keeps to the readings that it began with", ({
    onTestFinished,
  }) => {
    const { job, timer, told, read } = startAtSite(4096);
    let nowMs = 0;
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => (nowMs += 10));
    onTestFinished(() => clock.mockRestore());
    for (let count = 0; count < 3; count++) read((rank) => (rank === 77 ? 0.9 : 0.6));
    timer.tick(30_000, true);
    expect(job.step.time).toEqual([]);
    read(() => 0);
    while (!job.step.timeTotal) timer.tick(0, true);
    expect(told).toMatchObject([[{ kind: 'rank-slow', culprits: [77] }]]);
    expect(job.step.timeTotal).toMatchObject({ elapsedMs: 30_000, useful: 0.6 });
  });
});
