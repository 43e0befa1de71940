import { randomBytes } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { RunState } from '@rankwatch/core';
import { expect, onTestFinished, test } from 'vitest';
import { ENDED, metaOf, runOf, temporaryFolder } from '../testing/samples.ts';
import type { Retention, RunStore } from './run-store.ts';
import { openStore } from './store.ts';

const ended = (number: number) => runOf(metaOf(`run00${number}`, number), ENDED);
const idsIn = (runs: RunStore) => runs.list({ owner: null, limit: 100 }).map(({ id }) => id);

function pruned(retention: Retention, ...states: RunState[]): RunStore {
  const store = openStore(temporaryFolder(), retention);
  onTestFinished(() => store.close());
  for (const state of states) store.runs.save(state);
  store.runs.prune();
  return store.runs;
}

test('past the limit on runs, those that started first go, with their recordings', () => {
  const runs = pruned({ runs: 2, bytes: 1e9 }, ended(3), ended(1), ended(4), ended(2));

  expect(idsIn(runs)).toEqual(['run004', 'run003']);
  expect(runs.load('run002')).toBeUndefined();
  expect(runs.load('run003')?.end?.outcome).toBe('finished');
});

test('the whole data folder stays within the limit on bytes, and uses most of it', () => {
  const [folder, bytes] = [temporaryFolder(), 16 * 2 ** 20];
  const store = openStore(folder, { runs: 10_000, bytes });
  onTestFinished(() => store.close());
  const sizes = Array.from({ length: 600 }, (_, index) => {
    const text = randomBytes(48_000).toString('base64');
    store.runs.save({ ...ended(index), output: { end: text.length, text } });
    store.runs.prune();
    return readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
  });

  expect(Math.max(...sizes)).toBeLessThan(bytes);
  expect(store.runs.list({ owner: null, limit: 1000 }).length).toBeGreaterThan(bytes / 2 / 50_000);
  expect(idsIn(store.runs)[0]).toBe('run00599');
});

test('a running run is kept however old, and a lost one is not', () => {
  const running = runOf(metaOf('run001', 1));
  const lost = runOf(metaOf('run002', 2), { type: 'host-silent', host: 'n01' });

  expect(idsIn(pruned({ runs: 1, bytes: 1e9 }, running, lost, ended(3)))).toEqual(['run003', 'run001']);
});

test('a limit holds until another is given', () => {
  const folder = temporaryFolder();
  openStore(folder, { runs: 2 }).close();
  const store = openStore(folder);
  onTestFinished(() => store.close());
  for (const number of [1, 2, 3]) store.runs.save(ended(number));
  store.runs.prune();

  expect(idsIn(store.runs)).toEqual(['run003', 'run002']);
});
