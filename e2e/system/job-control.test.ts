/** Signals, terminals and job control act on a job under `watch` as they do on the job alone. */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect } from 'vitest';
import {
  IN_OWN_GROUP,
  listeningPortsOf,
  nodeCommand,
  startOnTerminal,
  statOf,
  untilStopped,
  untilWatcherOf,
  watchWith,
} from '../support/front.ts';
import { casesFolder, launch, openMpi } from '../support/mpi.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

const SIGRTMIN = 34;
const SIGRTMAX = 64;
const { SIGUSR1, SIGUSR2, SIGINT, SIGTERM, SIGTSTP, SIGCONT, SIGWINCH } = constants.signals;

let saysSignals = '';
beforeAll(() => {
  saysSignals = join(mkdtempSync(join(tmpdir(), 'rankwatch-test-')), 'says_signals');
  execFileSync('cc', [join(casesFolder, 'says_signals.c'), '-o', saysSignals]);
});
afterAll(() => rmSync(join(saysSignals, '..'), { recursive: true }));

async function startInOwnGroup(sandbox: Sandbox, words: string[]) {
  const command = sandbox.start([...IN_OWN_GROUP, ...words]);
  const [, job] = await command.prints(/^pid (\d+)/);
  return { command, leader: command.child.pid!, job: Number(job) };
}

const signalsIn = (text: string): number[] => (text.match(/(?<=signal )\d+(?= from)/g) ?? []).map(Number);
const ECHOES = ['sh', '-c', 'echo pid $$; exec cat'];

describe.concurrent.for([
  { way: 'alone', before: [] },
  { way: 'under bin/rankwatch', before: watchWith() },
  { way: 'under node bin/rankwatch.js', before: [...nodeCommand, 'watch', '--'] },
])('$way', ({ before }) => {
  test('a signal arrives once, whether it is sent to the group or to the command', async ({ sandbox }) => {
    const { command, leader } = await startInOwnGroup(sandbox, [...before, saysSignals]);
    const sent: number[] = [];
    async function send(target: number, signal: number): Promise<void> {
      process.kill(target, signal);
      sent.push(signal);
      await until(`signal ${signal}`, () => signalsIn(command.stdout).length >= sent.length);
    }
    for (const signal of [SIGUSR1, SIGINT, SIGTERM, SIGTSTP, SIGCONT, SIGRTMIN]) {
      await send(-leader, signal);
      // It goes by way of `watch`, and so would come after a second copy of the first.
      await send(leader, SIGRTMIN + 1);
      await send(leader, signal);
    }
    process.kill(leader, SIGRTMAX);

    expect(await command.exited).toBe(0);
    expect(signalsIn(command.stdout)).toEqual(sent);
    expect(command.stderr).not.toContain('unwatched:');
  });

  test('the command stops and goes on with the job, whichever of them is signalled', async ({ sandbox }) => {
    const { command, leader, job } = await startInOwnGroup(sandbox, [...before, ...ECHOES]);
    const rounds = [
      { signal: 'SIGTSTP', stopped: leader, continued: leader },
      { signal: 'SIGTSTP', stopped: -leader, continued: -leader },
      { signal: 'SIGSTOP', stopped: -leader, continued: leader },
      { signal: 'SIGSTOP', stopped: job, continued: job },
    ];
    for (const [round, { signal, stopped, continued }] of rounds.entries()) {
      process.kill(stopped, signal);
      await untilStopped([leader, job]);
      process.kill(continued, 'SIGCONT');
      await untilStopped([leader, job], false);
      command.child.stdin!.write(`round ${round}\n`);
      await command.prints(new RegExp(`round ${round}`));
    }
    command.child.stdin!.end();

    expect(await command.exited).toBe(0);
  });
});

