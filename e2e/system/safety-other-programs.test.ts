/** The probe is preloaded into every process of a job. One that it cannot serve runs without a byte more on stderr. */
import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, cpSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { casesFolder, inEnvironment } from '../support/mpi.ts';
import { expectUnchanged, safetyCase } from '../support/safety.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { requireRoot, requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

const NOBODY = 65_534;
const stub = join(casesFolder, 'stub_mpi.c');
const isArm = process.arch === 'arm64';

const sysroot = inEnvironment(
  'RANKWATCH_TEST_OLD_GLIBC',
  `${isArm ? 'aarch64' : 'x86_64'}-conda-linux-gnu/sysroot`,
);
const oldGlibc = [
  `--sysroot=${sysroot}`,
  `-B${sysroot}/usr/lib64`,
  `-L${sysroot}/usr/lib64`,
  `-Wl,--disable-new-dtags,-rpath,${sysroot}/lib64,-dynamic-linker,${sysroot}/lib64/ld-2.17.so`,
];

function compile(sandbox: Sandbox, compiler: string, output: string, ...words: string[]): string {
  execFileSync(compiler, [...words, '-o', output], { cwd: sandbox.folder, stdio: 'pipe' });
  return join(sandbox.folder, output);
}

/** One program with no MPI, and one with a library that has MPI's names. */
function buildJob(sandbox: Sandbox, compiler: string, flags: string[]): string[] {
  const library = compile(sandbox, compiler, 'libstub.so', ...flags, '-shared', '-fPIC', stub);
  compile(sandbox, compiler, 'serial', ...flags, safetyCase('weak_serial.c'));
  compile(sandbox, compiler, 'parallel', ...flags, '-DPROGRAM', stub, library);
  return ['sh', '-c', './serial && ./parallel'];
}

test.for([
  { kind: 'the same libc', compiler: 'gcc', flags: [] },
  { kind: 'musl', compiler: 'musl-gcc', flags: [] },
  ...(isArm ? [] : [{ kind: '32 bits', compiler: 'gcc', flags: ['-m32'] }]),
])('programs of $kind', async ({ compiler, flags }, { sandbox, skip }) => {
  requireTools(skip, compiler);
  const { stdout } = await expectUnchanged(sandbox, buildJob(sandbox, compiler, flags));

  expect(stdout).toBe('no MPI\nsum 15\n');
});

test('a musl program that does load the probe, since its path has no $PLATFORM', async ({
  sandbox,
  skip,
}) => {
  requireTools(skip, 'musl-gcc');
  const probe = join(import.meta.dirname, '../../dist/native/librankwatch-probe.so');
  const { stdout } = await expectUnchanged(sandbox, [
    'sh',
    '-c',
    `LD_PRELOAD=\${LD_PRELOAD:+${probe}} exec "$@"`,
    'sh',
    ...buildJob(sandbox, 'musl-gcc', []),
  ]);

  expect(stdout).toBe('no MPI\nsum 15\n');
});

test('setuid programs', async ({ sandbox, skip }) => {
  requireTools(skip, 'gcc');
  requireRoot(skip);
  const job = buildJob(sandbox, 'gcc', []);
  chmodSync(sandbox.folder, 0o755);
  for (const program of ['serial', 'parallel'].map((name) => join(sandbox.folder, name))) {
    chownSync(program, NOBODY, NOBODY);
    chmodSync(program, 0o4755);
  }
  const { stdout } = await expectUnchanged(sandbox, job);

  expect(stdout).toBe('no MPI\nsum 15\n');
});

test.for([
  { dlopen: 'with', flags: ['-Wl,--no-as-needed', '-ldl'], says: /GLIBC_[\d.]+' not found/ },
  { dlopen: 'without', flags: [], says: /no reason/ },
])(
  'programs of an older glibc, $dlopen libdl, and the run says why they are unwatched',
  async ({ flags, says }, { sandbox, skip }) => {
    requireTools(skip, 'gcc', sysroot);
    const { stdout, report } = await expectUnchanged(
      sandbox,
      buildJob(sandbox, 'gcc', [...oldGlibc, ...flags]),
    );

    expect(stdout).toBe('no MPI\nsum 15\n');
    expect(report.warnings).toMatchObject([{ text: expect.stringMatching(/could not load the probe/) }]);
    expect(report.warnings[0]!.text).toMatch(says);
  },
);

test('the doctor finds a second stage that does not load', async ({ sandbox }) => {
  const root = join(import.meta.dirname, '../..');
  const copy = join(sandbox.folder, 'installed');
  const filter = (file: string) => !/\/dist\/(web|native\/source)$/.test(file);
  for (const part of ['package.json', 'bin', 'dist'])
    cpSync(join(root, part), join(copy, part), { recursive: true, dereference: true, filter });
  symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'));
  writeFileSync(join(copy, 'dist/native/librankwatch-probe-stage2.so'), 'built for another system');
  const doctor = sandbox.start([process.execPath, join(copy, 'bin/rankwatch.js'), 'doctor']);

  expect(await doctor.exited).not.toBe(0);
  expect(doctor.stdout).toMatch(/probe .*librankwatch-probe-stage2\.so.* cannot be preloaded/);
});
