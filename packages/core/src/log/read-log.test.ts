import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { diagnose } from '../diagnosis/diagnose.ts';
import { limits } from '../model/limits.ts';
import { runEventSchema } from '../model/run.ts';
import { ScriptedStep } from '../testing/scripted-step.ts';
import { deadlockedStep, findingOf } from '../testing/sample-steps.ts';
import { keyframe } from './read-log.ts';
import { applyEvent } from '../state/reducer.ts';
import { createRunState, type RunState } from '../state/run-state.ts';

function rebuild(run: RunState): RunState {
  const rebuilt = createRunState(run.meta, run.owner);
  for (const event of keyframe(run)) applyEvent(rebuilt, event);
  return rebuilt;
}

/** All but the rounds, which mean something only to the hub that asked for them. */
function lastingPartOf(run: RunState) {
  const { world, library, findings, warnings, history, notes, endedBy, end } = run;
  const hosts = run.hosts.map(({ name, clockMs, seq }) => ({ name, clockMs, seq }));
  const ranks = Array.from({ length: run.ranks.size }, (_, rank) => [
    run.ranks.get(rank),
    run.ranks.hostIndex(rank),
    run.details.get(rank)?.detail,
  ]);
  return { world, library, findings, warnings, history, notes, endedBy, end, hosts, ranks };
}

const changes: ((job: ScriptedStep, value: number) => unknown)[] = [
  (job, value) =>
    job
      .rank(value % 4)
      .movesOn(value)
      .recv(value % 3),
  (job, value) => job.report([`n${value % 2}`]),
  (job) => job.stall().reconcile(),
  (job, value) => job.apply({ type: 'cursor', host: `n${value % 2}`, seq: value }),
  (job, value) => job.apply({ type: 'warning', warning: { rank: null, text: `${value}` } }),
  (job, value) => job.advance(value * 100),
  (job, value) => job.apply({ type: 'note', note: { person: 'ada', at: value, text: 'seen' } }),
  (job) => job.apply({ type: 'ending', by: 'stop' }),
  (job, value) => job.end('failed', value),
];

test('a keyframe is valid, and rebuilds the run whatever led to it', () => {
  fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.constantFrom(...changes), fc.nat(20)), { maxLength: 20, size: 'max' }),
      (history) => {
        const job = new ScriptedStep(4, 2);
        for (const [change, value] of history) change(job, value);
        expect(keyframe(job.run).map((event) => runEventSchema.parse(event))).toEqual(keyframe(job.run));
        expect(lastingPartOf(rebuild(job.run))).toEqual(lastingPartOf(job.run));
      },
    ),
    { seed: 1 },
  );
});

test('rebuilt tables prove nothing until they are observed again', () => {
  expect(diagnose(rebuild(deadlockedStep().run))).toEqual({ conclusions: [], wantsObservation: true });
});

test('of too many tables, the culprits’ are kept', () => {
  const last = limits.storedDetails + 9;
  const job = new ScriptedStep(last + 1)
    .report()
    .apply({ type: 'finding', finding: findingOf(1, { culprits: [last] }) });
  const { details } = rebuild(job.run);
  expect([details.size, details.has(last)]).toEqual([limits.storedDetails, true]);
});
