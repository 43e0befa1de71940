import { expect, test } from 'vitest';
import { Roster } from './roster.ts';

const processOf = (rank: number, changes = {}) => ({
  place: { world: 'a', size: 2, rank },
  status: 'running',
  hasEnteredInit: true,
  hasFailed: false,
  ...changes,
});
const createRoster = () => new Roster<ReturnType<typeof processOf>>();

test('whoever calls MPI_Init is the rank, not the wrapper that started it', () => {
  const roster = createRoster();
  const wrapper = processOf(0, { hasEnteredInit: false });
  expect(roster.update([wrapper])).toEqual([]);

  const program = processOf(0);
  expect(roster.update([wrapper, program])).toEqual([wrapper]);
  expect([...roster.steps][0].members.get(0)).toBe(program);
});

test('a tool that inherits the number of a rank does not replace it', () => {
  const roster = createRoster();
  const [rank, tool] = [processOf(1), processOf(1)];
  roster.update([rank, tool]);
  expect([...roster.steps][0].members.get(1)).toBe(rank);
});

const placesOf = (roster: ReturnType<typeof createRoster>) =>
  [...roster.steps].map(({ id, key, members }) => `${id} ${key} ${[...members.keys()].join()}`);

test('steps with different names run at once', () => {
  const roster = createRoster();
  expect(
    roster.update([processOf(0), processOf(1, { place: { world: 'b', size: 2, rank: 1 } }), processOf(1)]),
  ).toEqual([]);
  expect(placesOf(roster)).toEqual(['0 a 0,1', '1 b 1']);
});

test('a name stands for its next step only once the last has ended', () => {
  const roster = createRoster();
  const [first, other, second] = [processOf(0), processOf(1), processOf(0)];
  first.status = 'gone';
  expect(roster.update([first, other, second])).toEqual([second]);

  other.status = 'gone';
  roster.update([first, other, second]);
  expect(placesOf(roster)).toEqual(['0 a 0,1', '1 a 0']);
});

test('a tool that came and went between two looks is no step, but a crash before MPI_Init is', () => {
  const roster = createRoster();
  const early = (world: string, hasFailed: boolean) =>
    processOf(0, { place: { world, size: 2, rank: 0 }, status: 'gone', hasEnteredInit: false, hasFailed });
  roster.update([processOf(0), early('tool', false), early('crash', true)]);
  expect(placesOf(roster)).toEqual(['0 a 0', '1 crash 0']);
});

test('a parent that outlives the rank which it forked is no further step', () => {
  const roster = createRoster();
  const [parent, child] = [processOf(0, { hasEnteredInit: false }), processOf(0)];
  roster.update([parent, child]);
  child.status = 'gone';
  expect(roster.update([parent, child])).toEqual([parent]);
  expect(placesOf(roster)).toEqual(['0 a 0']);
});
