import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { jobSchema } from '@rankwatch/core';
import type { SMTPServerOptions } from 'smtp-server';
import { expect, test } from 'vitest';
import { configOf, startNotifyingHub } from '../testing/notifying-hub.ts';
import { startMailServer, startReceiver } from '../testing/receivers.ts';
import { ENDED, finding, metaOf, RUN, runOf, STEP, temporaryFolder } from '../testing/samples.ts';
import { PATIENCE } from '../testing/sockets.ts';
import { databaseIn } from '../testing/stores.ts';
import { TestJob } from '../testing/site-jobs.ts';
import { isSiteStalled, type StuckRun } from './stuck-runs.ts';

const SUSPECTED = { kind: 'rank-busy', certainty: 'suspected', summary: 'Rank 0 sleeps in write.' } as const;
const WITHDRAWN = { ...SUSPECTED, status: 'withdrawn' } as const;
const MINUTE_MS = 60_000;

const refusal = (responseCode: number, text: string) => Object.assign(new Error(text), { responseCode });

const fileOf = (port: number, site: object, mail: object = {}) => ({
  site,
  notifications: {
    mail: {
      host: '127.0.0.1',
      port,
      tls: 'none',
      domain: 'hpc.example',
      operators: 'ops@hpc.example',
      ...mail,
    },
    'site-stall': { jobs: 4, owners: 2 },
  },
});

async function startSite(site: object = { action: 'tell' }, smtp?: SMTPServerOptions, webhook?: string) {
  const { port, mails } = await startMailServer(smtp);
  const served = await startNotifyingHub(fileOf(port, site), webhook ? { webhook } : {});
  return {
    ...served,
    port,
    mails,
    mailsTo: (name: string) => mails.filter(({ to }) => to === `${name}@hpc.example`),
  };
}

test('a proof is mailed at once, as text, to owners whom the policy tells and who want it', async () => {
  const rules = [
    { user: 'ada,eve', action: 'end' },
    { user: 'dry', action: 'end', 'dry-run': true },
    { user: 'x@other.example', action: 'tell' },
  ];
  const site = await startSite({ rules });
  site.configure({
    ...fileOf(site.port, { rules }),
    notifications: { mail: fileOf(site.port, {}).notifications.mail },
  });
  await site.client(site.token('user', 'eve')).notifications.setMail.mutate({ isOn: false });
  site.stick('ada', { id: '48213', cores: 512 }, { openedAt: Date.now() - 4 * MINUTE_MS });
  site.stick('dry', { id: '11', name: 'a\r\nBcc: eve@hpc.example\r\n\r\nb' }).apply(ENDED);
  for (const [index, owner] of ['bob', 'eve', 'x@other.example'].entries())
    site.stick(owner, { id: `2${index}` });
  const mirror = (await site.agent()).hello();
  await mirror.open();
  await mirror.report([STEP, finding()]);
  await site.pass();

  expect(site.mails.map(({ to }) => to).toSorted()).toEqual(['ada@hpc.example', 'dry@hpc.example']);
  const [[ada], [dry]] = [site.mailsTo('ada'), site.mailsTo('dry')];
  expect(ada.headers).toMatch(/^Subject: Job 48213 \(melt\) is stuck$/m);
  expect(ada.text.replace(/4 min \d+ s/, '4 min'))
    .toBe(`Job 48213 (ada, melt): Ranks 0 and 1 wait for each other.
Proven. 512 cores have idled for 4 min.

Next step: Send first.

http://hub/runs/run48213r00

To stop it: scancel 48213
This site ends a job once its hang has been proven for 10 min.

This is the only mail about this job.
To get no more of these mails: rankwatch notify --mail off
`);
  expect(`${dry.headers}\n${dry.text}`).not.toMatch(/^Bcc|site ends/im);
  expect(dry.text).toContain('The job has ended since.');
});

test('an array gets one mail, and later tasks, a requeue and a restarted hub send no more', async () => {
  const site = await startSite();
  for (const arrayIndex of [1, 2]) site.stick('ada', { id: `5_${arrayIndex}`, arrayIndex, cores: 4 });
  await site.pass(15_000);
  expect(site.mails).toMatchObject([
    { text: expect.stringMatching(/8 cores[^]*Job 5_2[^]*scancel 5_1 5_2\n/) },
  ]);

  await site.stop();
  const next = await startNotifyingHub(fileOf(site.port, { action: 'tell' }), { folder: site.folder });
  next.stick('ada', { id: '5_3', arrayIndex: 3 });
  next.stick('ada', { id: '5_1', arrayIndex: 1, restarts: 1 });
  await next.pass(15_000);
  expect(site.mails).toHaveLength(1);
});

