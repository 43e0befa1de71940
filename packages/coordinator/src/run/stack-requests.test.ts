import { createRunState, unpackRanks, type Frame, type RunEvent } from '@rankwatch/core';
import { META, RankScript, stepInfo } from '@rankwatch/core/testing';
import { expect, test } from 'vitest';
import { Coordinator } from './coordinator.ts';
import type { Reporter } from './reporters.ts';

const SIZE = 200;
const FRAMES: Frame[] = [
  { name: 'MPI_Barrier', module: 'libmpi.so', source: null },
  { name: 'H5Fclose', module: 'libhdf5.so', source: null },
  { name: 'main', module: 'app', source: 'dump.c:16' },
];

test('every group has stacks taken, the finding is reworded once, and only then is the job ended', async () => {
  const told: string[] = [];
  const asked: number[] = [];
  const coordinator = new Coordinator({
    run: createRunState(META, 'ada'),
    abortOn: 'proven',
    onEvent: (event) => event.type === 'finding' && told.push(event.finding.summary),
    onAbort: () => told.push('ended'),
  });
  const reporter: Reporter = {
    host: 'n0',
    send: (message) => message.type === 'stacks' && asked.push(...unpackRanks(message.ranks)),
    stepIds: new Map(),
    awaitedSeq: undefined,
  };
  function send(...events: RunEvent[]) {
    coordinator.take(reporter, {
      type: 'events',
      run: META.id,
      events: [{ type: 'host', host: 'n0', clockMs: 0, silent: false, machine: null }, ...events],
      end: { seq: 0, answered: coordinator.run.round, wantsStored: false },
    });
    coordinator.tick(100);
  }
  const ranks = Array.from({ length: SIZE }, (_, rank) =>
    new RankScript(rank, SIZE).collective(rank === 7 ? 'MPI_Barrier' : 'MPI_Allreduce', {
      site: `libhdf5.so+0x${rank < 190 ? 1 : 2}`,
    }),
  );
  const none = { type: 'samples' as const, step: '0', host: 'n0', summaries: [], details: [], stacks: [] };
  coordinator.attach(reporter);
  send(
    { type: 'step', step: stepInfo(SIZE) },
    { ...none, summaries: ranks.map(({ summary }) => summary), details: ranks.map(({ detail }) => detail) },
  );
  const askedAfterSample = () => {
    send();
    return asked;
  };
  await expect.poll(askedAfterSample, { interval: 1, timeout: 20_000 }).not.toEqual([]);
  expect(asked).toEqual(expect.arrayContaining([7, 0, 190]));
  expect(asked.length).toBeLessThan(30);

  for (const rank of asked) {
    const { ops, threads } = ranks[rank].detail;
    send({
      ...none,
      stacks: [{ rank, ops, clockMs: 0, threads: [{ ...threads[0], frames: FRAMES }], problem: null }],
    });
  }
  expect(told).toEqual([
    expect.stringMatching(/^Rank 7 on n0 called MPI_Barrier \(libhdf5/),
    expect.stringMatching(/^Rank 7 on n0 called H5Fclose \(dump.c:16/),
    'ended',
  ]);
});
