/** However a program is linked, and however it finds MPI, the loader answers it as it would without the probe. */
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { launch, mpich, mpich5, openMpi, openMpi5, type Mpi } from '../support/mpi.ts';
import {
  compileSafetyCase,
  expectProvenDeadlock,
  expectSeenWhole,
  expectUnchanged,
  pythonOf,
  safetyCase,
} from '../support/safety.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

const SHARED = ['-shared', '-fPIC'];

test.for([
  { mpi: mpich5, flags: ['-O2'] },
  { mpi: openMpi, flags: ['-no-pie', '-fno-pic'] },
  { mpi: mpich, flags: ['-fno-plt', '-Wl,-z,now'] },
  { mpi: mpich, flags: ['-pg'] },
])(
  'built with $flags, a program gets the same names and addresses, and each way to call is seen',
  async ({ mpi, flags }, { sandbox, skip }) => {
    requireTools(skip, ...mpi.tools);
    const program = compileSafetyCase(mpi, 'symbols.c', sandbox, flags);

    expectSeenWhole(await expectUnchanged(sandbox, launch(mpi, 2, program)), 8);
  },
);

test('mpi4py finds no function that the library lacks', async ({ sandbox, skip }) => {
  requireTools(skip, ...openMpi5.tools);
  const scripts = ['weak_symbols.py', 'weak_symbols_cost.py'].map(safetyCase);
  const job = launch(openMpi5, 2, pythonOf(openMpi5), scripts[0]!);
  // Its UCX component prints an error, with the pid.
  expectSeenWhole(await expectUnchanged(sandbox, job, { env: { OMPI_MCA_osc: '^ucx' } }), 0);

  const { status, stdout, report } = await sandbox.watch(
    launch(openMpi5, 1, pythonOf(openMpi5), scripts[1]!),
  );
  expect(stdout).toMatch(/^[\d.]+ us a call\n$/);
  expect({ status, ...report }).toMatchObject({ status: 0, watchedRanks: 1, findings: [] });
});

describe('MPI that is loaded', () => {
  /** The library is in a folder that only the program's RUNPATH names. */
  function build(sandbox: Sandbox, mpi: Mpi, flags: string[] = []): string {
    mkdirSync(join(sandbox.folder, 'lib'));
    renameSync(
      compileSafetyCase(mpi, 'exchange.c', sandbox, SHARED),
      join(sandbox.folder, 'lib/exchange.so'),
    );
    const words = [
      safetyCase('loads_mpi.c'),
      '-Wl,--enable-new-dtags,-rpath,$ORIGIN/lib',
      '-ldl',
      '-pthread',
    ];
    execFileSync('gcc', [...flags, ...words, '-o', 'loads_mpi'], { cwd: sandbox.folder });
    return './loads_mpi';
  }

  test.for([
    { how: 'with RTLD_LOCAL, by RUNPATH', mpi: openMpi, words: ['local', 'exchange.so'] },
    { how: 'with RTLD_DEEPBIND, by $ORIGIN', mpi: mpich, words: ['deep', '$ORIGIN/lib/exchange.so'] },
    { how: 'and closed many times', mpi: mpich, words: ['again', 'exchange.so'] },
    { how: 'on a small stack', mpi: openMpi, words: ['small-stack', 'exchange.so'] },
  ])('$how is watched', async ({ mpi, words }, { sandbox, skip }) => {
    requireTools(skip, 'gcc', ...mpi.tools);

    expectSeenWhole(await expectUnchanged(sandbox, launch(mpi, 2, build(sandbox, mpi), ...words)), 3);
  });

  test.for([
    { how: 'by dlmopen', way: 'namespace', flags: [], says: /no process used MPI/ },
    // The program's own __gmon_start__ hides the probe's from the libraries.
    { how: 'under -pg', way: 'local', flags: ['-pg', '-rdynamic'], says: /no process used MPI/ },
    { how: 'after another MPI', way: 'after-other', flags: [], says: /two MPI libraries/ },
  ])('$how runs unwatched', async ({ way, flags, says }, { sandbox, skip }) => {
    requireTools(skip, 'gcc', ...mpich.tools, ...openMpi.tools);
    const job = launch(mpich, 2, build(sandbox, mpich, flags), way, 'exchange.so', 'libmpi.so.40');
    const { report } = await expectUnchanged(sandbox, job);

    expect(report).toMatchObject({ watchedRanks: 0, findings: [], verdict: { tone: 'unwatched' } });
    expect(report.warnings[0]?.text ?? report.verdict.sentence).toMatch(says);
  });
});

