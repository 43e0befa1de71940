import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isFrozen } from './freezer.ts';

test.for([
  {
    cgroups: '7:freezer:/slurm/job_1\n0::/\n',
    file: 'freezer/slurm/job_1/freezer.state',
    texts: ['THAWED\n', 'FROZEN\n'],
  },
  {
    cgroups: '0::/job_1/task_0\n',
    file: 'job_1/task_0/cgroup.events',
    texts: ['populated 1\nfrozen 0\n', 'populated 1\nfrozen 1\n'],
  },
])('$file tells whether a process is frozen', ({ cgroups, file, texts }) => {
  const root = mkdtempSync(join(tmpdir(), 'rankwatch-cgroup-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(dirname(join(root, file)), { recursive: true });

  expect(isFrozen(cgroups, root)).toBe(false);
  expect(texts.map((text) => (writeFileSync(join(root, file), text), isFrozen(cgroups, root)))).toEqual([
    false,
    true,
  ]);
});
