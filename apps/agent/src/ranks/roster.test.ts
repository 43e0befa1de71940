import { expect, test } from 'vitest';
import { Roster } from './roster.ts';

const processOf = (rank: number, changes = {}) => ({
  place: { world: 'a', size: 2, rank },
  status: 'running',
  hasEnteredInit: true,
  ...changes,
});
const createRoster = () => new Roster<ReturnType<typeof processOf>>();

test('whoever calls MPI_Init is the rank, not the wrapper that started it', () => {
  const roster = createRoster();
  const wrapper = processOf(0, { hasEnteredInit: false });
  expect(roster.update([wrapper])).toEqual([]);

  const program = processOf(0);
  expect(roster.update([wrapper, program])).toEqual([wrapper]);
  expect(roster.members.get(0)).toBe(program);
});

test('a tool that inherits the number of a rank does not replace it', () => {
  const roster = createRoster();
  const [rank, tool] = [processOf(1), processOf(1)];
  roster.update([rank, tool]);
  expect(roster.members.get(1)).toBe(rank);
});

test('a second job is followed only once the first has ended', () => {
  const roster = createRoster();
  const first = processOf(0);
  const second = processOf(1, { place: { world: 'b', size: 2, rank: 1 } });
  expect(roster.update([first, second])).toEqual([second]);
  expect(roster.index).toBe(1);

  first.status = 'gone';
  roster.update([first, second]);
  expect(roster.index).toBe(2);
  expect([...roster.members.keys()]).toEqual([1]);
});
