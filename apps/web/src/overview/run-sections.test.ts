import type { RunListing } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { placeRuns, type Place } from './run-sections.ts';

function run(startedAt: number, status: RunListing['status'], tone = 'healthy'): RunListing {
  const findingKind = tone === 'healthy' ? null : 'deadlock';
  return { id: `run${startedAt}`, startedAt, status, findingKind, verdict: { tone } } as RunListing;
}

const order = (places: Place[]) => places.map((place) => `${place.section} ${place.run.startedAt}`);

test('proven runs lead, and an ended run is no longer stuck', () => {
  const runs = [run(3, 'running', 'suspect'), run(2, 'running', 'stuck'), run(1, 'aborted', 'stuck')];
  expect(order(placeRuns(runs, null))).toEqual(['Stuck 2', 'Stuck 3', 'Recent 1']);
});

test('held rows update in place, and only older runs may join them', () => {
  const held = placeRuns([run(2, 'running')], null);
  const places = placeRuns([run(3, 'running'), run(2, 'finished'), run(1, 'finished')], held);
  expect(order(places)).toEqual(['Live 2', 'Recent 1']);
  expect(places[0]?.run.status).toBe('finished');
});
