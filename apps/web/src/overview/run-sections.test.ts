import type { RunListing } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { arrangeRuns, heldBack, keepPlaces, type SectionRow } from './run-sections.ts';

function run(startedAt: number, status: RunListing['status'], tone = 'healthy'): RunListing {
  const findingKind = tone === 'healthy' ? null : 'deadlock';
  return { id: `run${startedAt}`, startedAt, status, findingKind, verdict: { tone } } as RunListing;
}

const rowsOf = (runs: RunListing[], more = {}) =>
  arrangeRuns({ runs, idling: {}, listedStall: null, ...more });
const order = (rows: SectionRow[]) => rows.map((row) => `${row.section} ${row.run.startedAt}`);

test('a suspicion is not stuck unless many jobs share it, nor is an ended run', () => {
  const runs = [run(3, 'running', 'suspect'), run(2, 'running', 'stuck'), run(1, 'aborted', 'stuck')];
  expect(order(rowsOf(runs))).toEqual(['Stuck 2', 'Suspect 3', 'Recent 1']);
  expect(order(rowsOf(runs.slice(0, 1), { listedStall: 'mount store' }))).toEqual(['Stuck 3']);
});

test('the stuck run that idles the most cores leads, unless its ranks still move', () => {
  const runs = [run(3, 'running', 'stuck'), run(2, 'running', 'stuck'), run(1, 'running', 'stuck')];
  const idling = {
    run3: { cores: 4, idleMs: 9000 },
    run2: { cores: 64, idleMs: 1000 },
    run1: { cores: 512, idleMs: 0 },
  };
  expect(order(rowsOf(runs, { idling }))).toEqual(['Stuck 2', 'Stuck 3', 'Stuck 1']);
});

test('frozen rows update in place or are marked as gone, and only older runs may join them', () => {
  const frozen = rowsOf([run(3, 'running'), run(2, 'running')]);
  const rows = keepPlaces(frozen, rowsOf([run(4, 'running'), run(2, 'finished'), run(1, 'finished')]));
  expect(order(rows)).toEqual(['Live 3', 'Live 2', 'Recent 1']);
  expect(rows).toMatchObject([{ isGone: true }, { isGone: false, run: { status: 'finished' } }, {}]);
});

test('a run that is new, or worse than its frozen place says, is held back if it has a finding', () => {
  const frozen = rowsOf([run(3, 'running'), run(2, 'running', 'suspect'), run(1, 'running', 'stuck')]);
  const current = rowsOf([run(5, 'running'), ...[4, 3, 2, 1].map((at) => run(at, 'running', 'stuck'))]);
  expect(heldBack(frozen, current).map(({ id }) => id)).toEqual(['run4', 'run3', 'run2']);
});