test('a suspicion is mailed if it lasts through the wait, and a silent agent is not', async () => {
  const site = await startSite();
  site.stick('ada', { id: '10' }, SUSPECTED);
  site.stick('eve', { id: '11' }, { ...SUSPECTED, kind: 'host-silent' });
  const slow = site.stick('bob', { id: '12' }, SUSPECTED);
  await site.pass(MINUTE_MS);
  expect(site.mails).toEqual([]);
  slow.apply(finding(WITHDRAWN));
  await site.pass(2 * MINUTE_MS);

  expect(site.mails).toMatchObject([{ to: 'ada@hpc.example', text: expect.stringContaining('Suspected') }]);
});

test('when the site stalls, the operators get one summary, and no owner is blamed without a proof', async () => {
  const { url, posts } = await startReceiver();
  const site = await startSite(undefined, undefined, url);
  const runs = ['ada', 'ada', 'bob', 'bob'].map((owner, id) =>
    site.stick(owner, { id: `1${id}` }, SUSPECTED),
  );
  await site.pass(MINUTE_MS);
  runs.push(site.stick('bob', { id: '20' }, SUSPECTED));
  site.stick('eve', { id: '21' });
  await site.pass(2 * MINUTE_MS);

  const texts = (name: string) => site.mailsTo(name).map(({ text }) => text);
  expect(texts('ops')).toEqual([expect.stringMatching(/^4 jobs of 2 owners are stuck[^]*4 rank-busy/)]);
  expect(posts.filter(({ event }) => event === 'site-stall')).toMatchObject([{ jobs: 4, owners: 2 }]);
  expect(posts.map(({ run }) => run)).not.toContain('run20r00');
  expect(texts('ada')).toEqual([expect.stringMatching(/not your program[^]*scancel 10 11\n/)]);
  expect([...texts('ada'), ...texts('bob')].join()).not.toContain('Rank 0');
  expect([texts('bob').length, texts('eve')]).toEqual([1, [expect.stringContaining('Proven')]]);

  for (const run of runs.slice(1)) run.apply(finding(WITHDRAWN));
  await site.pass(MINUTE_MS);
  expect(site.mails).toHaveLength(4);
  await site.pass(5 * MINUTE_MS);
  expect(site.mails.slice(4)).toMatchObject([
    { to: 'ada@hpc.example', text: expect.stringContaining('Rank 0') },
  ]);
});

