import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { portOf } from '../http/port.ts';
import { logTo } from '../testing/log.ts';
import { temporaryFolder } from '../testing/samples.ts';
import { storeIn } from '../testing/stores.ts';
import { Webhook } from './webhook.ts';

test('an alert is posted until it is taken, without fetch, which fails under ulimit -v', async () => {
  const [bodies, log]: [string[], string[]] = [[], []];
  const receiver = createServer((request, response) => {
    void text(request).then((body) => response.writeHead(bodies.push(body) === 1 ? 503 : 200).end());
  });
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  vi.stubGlobal('fetch', undefined);
  onTestFinished(() => void [receiver.close(), vi.unstubAllGlobals(), vi.useRealTimers()]);
  const webhook = new Webhook((await storeIn(temporaryFolder())).outbox, logTo(log));
  webhook.start(`http://127.0.0.1:${portOf(receiver)}/secret`, 'http://localhost');
  await webhook.tell('key', { event: 'stall', lines: ['Stuck.'], path: '/runs/a', details: {} });
  for (let round = 0; round < 3; round++) {
    await webhook.postNext();
    vi.setSystemTime(Date.now() + 60_000);
  }

  expect(bodies.map((body) => JSON.parse(body).event)).toEqual(['stall', 'stall']);
  expect(log.map((line) => JSON.parse(line))).toMatchObject([{ status: 503 }]);
  expect(log.join()).not.toContain('secret');
});
