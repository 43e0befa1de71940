import { expect, test } from 'vitest';
import { resolveRun, unresolvedFiles } from '../log/resolve.ts';
import type { Frame } from '../model/outside.ts';
import type { RankScript } from '../testing/rank-script.ts';
import { scriptOf, type ScriptedStep } from '../testing/scripted-step.ts';
import { rankRows } from '../views/rank-view.ts';
import { runView } from '../views/run-view.ts';
import { waitView } from '../views/waits/wait-view.ts';

const reduces = (rank: RankScript) => rank.collective('MPI_Allreduce', { site: 'libhdf5.so+0x10' });
const syncs = (rank: RankScript) => rank.collective('MPI_Barrier', { site: 'libhdf5.so+0x20' });

const MPI: Frame = { name: null, module: 'libmpi.so', source: null };
const inHdf5 = (name: string | null): Frame => ({ name, module: 'libhdf5.so', source: null });
const main = (line: number): Frame => ({ name: 'main', module: 'app', source: `dump.c:${line}` });
const writing = [MPI, inHdf5('H5D__write'), inHdf5('H5Dwrite'), main(14)];
const closing = [MPI, inHdf5('H5Fclose'), main(16)];

function withStacks(job: ScriptedStep, byRank: Record<number, Frame[]>): ScriptedStep {
  const stacks = Object.entries(byRank).map(([key, frames]) => {
    const { rank, ops, threads } = job.rank(Number(key)).detail;
    return { rank, ops, clockMs: 0, threads: [{ tid: threads[0].tid, frames }], problem: null };
  });
  return job.apply({ type: 'samples', step: '0', host: 'n0', summaries: [], details: [], stacks });
}

const mismatch = (stacks: Record<number, Frame[]>) =>
  withStacks(scriptOf(reduces, reduces, reduces, syncs).confirm(), stacks);
const summaryOf = (job: ScriptedStep) => job.conclusions()[0]?.summary;

test("a finding is reworded in place, and leads with the program's call", () => {
  const job = mismatch({}).reconcile();
  expect(job.run.findings[0].summary).toContain('called MPI_Barrier (libhdf5.so+0x20) where');
  withStacks(job, { 0: writing, 1: writing, 2: writing, 3: closing }).reconcile();

  expect(job.run.findings).toMatchObject([
    {
      id: 1,
      summary:
        'Rank 3 on n0 called H5Fclose (dump.c:16) where ranks 0-2 called H5Dwrite (dump.c:14), as collective number 1 on MPI_COMM_WORLD.',
    },
  ]);
  expect(job.run.findings[0].evidence.map(({ text }) => text)).toContain(
    'On ranks 0-2, H5Dwrite (dump.c:14) is in MPI_Allreduce (libhdf5.so+0x10).',
  );
});

test('a place is not given to ranks that were not seen there', () => {
  const job = mismatch({ 1: writing, 3: closing }).stall();
  expect(summaryOf(job)).toContain('ranks 0-2 called H5Dwrite (dump.c:14, seen on rank 1),');

  const places = [null, { call: 'H5Dwrite', site: 'dump.c:14' }, null];
  expect(rankRows(job.step, [0, 1, 2]).map(({ place }) => place)).toEqual(places);
  for (const { groups } of [runView(job.step), waitView(job.step)]) {
    expect(groups).toContainEqual(
      expect.objectContaining({ ranks: '0,2', call: 'MPI_Allreduce', place: null }),
    );
    expect(groups).toContainEqual(expect.objectContaining({ ranks: '1', place: places[1] }));
  }
});

test('one MPI call that is reached from two places names both', () => {
  const flushing = [MPI, inHdf5('H5Dflush'), main(15)];
  expect(summaryOf(mismatch({ 0: writing, 1: flushing, 2: writing, 3: closing }))).toContain(
    'called H5Dwrite (dump.c:14, seen on ranks 0 and 2) or H5Dflush (dump.c:15, seen on rank 1),',
  );
});

test('one place that leads to two MPI calls names them', () => {
  expect(summaryOf(mismatch({ 0: writing, 1: writing, 2: writing, 3: writing }))).toContain(
    'H5Dwrite (dump.c:14, in MPI_Barrier) where ranks 0-2 called H5Dwrite (dump.c:14, in MPI_Allreduce)',
  );
});

test.for<[string, Frame[], string]>([
  ['called MPI itself', [MPI, main(16)], 'MPI_Barrier (libhdf5.so+0x20)'],
  ['was caught outside MPI', closing.slice(1), 'MPI_Barrier (libhdf5.so+0x20)'],
  ['called a function with no name', [MPI, inHdf5(null), main(16)], 'MPI_Barrier (dump.c:16)'],
])('a rank that %s keeps the name of its MPI call', ([, frames, words]) => {
  expect(summaryOf(mismatch({ 3: frames }))).toContain(`Rank 3 on n0 called ${words} where`);
});

test('a loop that is caught between two polls is placed only in the library that polls', () => {
  const job = scriptOf(reduces, reduces);
  for (const rank of job.ranks) rank.is('polling');
  const solving = [{ name: 'dgemm_', module: 'libblas.so', source: null }, main(20)];
  withStacks(job.stall(), { 0: writing.slice(1), 1: solving });
  expect(rankRows(job.step, [0, 1]).map(({ place }) => place?.call)).toEqual(['H5Dwrite', undefined]);
});

test('a stack from before the current call says nothing of it', () => {
  const job = mismatch({ 3: closing });
  job.rank(3).detail.ops += 2;
  expect(summaryOf(job.confirm())).toContain('called MPI_Barrier (libhdf5.so+0x20) where');
});

test('a busy rank is placed in the library that it is in, and those that wait by their samples', () => {
  const job = withStacks(scriptOf(reduces, reduces, (rank) => rank).stall(), {
    0: writing,
    2: [inHdf5('H5Z_filter'), inHdf5('H5Dread'), main(9)],
  });
  expect(summaryOf(job)).toMatch(
    /, in H5Dread from main \(dump.c:9\), while ranks 0 and 1 wait in H5Dwrite \(dump.c:14, seen on rank 0\);/,
  );
});

test('the offsets of a stripped program are resolved in findings and in stacks', () => {
  const stripped: Frame = { name: null, module: 'app', source: null, buildId: 'ab12', offset: 0x11a9 };
  const { run } = mismatch({ 3: [MPI, inHdf5('H5Fclose'), stripped] }).reconcile();
  expect(run.findings[0].summary).toContain('called H5Fclose (app+0x11a9) where');
  expect(unresolvedFiles(run)).toEqual([{ module: 'app', buildId: 'ab12', offsets: [0x11a9] }]);

  const inlined = [
    { name: 'save', source: 'dump.c:16' },
    { name: 'main', source: 'dump.c:30' },
  ];
  const resolved = resolveRun(run, () => inlined);
  expect(resolved.findings[0].summary).toContain(
    'called H5Fclose (dump.c:16) where ranks 0-2 called MPI_Allreduce (libhdf5.so+0x10)',
  );
  expect(resolved.steps.get('0')?.stacks.get(3)?.threads[0].frames.slice(2)).toMatchObject(inlined);
  expect(unresolvedFiles(resolved)).toEqual([]);
});
