/** Counts of instructions do not depend on the machine's load, so a test can hold them. */
import { execFileSync } from 'node:child_process';
import { describe, expect } from 'vitest';
import { countInstructions, INSTRUCTION_TARGETS } from '../support/counted-calls.ts';
import { mpich, openMpi } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

/** They do depend on the compiler, whose choice of registers moves them by a few. */
function requireCountedBuild(skip: (reason: string) => unknown): void {
  const built =
    execFileSync('cc', ['-dumpmachine'], { encoding: 'utf8' }) + execFileSync('cc', ['-dumpversion']);
  if (/^x86_64.*\n12\b/.test(built)) return;
  if (process.env['CI']) throw new Error('the counts are for GCC 12 on x86-64, and CI may not skip a test');
  skip('the counts are for GCC 12 on x86-64; scripts/bench probe calls prints this build’s');
}

/** The paths that have no target must not grow unnoticed either. */
const OTHER_LIMITS = {
  'empty-Testany': 44,
  'empty-Iprobe-in-turn': 105,
  'empty-Test-any-source': 60,
  Sendrecv: 160,
  'Recv-any-source': 180,
  'Irecv-any-source': 330,
  Allreduce: 150,
  'Send-new-tag': 560,
};

// One ABI has handles of 8 bytes and the other of 4, and each size has its own copy of the calls.
describe.for([openMpi, mpich])('under $name', (mpi) => {
  test('no call adds more instructions than its limit', async ({ sandbox, skip }) => {
    requireTools(skip, 'cc', ...mpi.tools);
    requireCountedBuild(skip);
    const counts = await countInstructions(sandbox, mpi);
    const limits: Record<string, number> = { ...INSTRUCTION_TARGETS, ...OTHER_LIMITS };

    expect(Object.keys(counts).toSorted()).toEqual(Object.keys(limits).toSorted());
    expect(Object.entries(counts).filter(([name, count]) => count <= 0 || count > limits[name]!)).toEqual([]);
  });
});

test('making a communicator adds as many instructions among 12 ranks as among 2', async ({
  sandbox,
  skip,
}) => {
  requireTools(skip, 'cc', ...openMpi.tools);
  requireCountedBuild(skip);
  const among = (ranks: number) =>
    countInstructions(sandbox, openMpi, { mode: 'communicators', ranks, jobs: 1 });
  const [few, many] = [await among(2), await among(12)];

  // A handle that shares its bucket with another costs a step more.
  const near = (count: number | undefined) =>
    expect.toSatisfy((other: number) => Math.abs(other - count!) < 30);
  expect(few['Comm_split']).toBeGreaterThan(100);
  expect(many).toEqual({ Comm_split: near(few['Comm_split']), Comm_dup: near(few['Comm_dup']) });
});
