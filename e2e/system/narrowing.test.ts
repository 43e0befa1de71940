/** What a sweep says of the cells that it narrows down only in part, or not at all. e2e/cluster has the verdicts. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { openMpi } from '../support/mpi.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

function start(sandbox: Sandbox, sweep: object) {
  writeFileSync(join(sandbox.folder, 'sweep.json'), JSON.stringify({ name: 'test', ...sweep }));
  return sandbox.rankwatch(['sweep', 'run', 'sweep.json', '--junit', 'results.xml']);
}

const junitOf = (sandbox: Sandbox): string => readFileSync(join(sandbox.folder, 'results.xml'), 'utf8');

test('cells that fail alike are each narrowed down, until the budget is spent', async ({ sandbox }) => {
  const command = start(sandbox, {
    benchmark: 'alltoall',
    transport: 'tcp',
    sizes: 1,
    drill: 'address-race',
    shareHosts: true,
    matrix: { np: [2, 3, 4] },
    narrow: { trials: 8 },
  });
  expect(await command.exited).toBe(1);
  const story =
    /np=2.*fails every time.*passes with preconnect=true.*np=3.*fails every time.*budget for narrowing ran out.*np=4.*Not narrowed down: other cells used up the budget/s;
  expect(command.stdout).toMatch(story);
  expect(junitOf(sandbox)).toMatch(story);
  expect(command.stderr).not.toContain('another sweep');
});

test('cancelling during narrowing says so, of that cell and of those after it', async ({ sandbox }) => {
  const script = 'test -e failed-$0 && touch again && exec sleep 600; touch failed-$0; exit 1';
  const command = start(sandbox, { command: ['sh', '-c', script, '{cell}'], matrix: { cell: ['a', 'b'] } });
  await until('the narrowing', () => existsSync(join(sandbox.folder, 'again')));
  expect(await command.kill('SIGINT')).toBe(130);
  for (const text of [command.stdout, junitOf(sandbox)]) {
    expect(text).toMatch(/cancelled during narrowing.*cell=b.*Not narrowed down: the run was cancelled/s);
    expect(text).not.toContain('budget');
  }
});

test('a launch that fails gives its launcher’s reason', async ({ sandbox, skip }) => {
  requireTools(skip, ...openMpi.tools);
  const command = start(sandbox, {
    command: [openMpi.mpirun, '--host', 'localhost:1', '-np', '2', 'true'],
    env: { OMPI_MCA_rmaps_base_oversubscribe: 0 },
    narrow: false,
  });
  expect(await command.exited).toBe(1);
  expect(command.stdout).toMatch(
    /exit status 1: There are not enough slots available .*\n {2}- Not narrowed down: the sweep turns narrowing off\./,
  );
});
