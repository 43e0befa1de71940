/** Findings name the program's own line, whatever lies between it and MPI. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Report, Survey } from '@rankwatch/core';
import { expect } from 'vitest';
import { example } from '../support/manual.ts';
import { casesFolder, compileCase, endsAtOnce, launch, openMpi } from '../support/mpi.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

const UNTIL_PROVEN = ['--abort-on', 'proven'];
const LAYER = 'inlined_layer.cpp';

/** `dump.c:14`, for the first line of the case that has those words. */
function lineOf(file: string, words: string): string {
  const lines = readFileSync(join(casesFolder, 'applications', file), 'utf8').split('\n');
  return `${file}:${lines.findIndex((line) => line.includes(words)) + 1}`;
}

const run = (program: string, ...words: string[]) =>
  execFileSync(program, words, { encoding: 'utf8' }).trim();

function compileWith(library: string, file: string, { folder }: Sandbox, flags: string[] = []): string {
  const mpi = { ...openMpi, flags: run('pkg-config', '--cflags', '--libs', library).split(/\s+/) };
  return compileCase(mpi, `applications/${file}`, folder, flags);
}

test.for([
  {
    file: 'hdf5_skip.c',
    library: 'hdf5-openmpi',
    culprit: 3,
    others: '0-2',
    odd: ['H5Fclose', 'H5Fclose('],
    usual: ['H5Dwrite', 'H5Dwrite('],
    frame: 'main',
  },
  {
    file: 'petsc_skip.c',
    library: 'petsc',
    culprit: 3,
    others: '0-2',
    odd: ['PetscBarrier', 'PetscBarrier('],
    usual: ['MatAssemblyBegin', 'MatAssemblyBegin('],
    frame: 'fill',
  },
  {
    file: 'coarray_skip.f90',
    library: 'caf-openmpi',
    flags: ['-fcoarray=lib'],
    culprit: 1,
    others: '0,2-3',
    odd: ['sync all', 'waits in'],
    usual: ['co_sum', 'call co_sum'],
    frame: 'totals::add_up',
  },
])('$file is told by its own lines', async (known, { sandbox, skip }) => {
  const { file, library, flags, culprit, frame } = known;
  requireTools(skip, ...openMpi.tools, openMpi.mpifort, 'pkg-config', 'eu-stack');
  const job = launch(openMpi, 4, compileWith(library, file, sandbox, flags));
  const watch = sandbox.startWatch(job);

  const [odd, usual] = [known.odd, known.usual].map(([call, words]) => `${call} (${lineOf(file, words!)})`);
  const verdict = `called ${odd} where ranks ${known.others} called ${usual}, as collective`;
  const stackLine = `${frame} (${lineOf(file, known.usual[1]!)})`;
  await until(
    verdict,
    () => [verdict, stackLine].every((words) => watch.stderr.includes(words)) || undefined,
  );
  const finding = await until('the report', () =>
    sandbox.report().findings.find(({ summary }) => summary.includes(verdict)),
  );

  expect(finding).toMatchObject({ kind: 'collective-mismatch', certainty: 'proven', culprits: [culprit] });
  expect(finding.evidence.map(({ text }) => text).join('\n')).toContain(`${usual} is in MPI_Allreduce (`);
  expect(watch.stderr).not.toContain('PetscLinearRegression');
  if (file === 'hdf5_skip.c')
    example('hdf5', /(?<=collective number )\d+/).expectNotice(watch.stderr, finding.kind);
});

test("a layer of clang's C++ that is inlined is a library where the user says so", async ({
  sandbox,
  skip,
}) => {
  requireTools(skip, ...openMpi.tools, 'clang++', 'eu-stack');
  const flags = ['-O2', ...run('mpicxx.openmpi', '--showme').split(' ').slice(1)];
  const program = join(sandbox.folder, 'layer');
  run('clang++', '-g', join(casesFolder, 'applications', LAYER), ...flags, '-o', program);
  const { report, stderr } = await sandbox.watch(launch(openMpi, 2, program), UNTIL_PROVEN, {
    ...endsAtOnce,
    RANKWATCH_LIBRARIES: 'comm::*',
  });

  const own = lineOf(LAYER, 'comm::receive(');
  expect(report.findings[0]?.summary).toContain(`both in comm::receive (${own})`);
  expect(stderr).toContain(`ocean::Grid::swap (${own})`);
});

test('attach follows a debug link, and takes its rule from the configuration', async ({ sandbox, skip }) => {
  requireTools(skip, ...openMpi.tools, 'g++', 'objcopy', 'eu-stack');
  const program = compileCase(openMpi, `applications/${LAYER}`, sandbox.folder, ['-O2']);
  run('objcopy', '--only-keep-debug', program, `${program}.debug`);
  run('objcopy', '--strip-all', `--add-gnu-debuglink=${program}.debug`, program);
  const RANKWATCH_CONFIG = join(sandbox.folder, 'rule.yaml');
  writeFileSync(RANKWATCH_CONFIG, 'libraries: ["comm::*"]\n');
  const job = sandbox.start(launch(openMpi, 2, program));

  const doing = `in comm::receive from ocean::Grid::swap (${lineOf(LAYER, 'comm::receive(')}), in MPI_Recv`;
  const { summary } = await until('both ranks in their receives', async () => {
    const command = sandbox.rankwatch(['attach', String(job.child.pid), '--json'], { RANKWATCH_CONFIG });
    const survey = (await command.exited) === 0 ? (JSON.parse(command.stdout) as Survey) : undefined;
    return survey?.summary.includes('MPI_Recv') ? survey : undefined;
  });
  expect(summary).toContain(doing);
});

test('the recording of a stripped program is resolved by its build id', async ({ sandbox, skip }) => {
  requireTools(skip, ...openMpi.tools, 'g++', 'objcopy', 'readelf');
  const built = compileCase(openMpi, `applications/${LAYER}`, sandbox.folder, ['-O2', '-no-pie']);
  const [stripped, saved] = [join(sandbox.folder, 'stripped'), join(sandbox.folder, 'hang.rankwatch')];
  run('objcopy', '--strip-all', built, stripped);
  const options = [...UNTIL_PROVEN, '--no-stacks', '--save', saved];
  const { report } = await sandbox.watch(launch(openMpi, 2, stripped), options, endsAtOnce);
  expect(report.findings[0]?.summary).toMatch(/both in MPI_Recv \(stripped\+0x\w+\)/);

  const [, start = '', rest] = /Build ID: (..)(\w+)/.exec(run('readelf', '-n', built))!;
  const refused = sandbox.rankwatch(['resolve', saved, process.execPath]);
  expect(await refused.exited).toBe(1);
  expect(refused.stdout).toContain(`${basename(stripped)} (build id ${start}${rest})`);

  const folder = join(sandbox.folder, 'symbols', '.build-id', start);
  mkdirSync(folder, { recursive: true });
  run('objcopy', '--only-keep-debug', built, join(folder, `${rest}.debug`));
  expect(await sandbox.rankwatch(['resolve', saved, 'symbols']).exited).toBe(0);
  const resolved = await sandbox.json<Report>('open', 'hang.resolved.rankwatch');
  expect(resolved.findings[0]?.summary).toContain(`both in MPI_Recv (${lineOf(LAYER, 'MPI_Recv(')})`);
});