test('MPI that is part of the program, which exports it, runs unwatched', async ({ sandbox, skip }) => {
  requireTools(skip, ...mpich.tools);
  const whole = [
    '-Wl,--whole-archive',
    '-l:libmpich.a',
    '-Wl,--no-whole-archive',
    '-lhwloc',
    '-lucp',
    '-lucs',
  ];
  const program = compileSafetyCase({ ...mpich, flags: whole }, 'exchange.c', sandbox, ['-rdynamic', '-s']);
  const { report } = await expectUnchanged(sandbox, launch(mpich, 2, program));

  expect(report).toMatchObject({ watchedRanks: 0, findings: [] });
  // Ranks share a warning only if one sample finds them both.
  expect(new Set(report.warnings.map(({ text }) => text.split(' not watched: ')[1]))).toEqual(
    new Set(['MPI is linked into the program statically.']),
  );
});

describe.for([
  { how: 'preloaded', mpi: openMpi },
  { how: 'linked', mpi: mpich },
  { how: 'compiled in', mpi: mpich },
])('a profiling tool that is $how', ({ how, mpi }) => {
  function build(sandbox: Sandbox): { job: string[]; env: NodeJS.ProcessEnv } {
    const tool = join(sandbox.folder, 'libprofiler.so');
    copyFileSync(compileSafetyCase(mpi, 'profiler.c', sandbox, SHARED), tool);
    const flags = { linked: ['-Wl,--no-as-needed', tool], 'compiled in': [safetyCase('profiler.c')] }[how];
    const program = compileSafetyCase(mpi, 'exchange.c', sandbox, flags);
    return { job: launch(mpi, 2, program), env: flags ? {} : { LD_PRELOAD: tool } };
  }

  test("sees every call of the program's and no other, and so does the probe", async ({ sandbox, skip }) => {
    requireTools(skip, ...mpi.tools);
    const { job, env } = build(sandbox);
    const run = await expectUnchanged(sandbox, job, { env });

    expect(run.stdout).toContain('profile: 1 start, 3 of 3 sends, 0 receives, 1 other');
    expectSeenWhole(run, 3);
  });

  if (how !== 'preloaded') return;
  test("leaves a deadlock proven, at the program's line", async ({ sandbox, skip }) => {
    requireTools(skip, ...mpi.tools);
    const { job, env } = build(sandbox);

    expect(await expectProvenDeadlock(sandbox, job, env)).toContain('MPI_Recv (exchange.c:');
  });
});

test.for([
  // The job's script replaces the variable, as many do to turn the search for leaks off.
  { sanitizer: 'address', options: 'ASAN_OPTIONS=detect_leaks=0' },
  { sanitizer: 'thread', options: 'TSAN_OPTIONS=report_bugs=0' },
])(
  'a program with the $sanitizer sanitizer is watched',
  async ({ sanitizer, options }, { sandbox, skip }) => {
    requireTools(skip, 'setarch', ...openMpi.tools);
    const program = compileSafetyCase(openMpi, 'exchange.c', sandbox, [`-fsanitize=${sanitizer}`]);
    // Older sanitizers cannot map their shadow memory under the address randomisation of newer kernels.
    const job = launch(openMpi, 2, 'setarch', '-R', 'env', options, program);

    expectSeenWhole(await expectUnchanged(sandbox, job), 3);
  },
);
