import { expect, test } from 'vitest';
import type { RankScript } from '../testing/rank-script.ts';
import { scriptOf } from '../testing/scripted-step.ts';

function passes(rank: RankScript, sites: string) {
  for (const site of sites.split(' ')) rank.passed('MPI_Allreduce', { site });
  return rank;
}

const divergenceIn = (job: ReturnType<typeof scriptOf>) =>
  job
    .stall()
    .conclusions()
    .flatMap(({ evidence }) => evidence.map(({ text }) => text))
    .filter((text) => text.startsWith('The call sites'));

function withSkipper(odd: string, usual: string) {
  const goesOn = (r: RankScript) => passes(r, usual).barrier();
  return scriptOf((r) => passes(r, odd).finalize(), goesOn, goesOn);
}

test('ranks that fell out of step are shown, and not an earlier branch for a root', () => {
  expect(divergenceIn(withSkipper('a.c:1 a.c:5 a.c:9 a.c:9', 'a.c:2 a.c:5 a.c:5 a.c:9'))).toEqual([
    expect.stringMatching(
      /out of step at collective number 3 of 4 .* rank 0 from a\.c:9, and by ranks 1 and 2 from a\.c:5\./,
    ),
  ]);
});

test('with no such place, the first difference is shown', () => {
  expect(divergenceIn(withSkipper('a.c:5 a.c:1', 'a.c:5 a.c:2'))).toEqual([
    expect.stringContaining('first differed at collective number 2'),
  ]);
});

test.each([
  ['the same lines', 'a.c:5 a.c:9', 'a.c:5 a.c:9'],
  ['a line that has yet to arrive', 'app+0x11a2', 'a.c:5'],
])('nothing is shown for %s', (_, odd, usual) => expect(divergenceIn(withSkipper(odd, usual))).toEqual([]));

test('it is evidence for a missing message too', () => {
  const job = scriptOf(
    (r) => passes(r, 'a.c:5 a.c:9').finalize(),
    (r) => passes(r, 'a.c:5 a.c:5').recv(0),
  );
  for (const { detail } of job.ranks) {
    const [world] = detail.communicators;
    world.longHistory = { first: 1, distinct: world.history, order: [0, 1] };
  }
  expect(divergenceIn(job)).toEqual([expect.stringContaining('rank 0 from a.c:9, and by rank 1 from a.c:5')]);
});

test('it is no finding by itself', () => {
  const job = scriptOf(
    (r) => passes(r, 'a.c:5 a.c:9'),
    (r) => passes(r, 'a.c:5 a.c:5'),
  );
  expect(job.stall().conclusions()).toEqual([]);
});
