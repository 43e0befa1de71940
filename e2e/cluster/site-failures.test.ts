/** A site whose parts fail, whose jobs are requeued, whose users misbehave, and whose policy acts. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { headlines } from '../support/fleet.ts';
import { casesFolder, openMpi } from '../support/mpi.ts';
import {
  hasEnded,
  INSTALLATION,
  isProven,
  isRunning,
  RANKWATCH,
  type Job,
  type Site,
} from '../support/site.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './site-fixture.ts';

const PYTHON = '/usr/bin/python3';
const QUICK = 'site: {stall-after: 3s}';

/** Returns a function that submits two ranks on n1, which run until they are told to stop or to hang. */
function ringOn(site: Site): (options?: string[], user?: 'ada' | 'bob') => Promise<Job> {
  const program = site.cluster.compile(openMpi, 'ring_when_told.c');
  return async (options = [], user = 'ada') => {
    const script = `srun --mpi=pmix ${program}\nstatus=$?; /bin/echo "status $status"; exit 3`;
    const job = await site.submit(script, ['-n2', '-wn1', ...options], user);
    await site.awaitOutput(job, /running/);
    return job;
  };
}

async function expectUnharmed(site: Site, job: Job): Promise<void> {
  job.write('stop');
  await site.awaitOutput(job, /status/);
  expect(job.output()).toBe('running\nstatus 0\n');
}

const preloadOf = async (site: Site, ...options: string[]) =>
  (
    await site.cluster.run('head', [
      'srun',
      '-wn1',
      ...options,
      'sh',
      '-c',
      'echo "$SLURM_JOB_ID $LD_PRELOAD"',
    ])
  ).trim();

test('jobs are unharmed by an agent that is absent, frozen, killed or upgraded, and its successor takes them up', async ({
  startSite,
}) => {
  const site = await startSite({ config: QUICK, agentsOn: [] });
  const startRing = ringOn(site);
  const signal = (name: NodeJS.Signals) => site.cluster.signal('n1', 'agent', name);
  expect(await preloadOf(site)).toMatch(/^\d+$/);

  await site.startAgent('n1');
  const [kept, ending] = await Promise.all([startRing([], 'bob'), startRing()]);
  await Promise.all([kept, ending].map((job) => site.awaitRun(job, isRunning)));
  signal('SIGSTOP');
  await expectUnharmed(site, await startRing());
  signal('SIGKILL');
  await site.agents.get('n1')!.exited;
  expect(await preloadOf(site)).toMatch(/^\d+$/);
  await expectUnharmed(site, ending);
  expect(site.cluster.asRoot('n1', 'sh', '-c', 'pgrep -l ^rankwatch || true')).toBe('');
  await site.awaitRun(kept, ({ status, findingKind }) => status === 'lost' && findingKind === 'host-silent');

  kept.write('hang');
  site.cluster.asRoot('head', 'ln', '-s', INSTALLATION, '/run/bed/next');
  site.install('/run/bed/next');
  await site.startAgent('n1');
  const stuck = await site.awaitRun(kept, isProven);
  expect(stuck).toMatchObject({ owner: 'bob', stepCount: 1, warnings: [] });
  expect(stuck.verdict.sentence).toContain('ring_when_told.c:');
  // Nobody saw its ranks end, so it is not said to have been well.
  const unseen = await site.awaitRun(ending, hasEnded);
  expect(unseen).toMatchObject({ status: 'failed', exitCode: 3 });
  expect(unseen.findings.filter(({ kind }) => kind !== 'host-silent')).toEqual([]);

  site.cancel(kept);
  await site.awaitRun(kept, hasEnded);
  await until('the agent to let go', () => site.leftOn('n1').length === 0);
  signal('SIGTERM');
  expect(await site.agents.get('n1')!.exited).toBe(0);
  expect(site.listFolder('n1')).toEqual(['on']);
  expect(site.cluster.asRoot('n1', 'ls', '/dev/shm')).toBe('');
});

