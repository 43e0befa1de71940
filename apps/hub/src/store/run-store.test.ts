import type { RunState } from '@rankwatch/core';
import { expect, onTestFinished, test } from 'vitest';
import { ENDED, metaOf, runOf, temporaryFolder } from '../testing/samples.ts';
import { packRecording } from './recording-file.ts';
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

test('past the limit on bytes too', () => {
  const bytes = packRecording(ended(2)).length + packRecording(ended(3)).length;

  expect(idsIn(pruned({ runs: 100, bytes }, ended(1), ended(2), ended(3)))).toEqual(['run003', 'run002']);
  expect(idsIn(pruned({ runs: 100, bytes: bytes - 1 }, ended(1), ended(2), ended(3)))).toEqual(['run003']);
});

test('a running run is kept however old, and a lost one is not', () => {
  const running = runOf(metaOf('run001', 1));
  const lost = runOf(metaOf('run002', 2), { type: 'host-silent', host: 'n01' });

  expect(idsIn(pruned({ runs: 1, bytes: 1e9 }, running, lost, ended(3)))).toEqual(['run003', 'run001']);
});
