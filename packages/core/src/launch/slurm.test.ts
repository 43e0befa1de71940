import { expect, test } from 'vitest';
import { isQueued } from '../model/job.ts';
import { slurmOptionsSchema } from './slurm.ts';

test('a job that is held counts as queued, whatever holds it', () => {
  const states = ['PENDING', 'REQUEUE_HOLD', 'RESV_DEL_HOLD', 'SPECIAL_EXIT', 'RUNNING', 'SUSPENDED'];
  expect(states.filter((state) => isQueued({ jobId: '1', state, reason: null }))).toEqual(states.slice(0, 4));
});

test("a constraint may use all of Slurm's operators, and features with a value", () => {
  const constraint = '[(rack1|rack2)*2&mig=on*4]';
  expect(slurmOptionsSchema.parse({ constraint })).toMatchObject({ constraint });
});
