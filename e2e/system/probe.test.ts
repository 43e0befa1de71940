/** What the probe records of healthy programs, read back from their recordings. */
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { membersOf, readRecording, type RankDetail } from '@rankwatch/core';
import { describe, expect } from 'vitest';
import { compileCase, launch, mpich, mpich5, openMpi, openMpi5, standardAbi } from '../support/mpi.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

const probe = join(import.meta.dirname, '../../dist/native/librankwatch-probe.so');

async function finalTables(sandbox: Sandbox, job: string[]): Promise<RankDetail[]> {
  const { status, report, stderr } = await sandbox.watch(job, [
    '--abort-on',
    'proven',
    '--save',
    'run.rankwatch',
  ]);
  expect(status, stderr).toBe(0);
  expect(report.findings).toEqual([]);
  const run = readRecording(gunzipSync(readFileSync(join(sandbox.folder, 'run.rankwatch'))).toString());
  return Array.from({ length: run.ranks.size }, (_, rank) => run.details.get(rank)!.detail);
}

/** Totals by sender, receiver, tag and communicator, as the senders or the receivers counted them. */
function traffic(ranks: RankDetail[], side: 'sent' | 'received'): Record<string, number> {
  const totals: Record<string, number> = {};
  for (const { rank, channels } of ranks) {
    for (const { peer, tag, comm, [side]: count } of channels.filter((channel) => channel[side] > 0)) {
      const key = `${side === 'sent' ? `${rank}>${peer}` : `${peer}>${rank}`} tag ${tag} ${comm}`;
      totals[key] = (totals[key] ?? 0) + count;
    }
  }
  return totals;
}

describe.for([openMpi, mpich, openMpi5, mpich5, standardAbi])('under $name', (mpi) => {
  test('every call gives its own result, and both ends count alike', async ({ sandbox, skip }) => {
    requireTools(skip, ...mpi.tools);
    const ranks = await finalTables(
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

    expect(membersOf(named(1, 'reversed half'))).toEqual([3, 1]);
    expect(membersOf(named(2, 'copy of half'))).toEqual([2, 0]);
    expect(membersOf(named(0, 'second group'))).toEqual([3, 0, 1]);
    expect(membersOf(named(0, 'bridge'))).toEqual([2, 0, 3, 1]);
    expect(membersOf(named(3, 'merged'))).toEqual([2, 0, 3, 1]);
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
    const ranks = await finalTables(
      sandbox,
      launch(mpi, 2, compileCase(mpi, 'ok_threads.c', sandbox.folder)),
    );

    expect(ranks).toMatchObject([0, 1].map(() => ({ threadLevel: 'multiple', gaps: [], requests: [] })));
    expect(Object.values(traffic(ranks, 'sent'))).toEqual(Array.from({ length: 8 }, () => 200));
    expect(traffic(ranks, 'received')).toEqual(traffic(ranks, 'sent'));
  });
});

test('a call that an error handler jumps out of proves nothing', async ({ sandbox, skip }) => {
  requireTools(skip, ...openMpi.tools);
  const ranks = await finalTables(
    sandbox,
    launch(openMpi, 2, compileCase(openMpi, 'ok_escaped_error.c', sandbox.folder)),
  );

  expect(ranks.map(({ gaps }) => gaps)).toEqual([['call-failed'], ['call-failed']]);
});

test('the probe needs only libc, and exports only the names of the layers that it watches', ({ skip }) => {
  requireTools(skip, 'readelf', 'nm');
  const needed = [
    ...execFileSync('readelf', ['-d', probe], { encoding: 'utf8' }).matchAll(/NEEDED.*\[(.*)\]/g),
  ];
  const exported = execFileSync('nm', ['-D', '--defined-only', '-j', probe], { encoding: 'utf8' })
    .trim()
    .split('\n');

  expect(
    needed.map(([, name]) => name).filter((name) => !/^(libc|libdl|libpthread|ld-linux)[.-]/.test(name!)),
  ).toEqual([]);
  const layers = /^(P?MPIX?_|mpi_|opal_progress_|PMIx_|uc[pst]_|fi_fabric|rdma_|ibv_|FABRIC_1|IBVERBS_1)/;
  const ofLibc = ['accept', 'accept4', 'connect', 'execve', 'execvp', 'getsockopt', 'listen', 'write'];
  expect(exported.filter((name) => !layers.test(name))).toEqual(ofLibc);
  expect(exported).toEqual(expect.arrayContaining(['MPI_Send', 'PMPI_Send', 'MPI_Send_c', 'mpi_send_f08_']));
});
