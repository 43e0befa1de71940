import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { jobSchema, portOf } from '@rankwatch/core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { logTo } from '../testing/log.ts';
import { finding, RUN, STEP, temporaryFolder } from '../testing/samples.ts';
import { startHub } from '../testing/served-hub.ts';
import { PATIENCE } from '../testing/sockets.ts';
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

test("a stall's alert carries the job and the step", async () => {
  const bodies: unknown[] = [];
  const receiver = createServer((request, response) => {
    void text(request).then((body) => [bodies.push(JSON.parse(body)), response.end()]);
  });
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void receiver.close());
  const served = await startHub();
  served.hub.alerts.start(served.url, `http://127.0.0.1:${portOf(receiver)}`);
  const job = jobSchema.parse({
    scheduler: 'slurm',
    id: '5_1',
    arrayIndex: 1,
    name: 'melt',
    account: 'chem',
  });
  const agent = (await served.agent()).hello();
  await agent.open();
  await agent.report([{ type: 'job', job }, STEP, finding()]);

  await expect
    .poll(() => bodies, PATIENCE)
    .toMatchObject([
      {
        event: 'stall',
        run: RUN,
        job,
        text: expect.stringMatching(/^Job 5_1/),
        finding: { step: '0', culprits: [0, 1] },
      },
    ]);
});
