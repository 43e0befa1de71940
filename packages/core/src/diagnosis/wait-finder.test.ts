/** `headlines` throws where outlines give another finding than whole tables do. */
import { expect, test } from 'vitest';
import { countUp } from '../collections/lists.ts';
import { ANY } from '../model/operation.ts';
import type { RankScript } from '../testing/rank-script.ts';
import { ScriptedStep } from '../testing/scripted-step.ts';
import { diagnose } from './diagnose.ts';
import { Observation } from './observation.ts';
import { WaitFinder } from './wait-finder.ts';

const SIZE = 240;

function jobOf(script: (r: RankScript, rank: number) => unknown, hostCount = 4): ScriptedStep {
  const job = new ScriptedStep(SIZE, hostCount);
  job.ranks.forEach(script);
  return job.stall();
}

function countModels(job: ScriptedStep): number {
  const finder = new WaitFinder(new Observation(job.folded.step('0')));
  return new Set(countUp(SIZE).map((rank) => finder.modelOf(rank))).size;
}

const next = (rank: number, by = 1) => (rank + by + SIZE) % SIZE;

test('ranks in one collective are analysed once', () => {
  const job = jobOf((r, rank) => (rank < 2 ? r.recv(1 - rank) : r.barrier()));
  expect(countModels(job)).toBe(3);
  expect(job.headlines()).toEqual(['proven deadlock 0,1']);
});

test('so are those of one cycle, the last included', () => {
  const job = jobOf((r, rank) => r.recv(next(rank)));
  expect(countModels(job)).toBe(1);
  expect(job.headlines()).toEqual([`proven deadlock ${countUp(SIZE).join()}`]);
});

test('one message on its way breaks a cycle of like ranks', () => {
  const job = jobOf((r, rank) => (rank === 100 ? r.sent(99) : r).recv(next(rank)));
  expect(job.headlines()).toEqual(['suspected transport-stall 99,100']);
});

test('a peer that does not list the communicator is like no other', () => {
  const members = [{ first: 0, count: SIZE, stride: 1 }];
  const job = jobOf((r, rank) =>
    r.joins(rank === 100 ? 'other' : 'ring', members).recv(next(rank), { comm: 'ring' }),
  );
  expect(job.conclusions().map(({ certainty }) => certainty)).toEqual(['suspected']);
});

test('standard sends are judged by the host of each', () => {
  const certaintyOn = (hostCount: number) =>
    jobOf((r, rank) => r.send(next(rank)), hostCount).conclusions()[0].certainty;
  expect([1, SIZE - 1].map(certaintyOn)).toEqual(['proven', 'suspected']);
});

test('in a halo exchange, ranks that are as far from the one that holds it up share models', () => {
  const [columns, late] = [16, 0];
  const ways = [-columns, -1, 1, columns];
  const distances = new Map([[late, 0]]);
  for (const [rank, distance] of distances)
    for (const way of ways) if (!distances.has(next(rank, way))) distances.set(next(rank, way), distance + 1);
  const job = jobOf((r, rank) => {
    const distance = distances.get(rank)!;
    for (let done = 0; done < Math.max(1, distance); done++)
      for (const way of ways) r.sent(next(rank, way)).received(next(rank, way));
    for (const way of distance > 0 ? ways : []) r.irecv(next(rank, way)).isend(next(rank, way)).waitall();
  });
  expect(countModels(job)).toBeLessThan(0.6 * SIZE);
  expect(job.conclusions()).toMatchObject([
    { kind: 'rank-busy', culprits: [late], waiting: countUp(SIZE).slice(1) },
  ]);
});

test('the sizes that outlines leave out still tell which messages were meant for a receive', () => {
  const job = jobOf((r, rank) =>
    r.sent(next(rank, -1), { tag: 5, bytes: rank % 3 === 0 ? 8 : 64 }).recv(next(rank)),
  );
  const [{ kind, culprits }] = job.conclusions();
  expect([kind, culprits]).toEqual(['message-mismatch', countUp(SIZE).filter((rank) => rank % 3 !== 1)]);
});

test('a send to a wildcard receive is judged by who else has sent there', () => {
  const job = jobOf((r, rank) => {
    if (rank % 3 === 0) r.ssend(rank + 1);
    if (rank % 3 === 1) r.irecv(ANY).barrier();
    if (rank % 3 === 2) (rank === 2 ? r.sent(1) : r).barrier();
  });
  const finder = new WaitFinder(new Observation(job.folded.step('0')));
  expect([0, 3].map((rank) => finder.of(rank)[0].waits[0].on.type)).toEqual(['rank', 'library']);
  expect(job.headlines()).toContainEqual(expect.stringContaining('transport-stall'));
});

test('until those sizes have come, as when a run is frozen, no message is said to be meant for one', () => {
  const job = jobOf((r, rank) => r.sent(next(rank, -1), { tag: 5, bytes: 64 }).recv(next(rank)));
  const { conclusions, wanted } = diagnose(job.folded.step('0'));
  expect([conclusions.map(({ kind }) => kind), wanted?.ofAll]).toEqual([['deadlock'], ['sizes']]);
  expect(job.conclusions().map(({ kind }) => kind)).toEqual(['deadlock']);
});
