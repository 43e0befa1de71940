import type { RunListing } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { arrangeRuns, type SectionRow } from './run-sections.ts';

function run(startedAt: number, status: RunListing['status'], tone = 'healthy'): RunListing {
  const findingKind = tone === 'healthy' ? null : 'deadlock';
  return { id: `run${startedAt}`, startedAt, status, findingKind, verdict: { tone } } as RunListing;
}

const order = (rows: SectionRow[]) => rows.map((row) => `${row.section} ${row.run.startedAt}`);

test('proven runs lead, and an ended run is no longer stuck', () => {
  const runs = [run(3, 'running', 'suspect'), run(2, 'running', 'stuck'), run(1, 'aborted', 'stuck')];
  expect(order(arrangeRuns(runs, null))).toEqual(['Stuck 2', 'Stuck 3', 'Recent 1']);
});

test('the stuck run that idles the most cores leads, unless its ranks still move', () => {
  const runs = [run(3, 'running', 'stuck'), run(2, 'running', 'suspect'), run(1, 'running', 'stuck')];
  const idling = {
    run3: { cores: 4, idleMs: 9000 },
    run2: { cores: 64, idleMs: 1000 },
    run1: { cores: 512, idleMs: 0 },
  };
  expect(order(arrangeRuns(runs, null, idling))).toEqual(['Stuck 2', 'Stuck 3', 'Stuck 1']);
});

test('frozen rows update in place, and only older runs may join them', () => {
  const frozen = arrangeRuns([run(2, 'running')], null);
  const rows = arrangeRuns([run(3, 'running'), run(2, 'finished'), run(1, 'finished')], frozen);
  expect(order(rows)).toEqual(['Live 2', 'Recent 1']);
  expect(rows[0]?.run.status).toBe('finished');
});
