/** Runs the programs of e2e/cases/safety alone and watched, and holds the two runs against each other. */
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { RankDetail, Report } from '@rankwatch/core';
import { expect } from 'vitest';
import { savedStep } from './final-tables.ts';
import { casesFolder, compileCase, endsAtOnce, type Mpi } from './mpi.ts';
import type { Sandbox, Watched } from './sandbox.ts';

/** Longer than any proof takes, on the agent's clock, which does not run while the agent is starved. */
const PROOF_IS_OVERDUE = ['--stall-after', '3s', '--no-stacks'];

export const safetyCase = (file: string) => join(casesFolder, 'safety', file);

export const pythonOf = (mpi: Mpi) => join(dirname(mpi.mpirun), 'python');

export const compileSafetyCase = (mpi: Mpi, file: string, sandbox: Sandbox, flags: string[] = []) =>
  compileCase(mpi, join('safety', file), sandbox.folder, flags);

export interface Unchanged {
  stdout: string;
  report: Report;
  /** The last tables of the ranks that were watched. */
  ranks: RankDetail[];
}

/** Ranks print in any order. */
const linesOf = (text: string) => text.split('\n').toSorted();

/** Watches a program that uses hold.h, and lets it go on once there is a finding. */
async function watchHeld(
  sandbox: Sandbox,
  job: string[],
  options: string[],
  env: NodeJS.ProcessEnv,
): Promise<Watched> {
  const hold = join(sandbox.folder, 'hold');
  writeFileSync(hold, '');
  const watch = sandbox.startWatch(job, [...options, ...PROOF_IS_OVERDUE], env);
  await watch.prints(/, (suspected|proven), /);
  rmSync(hold);
  const status = await watch.exited;
  return { status, report: sandbox.report(), stdout: watch.stdout, stderr: watch.stderr };
}

/** Expects the job to succeed alone, and to print and exit the same under `--abort-on proven`, with no proven finding. */
export async function expectUnchanged(
  sandbox: Sandbox,
  job: string[],
  { env = {}, isHeld = false }: { env?: NodeJS.ProcessEnv; isHeld?: boolean } = {},
): Promise<Unchanged> {
  const alone = sandbox.start(job, env);
  expect(await alone.exited, alone.stdout + alone.stderr).toBe(0);
  const withOwnStderr = ['sh', '-c', 'exec "$@" 2>stderr', 'sh', ...job];
  const options = ['--abort-on', 'proven', '--save', 'run.rankwatch'];
  const { status, stdout, stderr, report } = await (isHeld
    ? watchHeld(sandbox, withOwnStderr, options, env)
    : sandbox.watch(withOwnStderr, options, env));
  const read = (file: string) => readFileSync(join(sandbox.folder, file));

  expect(report.findings.filter(({ certainty }) => certainty === 'proven')).toEqual([]);
  expect({ status, stdout: linesOf(stdout), stderr: linesOf(read('stderr').toString()) }, stderr).toEqual({
    status: 0,
    stdout: linesOf(alone.stdout),
    stderr: linesOf(alone.stderr),
  });
  const { details } = savedStep(sandbox);
  const ranks = [...details.values()].map(({ detail }) => detail).toSorted((a, b) => a.rank - b.rank);
  return { stdout, report, ranks };
}

/** Expects that rank 0 of two sent so many messages, that both ends counted each, and that nothing forbids a proof. */
export function expectSeenWhole({ report, ranks }: Unchanged, messages: number): void {
  const total = ({ channels }: RankDetail, side: 'sent' | 'received') =>
    channels.reduce((sum, channel) => sum + channel[side], 0);

  expect(report).toMatchObject({ worldSize: 2, watchedRanks: 2, findings: [], warnings: [] });
  expect(ranks).toMatchObject([0, 1].map(() => ({ gaps: [], untrackedCall: null })));
  expect([total(ranks[0]!, 'sent'), total(ranks[1]!, 'received')]).toEqual([messages, messages]);
}

/** For a job whose two ranks receive from each other. Returns the finding's summary. */
export async function expectProvenDeadlock(
  sandbox: Sandbox,
  job: string[],
  env: NodeJS.ProcessEnv = {},
): Promise<string> {
  const { status, report, stderr } = await sandbox.watch(job, ['--abort-on', 'any', '--stall-after', '20s'], {
    HANG: '1',
    ...endsAtOnce,
    ...env,
  });

  expect(report.findings, stderr).toMatchObject([
    { kind: 'deadlock', certainty: 'proven', culprits: [0, 1] },
  ]);
  expect(status).toBe(124);
  return report.findings[0]!.summary;
}
