import { setImmediate as nextTurn } from 'node:timers/promises';
import { Mirror } from '@rankwatch/coordinator';
import { createRunState } from '@rankwatch/core';
import { META } from '@rankwatch/core/testing';
import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openStore } from '../store/store.ts';
import { RunWriter } from './run-writer.ts';

test('runs that come due one after another share transactions, though the store never yields', async () => {
  const log = pino({ enabled: false });
  const store = await openStore(null, log);
  onTestFinished(() => store.close());
  const write = vi.spyOn(store.runs, 'write');
  const writer = new RunWriter(store.runs, log);

  const saves = [];
  for (let index = 0; index < 200; index++, await nextTurn())
    saves.push(
      writer.save(new Mirror(createRunState({ ...META, id: `run${1000 + index}` }, 'ada', true), () => {})),
    );

  expect(await Promise.all(saves)).not.toContain(false);
  expect(await store.runs.list({ owner: null, limit: 1000 })).toHaveLength(200);
  expect(write.mock.calls.length).toBeLessThan(100);
});
