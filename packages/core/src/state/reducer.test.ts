import { describe, expect, test } from 'vitest';
import { limits } from '../model/limits.ts';
import type { EventOf } from '../model/events.ts';
import { ScriptedStep, scriptOf, stepInfo } from '../testing/scripted-step.ts';
import { findingOf } from '../testing/sample-steps.ts';
import { formatRanks } from '../formats/ranks.ts';
import { countWatchedRanks, currentDetail, quietMs, stateOf } from './step-state.ts';

const samplesWith = (job: ScriptedStep, changes: Partial<EventOf<'samples'>>) => ({
  ...job.eventsOf('n0')[1],
  ...changes,
});

describe('samples', () => {
  test('a summary reads back whole, with zeroes and nulls kept apart', () => {
    const job = scriptOf(
      (r) => r.recv(0, { tag: 0, bytes: 2 ** 40, site: 'a.c:1' }),
      () => {},
    ).report();
    expect([0, 1].map((rank) => job.step.ranks.get(rank))).toEqual(job.ranks.map(({ summary }) => summary));
  });

  test('a rank that nobody has reported is unknown', () => {
    expect(stateOf(new ScriptedStep(2, 2).report(['n0']).step, 1)).toBe('unknown');
  });

  test('tables stop being current once the rank has moved', () => {
    const job = new ScriptedStep(1).report();
    expect(currentDetail(job.step, 0)).toBeDefined();
    job.rank(0).movesOn();
    expect(currentDetail(job.apply(samplesWith(job, { details: [] })).step, 0)).toBeUndefined();
  });

  test('each rank is timed by its own host', () => {
    const job = new ScriptedStep(2, 2).report();
    job.clockMs = 5000;
    job.report(['n1']);
    expect([quietMs(job.step, 0), quietMs(job.step, 1)]).toEqual([0, 5000]);
  });

  test('a host cannot write the ranks of another', () => {
    const job = new ScriptedStep(2, 2).report();
    for (const part of [{ summaries: [] }, { details: [] }]) {
      expect(() => job.apply(samplesWith(job, { host: 'n1', ...part }))).toThrow(
        expect.objectContaining({ code: 'forbidden', message: 'rank 0 does not run on n1' }),
      );
    }
  });

  test('a rank outside the world is refused', () => {
    expect(() => new ScriptedStep(2).apply(new ScriptedStep(3).eventsOf('n0')[1])).toThrow(
      'rank 2 is outside a world of 2',
    );
  });

  test('the ranks of a silent host are unknown until it reports again', () => {
    const job = new ScriptedStep(1).report().silence('n0');
    expect(stateOf(job.step, 0)).toBe('unknown');
    expect(stateOf(job.report().step, 0)).toBe('computing');
  });
});

describe('steps', () => {
  const ended = (id: number, outcome: 'finished' | 'failed') =>
    ({ type: 'step', step: stepInfo(2, { id: String(id), outcome, watchedRanks: 2 }) }) as const;

  test('the first in trouble and the last keep their ranks, and the rest their totals', () => {
    const job = new ScriptedStep(2).report();
    for (let id = 1; id <= 30; id++) job.apply(ended(id, id > 2 && id < 16 ? 'failed' : 'finished'));
    const detailed = [...job.run.steps.values()]
      .filter(({ ranks }) => ranks.size > 0)
      .map(({ id }) => Number(id));
    expect(formatRanks(detailed)).toBe('0,3-10,23-30');
    expect(countWatchedRanks(job.run.steps.get('1')!)).toBe(2);
  });

  test('a step cannot change its size', () => {
    expect(() => new ScriptedStep(2).apply({ type: 'step', step: stepInfo(9) })).toThrow(
      'has 2 ranks, and not 9',
    );
  });
});

test('the first to end a job is the one on record', () => {
  const job = new ScriptedStep(1)
    .apply({ type: 'ending', by: 'abort-on' })
    .apply({ type: 'ending', by: 'signal' });
  expect(job.run.endedBy).toBe('abort-on');
});

describe('limits', () => {
  test('warnings are kept once each, the first ones', () => {
    const job = new ScriptedStep(1);
    for (let count = 0; count < 3 * limits.warningsPerRun; count++)
      job.apply({ type: 'warning', warning: { rank: null, text: `${count >> 1}` } });
    expect(job.run.warnings.map(({ text }) => Number(text))).toEqual(
      Array.from({ length: limits.warningsPerRun }, (_, index) => index),
    );
  });

  test('withdrawn findings make room before open ones', () => {
    const job = new ScriptedStep(1).putFinding(findingOf(1));
    for (let id = 2; id <= limits.findingsPerRun + 1; id++)
      job.putFinding(findingOf(id, { status: 'withdrawn' }));
    expect(job.run.findings).toHaveLength(limits.findingsPerRun);
    expect(job.run.findings.slice(0, 2).map(({ id }) => id)).toEqual([1, 3]);
  });

  test('a host too many is refused', () => {
    const job = new ScriptedStep(1);
    for (let host = 0; host < limits.hostsPerRun; host++)
      job.apply({ type: 'host', host: `n${host}`, clockMs: 0, silent: false, machine: null });
    expect(() => job.silence('extra')).toThrow(`at most ${limits.hostsPerRun} hosts`);
  });
});
