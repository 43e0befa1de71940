import { shownStates, type ShownState } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { cellAt, cellOf, cornerOf, layOutMap, readCells } from './map-layout.ts';

function statesOf(size: number, odd: Record<number, ShownState>): string {
  return Array.from({ length: size }, (_, rank) =>
    String.fromCharCode('a'.charCodeAt(0) + shownStates.indexOf(odd[rank] ?? 'running')),
  ).join('');
}

test.each([1, 4, 17, 100, 4096, 100_000, 1_048_576])('%i ranks fit, and each can be pointed at', (ranks) => {
  for (const width of [300, 700, 1300]) {
    const layout = layOutMap(ranks, width);
    expect(layout.left + layout.columns * layout.pitch).toBeLessThanOrEqual(width);
    expect(layout.height).toBeLessThan(300);
    expect(layout.cells).toBeLessThan(10_000);
    for (const rank of [0, ranks >> 1, ranks - 1]) {
      const { x, y } = cornerOf(layout, cellOf(layout, rank));
      expect(cellAt(layout, x + 1, y + 1)).toBe(cellOf(layout, rank));
    }
  }
});

test('one odd rank in 100,000 speaks for its cell', () => {
  const layout = layOutMap(100_000, 900);
  const cells = readCells(layout, statesOf(100_000, { 7001: 'waiting', 7002: 'unknown' }), new Set());
  expect(cells.filter(({ state }) => state !== 'running')).toEqual([
    { rank: 7002, state: 'unknown', isCulprit: false },
  ]);
});

test('a culprit outranks the ranks that wait for it', () => {
  const layout = layOutMap(100_000, 900);
  const cells = readCells(
    layout,
    statesOf(100_000, { 0: 'waiting', 1: 'computing', 2: 'waiting' }),
    new Set([1]),
  );
  expect(cells[0]).toEqual({ rank: 1, state: 'computing', isCulprit: true });
});