test('200 jobs on one mount make one mail and one post, which name it and the job that is stuck for another reason', async () => {
  const { url, posts } = await startReceiver();
  const site = await startSite({ rules: [{ user: 'eve', action: 'tell' }] }, undefined, url);
  const mount = { point: '/scratch', type: 'lustre', source: '10.0.0.1@o2ib:/scratch' };
  for (let id = 0; id < 200; id++) {
    const job = new TestJob(`blocked${id}`, { owner: `u${id % 9}`, startedAt: Date.now() - 9 * MINUTE_MS });
    site.hub.runs.open(job.block(Date.now() - MINUTE_MS, mount).run).tick = () => {};
  }
  site.stick('eve', { id: '21' });
  await site.pass(MINUTE_MS);

  const told = /200 jobs of 9 owners are blocked on \/scratch \(lustre[^]*Not among those:\nJob 21 \(eve/;
  expect(site.mailsTo('ops')).toMatchObject([{ text: expect.stringMatching(told) }]);
  expect(posts).toMatchObject([
    { run: 'run21r00' },
    { event: 'site-stall', text: expect.stringMatching(told) },
  ]);
});

test.each([
  ['proofs', {}, 10],
  ['silent hosts', { ...SUSPECTED, kind: 'host-silent' }, 0],
] as const)('of 50 %s at once, those past the first few share one post', async (_, changes, singles) => {
  const { url, posts } = await startReceiver();
  const site = await startSite({}, undefined, url);
  for (let id = 10; id < 60; id++) site.stick('ada', { id: `${id}` }, changes).tick = () => {};
  await site.pass(MINUTE_MS);
  await site.pass(MINUTE_MS);
  expect(posts).toMatchObject([
    ...Array.from({ length: singles }, () => ({ event: 'stall' })),
    { event: 'stalls', jobs: 50 - singles },
  ]);
});

test("one owner's jobs, an array, or jobs that stuck hours apart are no stall of the site", () => {
  const stuck = (owner: string, id: string, openedAt = 0): StuckRun => {
    const job = jobSchema.parse({ scheduler: 'slurm', id, arrayIndex: id.includes('_') ? 1 : null });
    const run = runOf(metaOf(RUN), { type: 'job', job }, STEP, finding({ ...SUSPECTED, openedAt }));
    return { run: { ...run, owner }, finding: run.findings[0], ageMs: 0, isTold: false };
  };
  const cases = [
    [stuck('ada', '1'), stuck('ada', '2'), stuck('ada', '3')],
    [stuck('ada', '1_1'), stuck('ada', '1_2'), stuck('bob', '3')],
    [stuck('ada', '1'), stuck('ada', '2', 50), stuck('bob', '3', 101)],
    [stuck('ada', '1'), stuck('ada', '2', 50), stuck('bob', '3', 100)],
  ];
  expect(cases.map((all) => isSiteStalled(all, { jobs: 3, owners: 2, withinMs: 100 }))).toEqual([
    false,
    false,
    false,
    true,
  ]);
});

test('a mail is tried again after a temporary refusal, and not after a permanent one', async () => {
  const tried: string[] = [];
  const site = await startSite(undefined, {
    onRcptTo({ address }, _session, done) {
      const isFirst = !tried.includes(address);
      tried.push(address);
      if (address.startsWith('gone')) done(refusal(550, 'No such user here'));
      else done(isFirst ? refusal(451, 'Greylisted') : undefined);
    },
  });
  site.stick('ada', { id: '10' });
  site.stick('gone', { id: '11' });
  await expect.poll(() => site.mails, PATIENCE).toMatchObject([{ to: 'ada@hpc.example' }]);
  const waiting = databaseIn(site.folder).selectFrom('outbox').select('key').where('dueAt', 'is not', null);
  await expect.poll(() => waiting.execute(), PATIENCE).toEqual([]);
  expect(tried.filter((address) => address.startsWith('gone'))).toHaveLength(1);

  const { testMail } = site.client().notifications;
  await expect(testMail.mutate({ to: 'gone@hpc.example' })).rejects.toThrow('550 No such user here');
  expect(site.hub.alerts.problem).toContain('550 No such user here');
  expect([await testMail.mutate({}), site.hub.alerts.problem]).toEqual([
    { to: 'ada@hpc.example' },
    undefined,
  ]);
  await expect(testMail.mutate({ to: 'a@b.example, c@d.example' })).rejects.toThrow('one plain mail address');
  await expect(site.client(site.token('user')).notifications.testMail.mutate({})).rejects.toThrow(
    'A user cannot',
  );
  site.configure({ site: { action: 'tell' } });
  expect(site.hub.alerts.problem).toContain('no notifications.mail');
});

test.for(['starttls', 'smtps'])(
  'with %s, the password comes from its file, and goes only to a trusted server',
  async (tls, { skip }) => {
    if (!process.env['CI'] && spawnSync('openssl', ['version']).error) skip('openssl is missing');
    const folder = temporaryFolder();
    const [cert, key, password] = ['cert', 'key', 'password'].map((name) => path.join(folder, name));
    const request = 'req -x509 -nodes -newkey ed25519 -subj /CN=smtp -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', [...request.split(' '), '-out', cert, '-keyout', key], { stdio: 'pipe' });
    const site = await startSite(undefined, {
      secure: tls === 'smtps',
      cert: readFileSync(cert),
      key: readFileSync(key),
      authOptional: false,
      onAuth: (auth, _session, done) =>
        auth.password === 'pass word' ? done(null, { user: auth.username }) : done(refusal(535, 'Bad login')),
    });
    const { testMail } = site.client().notifications;
    const login = { tls, user: 'hub', 'password-file': password };
    site.configure(fileOf(site.port, {}, login));
    expect(site.hub.alerts.problem).toMatch(/password-file: ENOENT/);
    writeFileSync(password, 'wrong\n');
    await expect(testMail.mutate({})).rejects.toThrow(/self.signed/);
    site.configure(fileOf(site.port, {}, { ...login, 'ca-file': cert }));
    await expect(testMail.mutate({})).rejects.toThrow('535 Bad login');
    writeFileSync(password, 'pass word\n');
    await testMail.mutate({});
    expect(site.mails).toMatchObject([{ isSecure: true, user: 'hub' }]);

    const plain = await startMailServer();
    site.configure(fileOf(plain.port, {}, login));
    await expect(testMail.mutate({})).rejects.toThrow('the mail server');
    expect(plain.mails).toEqual([]);
  },
);

test.for([
  [{ password: 'secret' }, 'mail.password: every user can read this file'],
  [{ user: 'hub' }, 'it needs the field password-file'],
  [{ host: 'smtp.example', user: 'hub', 'password-file': '/p' }, 'mail.tls: the password would cross'],
  [{ host: 'smtp.example:25' }, 'mail.host: it must be a name or an address alone'],
  [{ from: 'Hub <a@b.example>' }, 'is not one plain address'],
] as const)('the setting %j is refused', ([mail, error]) => {
  expect(() => configOf(fileOf(25, {}, mail))).toThrow(error);
});
