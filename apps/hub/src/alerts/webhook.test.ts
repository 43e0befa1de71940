import { jobSchema } from '@rankwatch/core';
import { sql } from 'kysely';
import { expect, onTestFinished, test, vi } from 'vitest';
import { migrate, migrations } from '../store/migrations.ts';
import { configOf, startNotifyingHub } from '../testing/notifying-hub.ts';
import { startReceiver, type WebhookReceiver } from '../testing/receivers.ts';
import { finding, RUN, STEP, temporaryFolder } from '../testing/samples.ts';
import { startHub } from '../testing/served-hub.ts';
import { PATIENCE } from '../testing/sockets.ts';
import { databaseIn } from '../testing/stores.ts';
import { refusalOf } from './webhook-channels.ts';

const listing = (...receivers: Pick<WebhookReceiver, 'host'>[]) => ({
  notifications: { 'webhook-hosts': receivers.map(({ host }) => host) },
});

test('an alert is posted until it is taken, across a restart, and without fetch, which fails under ulimit -v', async () => {
  const { url: webhook, posts } = await startReceiver((response, count) =>
    response.writeHead(count === 1 ? 404 : 200).end(),
  );
  vi.stubGlobal('fetch', undefined);
  onTestFinished(() => void vi.unstubAllGlobals());
  const alert = { event: 'stall' as const, lines: ['Stuck.'], path: '/runs/a', details: {} };
  const first = await startNotifyingHub({}, { webhook });
  await first.hub.alerts.webhook.tell('key', alert);
  await first.pass();
  await first.stop();
  const second = await startNotifyingHub({}, { webhook, folder: first.folder });
  await expect.poll(() => posts, PATIENCE).toHaveLength(2);
  await second.hub.alerts.webhook.tell('key', alert);
  await second.pass();

  const post = {
    schemaVersion: 1,
    event: 'stall',
    text: 'Stuck.\nhttp://hub/runs/a',
    url: 'http://hub/runs/a',
  };
  expect(posts).toEqual([post, post]);
  expect(first.log.map((line) => JSON.parse(line))).toMatchObject([{ status: 404 }]);
  expect(first.log.join()).not.toContain('secret');
});

test('what an earlier release had yet to post goes out, and what it had posted does not', async () => {
  const [folder, { url, posts }] = [temporaryFolder(), await startReceiver()];
  const old = databaseIn(folder);
  await migrate(old, migrations.slice(0, 5));
  await sql`INSERT INTO webhook_posts VALUES ('a', '{"n":1}', 1, 1, NULL), ('b', '{"n":2}', 2, 0, 2)`.execute(
    old,
  );
  await (await startNotifyingHub({}, { folder, webhook: url })).pass();

  expect(posts).toEqual([{ n: 2 }]);
});

test("a stall's alert carries the job and the step", async () => {
  const { url, posts } = await startReceiver();
  const served = await startHub();
  served.hub.alerts.start(served.url, url);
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
    .poll(() => posts, PATIENCE)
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

test("an owner's webhook gets the operators' JSON for that owner's runs, though another's never answers", async () => {
  const [operators, adas, bobs] = [
    await startReceiver(),
    await startReceiver(),
    await startReceiver(() => {}),
  ];
  const served = await startNotifyingHub(listing(adas, bobs), { webhook: operators.url });
  const [ada, bob] = ['ada', 'bob'].map((name) => served.client(served.token('user', name)).notifications);
  await bob.setWebhook.mutate({ url: bobs.url });
  const status = await ada.setWebhook.mutate({ url: adas.url });
  served.stick('bob', { id: '10' });
  served.stick('bob', { id: '11' });
  await expect.poll(() => bobs.posts, PATIENCE).toHaveLength(1);
  served.stick('ada', { id: '12' });

  await expect.poll(() => operators.posts, PATIENCE).toHaveLength(3);
  await expect
    .poll(() => adas.posts, PATIENCE)
    .toEqual(operators.posts.filter(({ owner }) => owner === 'ada'));
  expect(bobs.posts).toHaveLength(1);
  expect(status.webhook).toEqual({ origin: `http://${adas.host}`, problem: null });
  expect((await ada.removeWebhook.mutate()).webhook).toBeNull();
  expect(
    await databaseIn(served.folder).selectFrom('auditLog').select(['person', 'action']).execute(),
  ).toEqual([
    { person: 'bob', action: 'set webhook' },
    { person: 'ada', action: 'set webhook' },
    { person: 'ada', action: 'remove webhook' },
  ]);
});

test('it follows no redirect, and reaches a host only while the site lists it', async () => {
  const elsewhere = await startReceiver();
  const own = await startReceiver((response) => response.writeHead(307, { location: elsewhere.url }).end());
  const served = await startNotifyingHub({});
  const { notifications } = served.client(served.token('user'));
  await expect(notifications.setWebhook.mutate({ url: own.url })).rejects.toThrow('lists no hosts');
  served.configure(listing(own, elsewhere));
  await notifications.setWebhook.mutate({ url: own.url });
  await expect(notifications.testWebhook.mutate()).rejects.toThrow('307, a redirect');
  served.stick('ada', { id: '10' });
  await served.pass();
  expect((await notifications.get.query()).webhook?.problem).toContain('a redirect');

  served.configure(listing(elsewhere));
  served.stick('ada', { id: '11' });
  await served.pass();
  for (const error of [...Array.from({ length: 5 }, () => `does not list ${own.host}`), '6 tests a minute'])
    await expect(notifications.testWebhook.mutate()).rejects.toThrow(error);
  expect([own.posts.map(({ event }) => event), elsewhere.posts]).toEqual([['test', 'stall'], []]);
  expect(served.log.join()).not.toContain('secret');
});

test('past its rate, posts for an owner are dropped, and the owner can see that', async () => {
  const own = await startReceiver();
  const served = await startNotifyingHub(listing(own));
  const { notifications } = served.client(served.token('user'));
  await notifications.setWebhook.mutate({ url: own.url });
  for (let id = 100; id < 165; id++) served.stick('ada', { id: String(id) });

  await expect
    .poll(async () => (await notifications.get.query()).webhook?.problem, PATIENCE)
    .toContain('limit of 60 an hour');
  expect(await databaseIn(served.folder).selectFrom('outbox').select('key').execute()).toHaveLength(60);
});

test.for([
  ['https://Hooks.Example/a', true],
  ['https://hooks.example:443/a', true],
  ['http://chat.example:8443/a', true],
  ['https://hooks.example:8443/a', false],
  ['http://hooks.example:443/a', false],
  ['https://chat.example/a', false],
  ['https://sub.hooks.example/a', false],
  ['https://hooks.example.other.example/a', false],
  ['https://hooks.example@other.example/a', false],
  ['https://ada@hooks.example/a', false],
  ['ftp://hooks.example/a', false],
  ['hooks.example/a', false],
] as const)('%s is allowed: %s', ([url, isAllowed]) => {
  const hosts = configOf(listing({ host: 'hooks.example' }, { host: 'chat.example:8443' }));
  expect(refusalOf(url, hosts.notifications.webhookHosts) === undefined).toBe(isAllowed);
});
