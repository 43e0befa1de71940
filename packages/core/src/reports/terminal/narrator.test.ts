import { expect, test } from 'vitest';
import { packFinding } from '../../model/finding.ts';
import { createRunState } from '../../state/run-state.ts';
import { applyEvent } from '../../state/reducer.ts';
import { deadlockedStep, findingOf } from '../../testing/sample-steps.ts';
import { ScriptedStep } from '../../testing/scripted-step.ts';
import { createNarrator } from './narrator.ts';

function listen() {
  const lines: string[] = [];
  return { narrator: createNarrator((...more) => void lines.push(...more)), heard: () => lines.splice(0) };
}

test('a finding is told when it opens, is proven or is withdrawn, and not when more ranks wait', () => {
  const { narrator, heard } = listen();
  const firstLineOf = (changes: Parameters<typeof findingOf>[1]) => {
    narrator.tellFinding(packFinding(findingOf(1, changes)));
    return heard()[0];
  };

  expect(firstLineOf({})).toBe('RANK-BUSY, suspected, layer application (finding 1): Finding 1.');
  expect(firstLineOf({ waiting: [1, 2] })).toBeUndefined();
  expect(firstLineOf({ certainty: 'proven', step: '2' })).toBe(
    'RANK-BUSY, proven, layer application (finding 1, step 2): Finding 1.',
  );
  expect(firstLineOf({ status: 'withdrawn' })).toBe('withdrawn: rank-busy of 0 (finding 1) no longer holds');
});

test('a job with no rank in sight is said to be unwatched at its stall limit, once', () => {
  const { narrator, heard } = listen();
  const run = createRunState(deadlockedStep().run.meta, 'ada');
  const toldAt = (clockMs: number) => {
    applyEvent(run, { type: 'host', host: 'n1', clockMs, silent: false, machine: null });
    narrator.tellWarnings(run);
    return heard();
  };

  expect(toldAt(run.meta.stallAfterMs - 1)).toEqual([]);
  expect(toldAt(run.meta.stallAfterMs)).toEqual([expect.stringMatching(/^Unwatched/)]);
  expect(toldAt(2 * run.meta.stallAfterMs)).toEqual([]);
});

test('a setting that differs is told once it has come, however much later than its rank', () => {
  const { narrator, heard } = listen();
  const job = new ScriptedStep(3);
  job.rank(2).setup = 2;
  job.rank(2).detail.settings = ['UCX_TLS=tcp'];
  const [host, samples] = job.eventsOf('n0');

  narrator.tellWarnings(job.take([host, { ...samples, details: [] }]).run);
  narrator.tellWarnings(job.report().run);
  narrator.tellWarnings(job.report().run);
  expect(heard()).toEqual(['note: Rank 2 sets UCX_TLS=tcp, where ranks 0 and 1 leave UCX_TLS unset.']);
});

test('with --quiet, a job that nobody watched still gets its closing line', () => {
  const lines: string[] = [];
  const narrator = createNarrator(
    (...more) => void lines.push(...more),
    () => {},
  );
  narrator.tellEnd(new ScriptedStep(2).report().end('finished').run);
  expect(lines).toEqual([]);

  narrator.tellEnd(new ScriptedStep(2).end('finished').run);
  expect(lines).toEqual([expect.stringMatching(/^run \w+: (Unwatched|Watched 0)/)]);
});

test('the closing line names the open findings, after any warning that is still untold', () => {
  const { narrator, heard } = listen();
  const { run } = deadlockedStep()
    .apply({ type: 'warning', warning: { rank: null, text: 'A disk is full.' } })
    .end('aborted', 124);
  narrator.tellEnd(run);

  expect(heard()).toEqual(['warning: A disk is full.', `run ${run.meta.id}: aborted, with deadlock open.`]);
});
