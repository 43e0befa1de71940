import { expect, test } from 'vitest';
import { jobInCgroups, slurmJobOf } from './job-of.ts';

test.for([
  ['7:freezer:/slurm/uid_1000/job_48213/step_0\n0::/\n', '48213'],
  ['4:cpu,cpuacct:/slurm_n01/uid_1000/job_7/step_batch/task_0\n', '7'],
  ['0::/system.slice/slurmstepd.scope/job_48213/step_0/user/task_3\n', '48213'],
  ['0::/system.slice/n01_slurmstepd.scope/job_9/step_extern/user\n', '9'],
  ['0::/user.slice/user-1000.slice/user@1000.service/slurmstepd.scope/job_48213\n', undefined],
  ['1:name=systemd:/user.slice/slurm/uid_1000/job_48213\n', undefined],
])('the job of %j is %s', ([text, job]) => {
  expect(jobInCgroups(text)).toBe(job);
});

test('a process that has gone has no job', () => {
  expect(slurmJobOf(2 ** 31 - 1)).toBeUndefined();
});