describe.concurrent.for([
  { way: 'alone', before: [] },
  { way: 'under bin/rankwatch', before: watchWith() },
])('$way', ({ before }) => {
  test('ranks get SIGUSR1 to the group once, and SIGTSTP to the command reaches them', async ({
    sandbox,
    skip,
  }) => {
    requireTools(skip, ...openMpi.tools);
    const { command, leader, job } = await startInOwnGroup(sandbox, [
      ...before,
      ...launch(openMpi, 1, saysSignals),
    ]);
    process.kill(-leader, SIGUSR1);
    await command.prints(/^signal/m);
    process.kill(leader, SIGTSTP);
    await untilStopped([job]);
    process.kill(leader, SIGCONT);
    await command.prints(new RegExp(`^signal ${SIGCONT} `, 'm'));
    process.kill(job, SIGRTMAX);

    expect(await command.exited).toBe(0);
    expect(signalsIn(command.stdout)).toEqual([SIGUSR1, SIGCONT]);
  });

  test('a job under nohup outlives a hang-up', async ({ sandbox }) => {
    const { command, leader } = await startInOwnGroup(sandbox, ['nohup', ...before, ...ECHOES]);
    process.kill(-leader, 'SIGHUP');
    command.child.stdin!.end('survived\n');

    expect(await command.exited).toBe(0);
    expect(command.stdout).toContain('survived');
    expect(command.stderr).not.toMatch(/aborted|cancel|signal/i);
  });

  test("a job that makes a group of its own still gets the group's signals", async ({ sandbox }) => {
    const { command, leader } = await startInOwnGroup(sandbox, [...before, ...IN_OWN_GROUP, saysSignals]);
    process.kill(-leader, SIGWINCH);
    await command.prints(/signal/);
    process.kill(leader, SIGRTMAX);

    expect(await command.exited).toBe(0);
    expect(signalsIn(command.stdout)).toEqual([SIGWINCH]);
  });

  test('at a terminal, Ctrl-Z and fg work, and Ctrl-C ends the job and its script', async ({
    sandbox,
    skip,
  }) => {
    requireTools(skip, 'script');
    const { terminal, type } = startOnTerminal(
      sandbox,
      `set -m
      "$@" sh -c 'echo ready; exec sed s/typed/got/'; echo "stopped with $?"
      fg; echo the script goes on`,
      before,
    );
    await terminal.prints(/ready/);
    type('\x1a');
    await terminal.prints(/stopped with 148/);
    type('typed this\n');
    await terminal.prints(/got this/);
    type('\x03');
    await terminal.exited;

    expect(terminal.stdout).not.toContain('the script goes on');
  });

  test("a job's terminal settings outlast it", async ({ sandbox, skip }) => {
    requireTools(skip, 'script');
    const { terminal } = startOnTerminal(sandbox, `"$@" stty -echo; stty -a`, before);

    expect(await terminal.exited).toBe(0);
    expect(terminal.stdout).toMatch(/ -echo /);
  });
});

test.concurrent.for([
  { where: 'before the command', script: 'nohup "$@" grep SigIgn /proc/self/status | cat' },
  {
    where: 'before its script',
    script: `nohup sh -c '"$@" grep SigIgn /proc/self/status; :' sh "$@" </dev/null | cat`,
  },
])('node bin/rankwatch.js notices a nohup $where', async ({ script }, { sandbox, skip }) => {
  requireTools(skip, 'script');
  const { terminal } = startOnTerminal(sandbox, script, [...nodeCommand, 'watch', '--']);

  expect(await terminal.exited).toBe(0);
  expect(terminal.stdout).toMatch(/SigIgn:\s+0+1\b/);
});

test.concurrent('a signal to every process, as Slurm sends it, arrives once and opens no debugger', async ({
  sandbox,
}) => {
  const { command, leader, job } = await startInOwnGroup(sandbox, [...watchWith(), saysSignals]);
  const [dashboard] = await command.prints(/http:[^#]+/);
  const watcher = await untilWatcherOf(sandbox, leader);
  // `watch` comes last, so that the test does not depend on how fast it sends the rest.
  const everybody = [...sandbox.processes().filter((pid) => pid !== leader), leader];
  for (const signal of [SIGUSR1, SIGUSR2]) for (const pid of everybody) process.kill(pid, signal);
  await until('both signals', () => signalsIn(command.stdout).length >= 2);
  await (await fetch(dashboard)).text();
  // The link's port, and that of the hub behind it.
  expect(listeningPortsOf(watcher)).toHaveLength(2);
  expect(listeningPortsOf(watcher)).not.toContain(9229);
  process.kill(leader, SIGRTMAX);

  expect(await command.exited).toBe(0);
  expect(command.stdout).toBe(
    `pid ${job}\nsignal ${SIGUSR1} from ${process.pid}\nsignal ${SIGUSR2} from ${process.pid}\n`,
  );
  expect(command.stderr).not.toContain('unwatched:');
});

describe.concurrent('with captured output, the job writes on', () => {
  /** Far more than all the pipes on the way hold. */
  const WRITES = ['sh', '-c', 'echo pid $$; cat go; seq 300000; touch written; exit 7'];

  test.for([
    { victim: 'watch', signal: 'SIGKILL', status: null, says: /dashboard/ },
    { victim: 'watch', signal: 'SIGSTOP', status: 7, says: /exit status 7/ },
    { victim: 'its Node', signal: 'SIGKILL', status: 7, says: /the job goes on unwatched: .*Killed/ },
    { victim: 'its Node', signal: 'SIGSTOP', status: 7, says: /exit status 7/ },
  ])('after $signal to $victim', async ({ victim, signal, status, says }, { sandbox }) => {
    execFileSync('mkfifo', [join(sandbox.folder, 'go')]);
    const { command, leader } = await startInOwnGroup(sandbox, [...watchWith('--capture-output'), ...WRITES]);
    await command.prints(/dashboard/);
    const pid = victim === 'watch' ? leader : await untilWatcherOf(sandbox, leader);
    process.kill(pid, signal);
    await until('the signal to act', () => (statOf(pid)?.state ?? 'T') === 'T');
    await writeFile(join(sandbox.folder, 'go'), '');
    await command.prints(/^300000$/m);
    await until('the job to end', () => existsSync(join(sandbox.folder, 'written')));
    if (victim === 'watch' && signal === 'SIGSTOP') process.kill(leader, 'SIGCONT');

    expect(await command.exited).toBe(status);
    expect(command.stdout.split('\n')).toHaveLength(300_002);
    expect(command.stderr).toMatch(says);
    await until('every helper to end', () => sandbox.processes().length === 0);
  });
});