test('a restarted hub finds a hang that began while it was down, and an agent with no helper says what it lacks', async ({
  startSite,
}) => {
  const site = await startSite({ config: QUICK, agentsOn: ['n1'] });
  const startRing = ringOn(site);
  const older = await startRing();
  await site.awaitRun(older, isRunning);
  site.cluster.signal('head', 'hub', 'SIGKILL');
  await site.hub.exited;

  const [newer, brief] = await Promise.all([startRing([], 'bob'), startRing()]);
  for (const job of [older, newer]) job.write('hang');
  // The agent serves its socket in order, so once it has answered it has taken in the ranks.
  await site.cluster.start('n1', [RANKWATCH, 'login']).exited;
  await expectUnharmed(site, brief);
  await site.startHub();
  for (const job of [older, newer])
    expect(headlines((await site.awaitRun(job, isProven)).findings)).toEqual(['open proven deadlock 0,1']);
  expect(await site.awaitRun(brief, hasEnded)).toMatchObject({
    exitCode: 3,
    steps: [{ outcome: 'finished', watchedRanks: 2 }],
  });
  for (const job of [older, newer]) site.cancel(job);

  const lost = await startRing();
  await site.awaitRun(lost, isRunning);
  site.cluster.signal('n1', 'agent', 'SIGTERM');
  await site.agents.get('n1')!.exited;
  site.cluster.asRoot(
    'n1',
    'chown',
    'nobody',
    join(site.cluster.home, 'n1.token'),
    join(site.cluster.home, 'join.token'),
  );
  const agent = await site.startAgent('n1', ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups']);
  const blind = await startRing();
  blind.write('hang');

  expect(agent.stderr).toContain('there is no helper');
  expect(
    (await site.awaitRun(lost, ({ verdict }) => verdict.tone === 'unwatched')).verdict.sentence,
  ).toContain('has lost ranks 0 and 1');
  expect((await site.awaitRun(blind, isProven)).warnings).toMatchObject([
    { text: expect.stringContaining('no source lines') },
  ]);
});

test('a suspended job has no finding, and a requeued one has a run for each start', async ({ startSite }) => {
  // Slurm 22.05 fails a job with a private /tmp that is requeued at once.
  const site = await startSite({ config: QUICK, agentsOn: ['n1', 'n2'] });
  const program = site.cluster.compile(openMpi, 'ring_when_told.c');
  const job = await site.submit(['srun', '--mpi=pmix', program], ['-N2', '-wn[1-2]', '--requeue']);
  const scontrol = (...words: string[]) => site.cluster.asRoot('head', 'scontrol', ...words);
  await site.awaitRun(job, isRunning);
  scontrol('suspend', job.id);
  await site.awaitRun(job, ({ groups }) =>
    groups.every((each) => each.state === 'stopped' && each.longestQuietMs > 4000),
  );
  scontrol('resume', job.id);
  await site.awaitRun(job, isRunning);

  scontrol('requeue', job.id);
  const first = await site.awaitRun(job, hasEnded);
  job.write('hang');
  const second = await site.awaitRun(job, isProven);
  site.cancel(job);

  expect(first).toMatchObject({ status: 'aborted', findings: [], job: { restarts: 0 } });
  expect(second).toMatchObject({ job: { restarts: 1 }, stepCount: 1 });
});

test('a user who misuses the socket is refused alone', async ({ startSite, skip }) => {
  requireTools(skip, PYTHON);
  const site = await startSite({ config: QUICK, agentsOn: ['n1'] });
  const agent = site.agents.get('n1')!;
  const misuse = (way: string) =>
    site.cluster.startAs('bob', 'n1', [PYTHON, join(casesFolder, 'site/bad_caller.py'), way]);
  await misuse('garbage').prints(/refused/);
  await agent.prints(/refused bob, who sent what is no request/);
  // A user's refusals are told once a second.
  await until(
    'a second refusal',
    async () =>
      (await misuse('unsealed').exited) === 0 && /refused bob, .*no sealed segment/.test(agent.stderr),
  );
  await misuse('damaged').prints(/refused/);
  // The agent must be the last to hold this socket, or it is the caller who waits.
  site.cluster.signal('n1', 'agent', 'SIGSTOP');
  const lingering = misuse('lingering');
  await lingering.prints(/sent/);
  site.cluster.signal('n1', 'agent', 'SIGCONT');
  await lingering.prints(/refused/);

  const flood = misuse('flood');
  await agent.prints(/refused bob, who made over 2,048 connections at once, or 256 a second/);
  const job = await ringOn(site)();
  const run = await site.awaitRun(job, isRunning);
  site.cluster.write('bob/stop', '');
  await flood.exited;

  expect(run).toMatchObject({ owner: 'ada', watchedRanks: 2 });
  expect(agent.stderr).not.toContain('refused ada');
  await expectUnharmed(site, job);
});

/** Prints each message's recipient and text. */
const SMTP_SERVER = `
  const { SMTPServer } = require('${INSTALLATION}/e2e/node_modules/smtp-server');
  const onData = (stream, { envelope }, done) => stream.on('end', done).pipe(process.stdout, { end: false });
  new SMTPServer({ authOptional: true, disabledCommands: ['STARTTLS'], disableReverseLookup: true, onData })
    .listen(2525, '127.0.0.1', () => console.log('listening'));`;

const POLICY = `
site:
  stall-after: 3s
  rules:
    - { partition: other, action: end, grace: 2s }
    - { partition: other, user: bob, dry-run: yes }
notifications:
  mail: { host: 127.0.0.1, port: 2525, tls: none, domain: hpc.example }
`;

test('the policy observes, tells, or ends a proven hang, and the switch and the roll-out choose the jobs', async ({
  startSite,
}) => {
  const site = await startSite({ config: POLICY, agentsOn: ['n1'] });
  const smtp = site.cluster.start('head', [process.execPath, '-e', SMTP_SERVER]);
  await once(smtp.child.stdout!, 'data');
  const startRing = ringOn(site);
  const [observed, ended, spared] = await Promise.all([
    startRing(),
    startRing(['-pother']),
    startRing(['-pother'], 'bob'),
  ]);
  for (const job of [observed, ended, spared]) job.write('hang');
  const hang = site.cluster.compile(openMpi, 'tag_mismatch.c');
  const working = await site.submit(
    `srun -n1 --exact sleep 100 & ${openMpi.mpirun} --oversubscribe -np 4 ${hang}`,
    ['-n5', '-wn1', '-pother'],
  );

  const run = await site.awaitRun(ended, hasEnded);
  expect(run).toMatchObject({ status: 'aborted', endedBy: 'policy', findingKind: 'deadlock' });
  expect(await site.awaitRun(spared, ({ notes }) => notes.length > 0)).toMatchObject({
    status: 'running',
    notes: [{ text: expect.stringMatching(/^Dry run: .* would have ended job/) }],
  });
  expect(await site.awaitRun(observed, isProven)).toMatchObject({ status: 'running', notes: [] });
  expect((await site.awaitRun(working, ({ notes }) => notes.length > 0)).notes[0]!.text).toContain(
    '(sleep) may still be working',
  );
  const audit = await site.asOperator(['audit']);
  expect(audit.match(/(would |failed to )?end job \d+/g)?.toSorted()).toEqual([
    `end job ${ended.id}`,
    `failed to end job ${working.id}`,
    `would end job ${spared.id}`,
  ]);
  await until('a mail for each', () => smtp.stdout.match(/^To: /gm)?.length === 3);
  expect(smtp.stdout.match(/^To: .*@\S+/gm)?.toSorted()).toEqual([
    'To: ada@hpc.example',
    'To: ada@hpc.example',
    'To: bob@hpc.example',
  ]);
  expect(smtp.stdout.replaceAll('=\r\n', '')).toContain(`/runs/${run.id}`);
  for (const job of [observed, spared, working]) site.cancel(job);
  const usage = JSON.parse(await site.asOperator(['usage', '--since', '1d', '--json'])) as Record<
    string,
    number
  >;
  expect(usage['stuckCoreHours']).toBeGreaterThan(0);
  expect(usage['watchedCoreHours']).toBeGreaterThan(usage['stuckCoreHours']!);

  const awaitSwitch = (pattern: RegExp) =>
    until('the roll-out', () =>
      pattern.test(site.cluster.asRoot('n1', 'sh', '-c', 'cat /run/rankwatch/on 2>&1 || true')),
    );
  await site.configure('site: {partitions: other}');
  await awaitSwitch(/ other/);
  expect([await preloadOf(site), await preloadOf(site, '-pother')]).toEqual([
    expect.stringMatching(/^\d+$/),
    expect.stringContaining('librankwatch-probe.so'),
  ]);

  // A job that has the probe already obeys the switch too.
  const program = site.cluster.compile(openMpi, 'ring_when_told.c');
  const script = `echo $LD_PRELOAD; until [ -e go ]; do sleep 0.1; done; ${program} & echo $! >pid; wait`;
  const running = await site.submit(script, ['-wn1', '-pother']);
  await site.awaitOutput(running, /librankwatch-probe/);
  await site.configure('site: {enabled: no}');
  await awaitSwitch(/No such file/);
  site.cluster.write('site.yaml', '');
  await site.hub.prints(/stays as it was: its file is empty/);
  running.write('go');
  await site.awaitOutput(running, /running/);
  const maps = site.cluster.asRoot(
    'n1',
    'cat',
    `/proc/${readFileSync(join(running.folder, 'pid'), 'utf8').trim()}/maps`,
  );
  expect([maps.includes('librankwatch-probe.so'), maps.includes('stage2')]).toEqual([true, false]);
  expect(await preloadOf(site, '-pother')).toMatch(/^\d+$/);
});
