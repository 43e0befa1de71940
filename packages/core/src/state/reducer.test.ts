import { describe, expect, test } from 'vitest';
import { limits } from '../model/limits.ts';
import type { RunEvent } from '../model/run.ts';
import { ScriptedStep, scriptOf } from '../testing/scripted-step.ts';
import { findingOf } from '../testing/sample-steps.ts';
import { currentDetail, quietMs, stateOf } from './run-state.ts';

type SamplesEvent = Extract<RunEvent, { type: 'samples' }>;
const samplesWith = (job: ScriptedStep, changes: Partial<SamplesEvent>): RunEvent => ({
  ...job.samplesOf('n0'),
  ...changes,
});

describe('samples', () => {
  test('a summary reads back whole, with zeroes and nulls kept apart', () => {
    const job = scriptOf(
      (r) => r.recv(0, { tag: 0, bytes: 2 ** 40, site: 'a.c:1' }),
      () => {},
    ).report();
    expect([0, 1].map((rank) => job.run.ranks.get(rank))).toEqual(job.ranks.map(({ summary }) => summary));
  });

  test('a rank that nobody has reported is unknown', () => {
    expect(stateOf(new ScriptedStep(2, 2).report(['n0']).run, 1)).toBe('unknown');
  });

  test('tables stop being current once the rank has moved', () => {
    const job = new ScriptedStep(1).report();
    expect(currentDetail(job.run, 0)).toBeDefined();
    job.rank(0).movesOn();
    expect(currentDetail(job.apply(samplesWith(job, { details: [] })).run, 0)).toBeUndefined();
  });

  test('each rank is timed by its own host', () => {
    const job = new ScriptedStep(2, 2).report();
    job.clockMs = 5000;
    job.report(['n1']);
    expect([quietMs(job.run, 0), quietMs(job.run, 1)]).toEqual([0, 5000]);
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
    expect(() => new ScriptedStep(2).apply(new ScriptedStep(3).samplesOf('n0'))).toThrow(
      'rank 2 is outside a world of 2',
    );
  });

  test('the ranks of a silent host are unknown until it reports again', () => {
    const job = new ScriptedStep(1).report().silence('n0');
    expect(stateOf(job.run, 0)).toBe('unknown');
    expect(stateOf(job.report().run, 0)).toBe('computing');
  });
});

describe('worlds', () => {
  test('a later one replaces the ranks, and the earlier one is ignored from then on', () => {
    const job = new ScriptedStep(2)
      .report()
      .apply({ type: 'world', index: 2, size: 5, library: 'Other MPI' });
    const { run } = job.report().apply({ type: 'world', index: 1, size: 2, library: 'Test MPI' });
    expect([run.ranks.size, run.library, run.details.size, stateOf(run, 0)]).toEqual([
      5,
      'Other MPI',
      0,
      'unknown',
    ]);
  });

  test('the same one again only names the library', () => {
    const { run } = new ScriptedStep(2)
      .report()
      .apply({ type: 'world', index: 1, size: 9, library: 'Named MPI' });
    expect([run.ranks.size, run.library, stateOf(run, 0)]).toEqual([2, 'Named MPI', 'computing']);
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
    const job = new ScriptedStep(1).apply({ type: 'finding', finding: findingOf(1) });
    for (let id = 2; id <= limits.findingsPerRun + 1; id++)
      job.apply({ type: 'finding', finding: findingOf(id, { status: 'withdrawn' }) });
    expect(job.run.findings).toHaveLength(limits.findingsPerRun);
    expect(job.run.findings.slice(0, 2).map(({ id }) => id)).toEqual([1, 3]);
  });

  test('a host too many is refused', () => {
    const job = new ScriptedStep(1);
    for (let host = 0; host < limits.hostsPerRun; host++)
      job.apply({ type: 'cursor', host: `n${host}`, seq: 1 });
    expect(() => job.apply({ type: 'cursor', host: 'extra', seq: 1 })).toThrow(
      `at most ${limits.hostsPerRun} hosts`,
    );
  });
});
