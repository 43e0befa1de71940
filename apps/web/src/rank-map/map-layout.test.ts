import { encodeStates, packRanks, RankSet, type RankState } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { readCells } from './map-cells.ts';
import { cellAt, cellBeyond, hostsOf, layOutMap } from './map-layout.ts';

const range = (first: number, count: number) => Array.from({ length: count }, (_, index) => first + index);
const cluster = (hosts: number, each: number) =>
  range(0, hosts).map((host) => ({ name: `n${host}`, ranks: Int32Array.from(range(host * each, each)) }));
const statesOf = (size: number, odd: Record<number, RankState>) =>
  encodeStates(range(0, size).map((rank) => odd[rank] ?? 'running'));

const coloring = (states: string, levels = '', culprits: number[] = []) => ({
  states,
  levels,
  shares: undefined,
  blame: { culprits: new RankSet(packRanks(culprits)), waiting: new RankSet([]), named: new RankSet([]) },
});

test.each([
  [1, 1],
  [1, 4],
  [3, 7],
  [64, 64],
  [256, 64],
  [1, 100_000],
  [16_384, 16],
])('%i hosts of %i ranks fit, and each rank can be pointed at', (hosts, each) => {
  for (const width of [300, 1300]) {
    const layout = layOutMap(cluster(hosts, each), width);
    expect(layout.height).toBeLessThan(400);
    expect(layout.places.length).toBeLessThan(15_000);
    expect(layout.places.flatMap(({ ranks }) => [...ranks]).length).toBe(hosts * each);
    expect(
      layout.places.every(({ x, y }) => x + layout.side <= width && y + layout.side <= layout.height),
    ).toBe(true);
    for (const index of [0, layout.places.length >> 1, layout.places.length - 1]) {
      const { x, y } = layout.places[index];
      expect(cellAt(layout, x + 1, y + 1)).toBe(index);
    }
  }
});

test('ranks that were dealt in turn are drawn by host, and those that no host has are not left out', () => {
  const hosts = [
    { name: 'b', silent: false },
    { name: 'a', silent: false },
  ];
  expect(hostsOf({ hosts, placement: [packRanks([1, 3]), packRanks([0, 2])], worldSize: 5 })).toEqual([
    { name: 'a', ranks: Int32Array.of(0, 2) },
    { name: 'b', ranks: Int32Array.of(1, 3) },
    { name: 'no host', ranks: Int32Array.of(4) },
  ]);
});

test('up and down keep to a column, and stop at the edge', () => {
  const layout = layOutMap(cluster(1, 64), 400);
  const below = cellBeyond(layout, 2, 1);
  expect(layout.places[below].x).toBe(layout.places[2].x);
  expect([cellBeyond(layout, below, -1), cellBeyond(layout, 2, -1)]).toEqual([2, 2]);
});

test('one odd rank in 100,000 speaks for its cell', () => {
  const cells = readCells(
    layOutMap(cluster(1000, 100), 500),
    coloring(statesOf(100_000, { 7001: 'waiting', 7002: 'unknown' })),
  );
  expect(cells.filter(({ state }) => state !== 'running')).toMatchObject([
    { rank: 7002, state: 'unknown', place: { block: { hosts: [{ name: 'n70' }] } } },
  ]);
});

test('a culprit outranks the ranks that wait for it, and the longest wait the shorter', () => {
  const layout = layOutMap(cluster(1000, 100), 500);
  const states = statesOf(100_000, { 0: 'waiting', 1: 'computing', 2: 'waiting' });
  expect(readCells(layout, coloring(states, '', [1]))[0]).toMatchObject({ rank: 1, isCulprit: true });
  expect(readCells(layout, coloring(states, '104'))[0]).toMatchObject({ rank: 2, level: 4 });
});
