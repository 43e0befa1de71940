/** What the probe records of healthy programs, read back from their recordings. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { joinedMembers } from '@rankwatch/core/testing';
import { describe, expect } from 'vitest';
import { finalTables, traffic } from '../support/final-tables.ts';
import { compileCase, launch, mpich, mpich5, openMpi, openMpi5, standardAbi } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

const native = join(import.meta.dirname, '../../dist/native');

describe.for([openMpi, mpich, openMpi5, mpich5, standardAbi])('under $name', (mpi) => {
  test('every call gives its own result, and both ends count alike', async ({ sandbox, skip }) => {
    requireTools(skip, ...mpi.tools);
    const { step, ranks } = await finalTables(
      sandbox,
      launch(mpi, 4, compileCase(mpi, 'ok_every_call.c', sandbox.folder)),
    );
    const named = (rank: number, name: string) =>
      ranks[rank]!.communicators.find((comm) => comm.name === name)!;
    const world = named(0, 'MPI_COMM_WORLD').id;

    expect(ranks.map(({ gaps, requests, foldedPeers }) => [gaps, requests, foldedPeers]).flat(2)).toEqual([]);
    expect(traffic(ranks, 'received')).toEqual(traffic(ranks, 'sent'));
    expect(traffic(ranks, 'sent')).toMatchObject({
      [`0>1 tag 15 ${world}`]: 603,
      [`3>0 tag 20 ${world}`]: 3,
      [`1>2 tag 50 ${world}`]: 1,
    });

    expect(joinedMembers(step, named(1, 'reversed half'))).toEqual([3, 1]);
    expect(joinedMembers(step, named(2, 'copy of half'))).toEqual([2, 0]);
    expect(joinedMembers(step, named(0, 'second group'))).toEqual([3, 0, 1]);
    expect(joinedMembers(step, named(0, 'bridge'))).toEqual([2, 0, 3, 1]);
    expect(joinedMembers(step, named(3, 'merged'))).toEqual([2, 0, 3, 1]);
    for (const { communicators } of ranks) {
      expect(new Set(communicators.map(({ id }) => id)).size).toBe(communicators.length);
      for (const { id, sequence, history, size } of communicators) {
        const views = ranks.flatMap((other) => other.communicators.filter((comm) => comm.id === id));
        expect(views).toMatchObject(Array.from({ length: size }, () => ({ sequence, history })));
      }
    }
  });

  test('threads that come and go, and share requests, lose no count', async ({ sandbox, skip }) => {
    requireTools(skip, ...mpi.tools);
    const { ranks } = await finalTables(
      sandbox,
      launch(mpi, 2, compileCase(mpi, 'ok_threads.c', sandbox.folder)),
    );

    expect(ranks).toMatchObject([0, 1].map(() => ({ threadLevel: 'multiple', gaps: [], requests: [] })));
    expect(Object.values(traffic(ranks, 'sent'))).toEqual(Array.from({ length: 8 }, () => 200));
    expect(traffic(ranks, 'received')).toEqual(traffic(ranks, 'sent'));
  });
});

describe.for([openMpi, mpich])('under $name', (mpi) => {
  test.for([1, 2])(
    'every kind of wait counts every request, in %i threads',
    async (threads, { sandbox, skip }) => {
      requireTools(skip, ...mpi.tools);
      const program = compileCase(mpi, 'ok_random_requests.c', sandbox.folder);
      const { ranks, stdout } = await finalTables(sandbox, launch(mpi, 2, program, String(threads)));
      const total = Object.values(traffic(ranks, 'sent')).reduce((sum, count) => sum + count);

      expect(ranks.map(({ gaps, requests, foldedPeers }) => [gaps, requests, foldedPeers]).flat(2)).toEqual(
        [],
      );
      expect(stdout).toBe(`sent ${total / 2}\n`);
      expect(traffic(ranks, 'received')).toEqual(traffic(ranks, 'sent'));
    },
  );
});

test('a call that an error handler jumps out of proves nothing', async ({ sandbox, skip }) => {
  requireTools(skip, ...openMpi.tools);
  const { ranks } = await finalTables(
    sandbox,
    launch(openMpi, 2, compileCase(openMpi, 'ok_escaped_error.c', sandbox.folder)),
  );

  expect(ranks.map(({ gaps }) => gaps)).toEqual([['call-failed'], ['call-failed']]);
});

test('the first stage needs no library and exports four names, and the second needs only libc', ({
  skip,
}) => {
  requireTools(skip, 'readelf', 'nm');
  const step = (tool: string, ...words: string[]) =>
    execFileSync(tool, words, { encoding: 'utf8', cwd: native });
  const needed = (file: string) => step('readelf', '-d', file).match(/(?<=NEEDED.*\[).*(?=\])/g) ?? [];
  const exported = (file: string) => step('nm', '-D', '--defined-only', '-j', file).trim().split('\n');

  expect(needed('librankwatch-probe.so')).toEqual([]);
  expect(step('nm', '-D', '--undefined-only', 'librankwatch-probe.so')).not.toMatch(/ U |@/);
  expect(exported('librankwatch-probe.so')).toEqual([
    '__asan_default_options',
    '__gmon_start__',
    'execve',
    'execvp',
  ]);
  expect(
    needed('librankwatch-probe-stage2.so').filter(
      (name) => !/^(libc|libdl|libpthread|ld-linux)[.-]/.test(name),
    ),
  ).toEqual([]);
  expect(exported('librankwatch-probe-stage2.so')).toEqual(['rankwatch_probe_adapt', 'rankwatch_probe_scan']);
});
