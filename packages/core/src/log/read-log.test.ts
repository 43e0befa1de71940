import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { diagnose } from '../diagnosis/diagnose.ts';
import { limits } from '../model/limits.ts';
import { applyEvent } from '../state/reducer.ts';
import { createRunState, infoOf, type RunState } from '../state/run-state.ts';
import { deadlockedStep, findingOf } from '../testing/sample-steps.ts';
import { ScriptedStep, stepInfo } from '../testing/scripted-step.ts';
import { readLog } from './read-log.ts';
import { readRecording, writeRecording } from './recording.ts';

/** All but the rounds and the numbers, which are each copy's own. */
function lastingPartOf({
  steps,
  hosts,
  findings,
  warnings,
  notes,
  attachments,
  output,
  endedBy,
  end,
}: RunState) {
  return {
    steps: [...steps.values()].map((step) => ({
      ...infoOf(step),
      history: step.history.map((entry) => ({ ...entry, seq: 0 })),
      ranks: Array.from({ length: step.size }, (_, rank) => [
        step.ranks.get(rank),
        hosts[step.ranks.hostIndex(rank)]?.name,
        step.details.get(rank)?.detail,
      ]),
    })),
    hosts: hosts.map(({ name, clockMs, silent, machine }) => ({ name, clockMs, silent, machine })),
    rest: [findings, warnings, notes, attachments, output, endedBy, end],
  };
}

const changes: ((job: ScriptedStep, value: number) => unknown)[] = [
  (job, value) =>
    job
      .rank(value % 4)
      .movesOn(value)
      .recv(value % 3),
  (job, value) => job.report([`n${value % 2}`]),
  (job) => job.stall().reconcile(),
  (job, value) => job.silence(`n${value % 2}`),
  (job, value) => job.apply({ type: 'warning', warning: { rank: null, text: `${value}` } }),
  (job, value) => job.advance(value * 100),
  (job, value) =>
    job.apply({ type: 'step', step: stepInfo(3, { id: String(1 + (value % 3)), library: `${value}` }) }),
  (job, value) => job.apply({ type: 'note', note: { person: 'ada', at: value, text: 'seen' } }),
  (job, value) =>
    job.apply({ type: 'attachment', attachment: { id: `${value}`, kind: 'new', host: null, value } }),
  (job, value) => job.apply({ type: 'output', output: { end: value, text: '' } }),
  (job) => job.apply({ type: 'ending', by: 'stop' }),
  (job, value) => job.end('failed', value),
];

test('whenever a reader looks, and whatever it is sent twice, it ends up with the run', () => {
  const turns = fc.tuple(
    fc.constantFrom(...changes),
    fc.nat(20),
    fc.constantFrom('rests', 'reads', 'repeats'),
  );
  fc.assert(
    fc.property(fc.array(turns, { maxLength: 30, size: 'max' }), (history) => {
      const job = new ScriptedStep(4, 2);
      const mirror = createRunState(job.run.meta, 'ada');
      let [seq, file] = [0, ''];
      function read(from: number) {
        for (const event of readLog(job.run, from)) applyEvent(mirror, event);
        file += writeRecording(job.run, seq);
        ({ seq } = job.run);
      }
      for (const [change, value, reader] of history) {
        change(job, value);
        if (reader !== 'rests') read(reader === 'reads' ? seq : 0);
      }
      read(seq);

      expect(lastingPartOf(mirror)).toEqual(lastingPartOf(job.run));
      expect(lastingPartOf(readRecording(file))).toEqual(lastingPartOf(job.run));
      expect(readLog(job.run, seq)).toEqual([]);
    }),
    { seed: 1 },
  );
});

test('one rank that moves is one summary in the log, however large the step', () => {
  const job = new ScriptedStep(1000, 10).report();
  const { seq } = job.run;
  const { summary } = job.rank(7).movesOn().recv(0);
  job.apply({ type: 'samples', step: '0', host: 'n7', summaries: [summary], details: [], stacks: [] });
  expect(readLog(job.run, seq)).toMatchObject([{ summaries: [summary], details: [] }]);
});

test('tables that were read back prove nothing until they are observed again', () => {
  const restored = readRecording(writeRecording(deadlockedStep().run));
  expect(diagnose(restored.steps.get('0')!)).toEqual({ conclusions: [], wantsObservation: true });
});

test('of too many tables, those of culprits are stored, also when they are blamed later', () => {
  const last = limits.storedDetails + 9;
  const job = new ScriptedStep(last + 1).report();
  const [start, { seq }] = [writeRecording(job.run), job.run];
  job.putFinding(findingOf(1, { culprits: [last] }));
  for (const text of [writeRecording(job.run), start + writeRecording(job.run, seq)]) {
    const { details } = readRecording(text).steps.get('0')!;
    expect([details.size <= limits.storedDetails + 1, details.has(last)]).toEqual([true, true]);
  }
});
