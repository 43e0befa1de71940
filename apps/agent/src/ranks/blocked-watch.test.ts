/** Real processes, under a clock of the test's. */
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Blocked } from '@rankwatch/core';
import { expect, onTestFinished, test } from 'vitest';
import { readTaskStat } from '../host/proc.ts';
import { findBlockage, type Sleeper } from './blockage.ts';
import { BlockedWatch } from './blocked-watch.ts';

const STALL_MS = 10_000;
const POLL = { interval: 10, timeout: 20_000 };
const PRELUDE = `import fcntl, os, select, socket, subprocess, threading, time
def beside(work): thread = threading.Thread(target=work); thread.start(); return thread
def beat():
    while True: time.sleep(0.05)
def ready(): os.write(1, b'.')
os.mkfifo('fifo')
pipe, _ = os.pipe()
`;

interface Watched {
  child: ChildProcessWithoutNullStreams;
  watch: BlockedWatch;
  folder: string;
  /** Looks once the main thread sleeps, half of the limit after the last look. */
  look: () => Promise<Blocked | null>;
  clockMs: () => number;
}

async function start(script: string): Promise<Watched> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'blocked-')));
  const child = spawn('python3', ['-S', '-c', PRELUDE + script], { cwd: folder, detached: true });
  const pid = child.pid!;
  onTestFinished(() => {
    process.kill(-pid, 'SIGKILL');
    rmSync(folder, { recursive: true });
  });
  await once(child.stdout, 'data');
  const watch = new BlockedWatch(pid, { stallAfterMs: STALL_MS });
  let clockMs = 0;
  async function look(): Promise<Blocked | null> {
    await expect.poll(() => readTaskStat(pid)?.state, POLL).toBe('S');
    watch.look({ threads: [], libraryThreads: [] }, (clockMs += STALL_MS / 2), 0);
    return watch.blocked;
  }
  return { child, watch, folder, look, clockMs: () => clockMs };
}

const onFile = (file: RegExp): object => ({ call: { file: expect.stringMatching(file) } });

test.for<[string, string, object]>([
  [
    'opening a FIFO',
    `ready(); open('fifo')`,
    { ...onFile(/^\/.*\/fifo$/), mount: { type: expect.any(String) } },
  ],
  ['reading a pipe', 'ready(); os.read(pipe, 1)', { ...onFile(/^pipe:/), mount: null }],
  [
    'select with no limit',
    'a, b = socket.socketpair(); ready(); select.select([a], [], [])',
    onFile(/^socket:/),
  ],
  ['poll with no limit', 'p = select.poll(); p.register(pipe); ready(); p.poll()', onFile(/^pipe:/)],
  ['epoll with no limit', 'p = select.epoll(); p.register(pipe); ready(); p.poll()', onFile(/^pipe:/)],
  ['a condition', 'ready(); threading.Event().wait()', { call: { name: 'futex' } }],
  ['a file, beside a heartbeat', `beside(beat); ready(); open('fifo')`, onFile(/fifo$/)],
  ['joining a thread that is blocked', `ready(); beside(lambda: open('fifo')).join()`, onFile(/fifo$/)],
  [
    'a child that is blocked',
    `ready(); os.system('exec cat fifo')`,
    { ...onFile(/fifo$/), child: { program: 'cat' } },
  ],
  [
    'a lock',
    `a, b = open('lock', 'w'), open('lock'); fcntl.flock(a, fcntl.LOCK_EX); ready(); fcntl.flock(b, fcntl.LOCK_EX)`,
    { call: { name: 'flock', holder: { kind: 'process', program: 'python3' } } },
  ],
])('%s is blocked', async ([, script, expected]) => {
  const { look } = await start(script);
  await expect.poll(look, POLL).toMatchObject({ ...expected, isOverdue: true });
});

test.for([
  ['a timed sleep', 'ready(); time.sleep(100)'],
  ['a timed wait for a pipe', 'ready(); select.select([pipe], [], [], 100)'],
  ['a timed wait for a condition', 'ready(); threading.Event().wait(100)'],
  ['an event descriptor', 'fd = os.eventfd(0); ready(); os.read(fd, 8)'],
  ['a child that works', `c = subprocess.Popen(['sh', '-c', 'while :; do :; done']); ready(); c.wait()`],
  ['a FIFO whose writer sleeps', `subprocess.Popen(['sleep', '100']); ready(); open('fifo')`],
  [
    'a file, beside a thread that works',
    `import hashlib; beside(lambda: hashlib.pbkdf2_hmac('sha1', b'', b'', 2**31 - 1)); ready(); open('fifo')`,
  ],
  ['joining a thread that sleeps', 't = beside(lambda: time.sleep(100)); ready(); t.join()'],
])('%s is not', async ([, script = '']) => {
  const { look } = await start(script);
  for (let count = 0; count < 6; count++) expect((await look())?.isOverdue).not.toBe(true);
});

test('a slow pipe is blocked only once its bytes stop, and no longer when they come again', async () => {
  const { child, look } = await start('while True: ready(); os.read(0, 1)');
  async function feed(): Promise<Blocked | null> {
    child.stdin.write('.');
    await once(child.stdout, 'data');
    return await look();
  }
  for (let count = 0; count < 6; count++) expect((await feed())?.isOverdue).not.toBe(true);
  await expect.poll(look, POLL).toMatchObject({ isOverdue: true });
  await expect.poll(feed, POLL).toBeNull();
});

test('to be woken for a stack is no movement', async () => {
  const { child, watch, look, clockMs } = await start('ready(); os.read(pipe, 1)');
  await expect.poll(look, POLL).toMatchObject({ isOverdue: true });
  watch.noteInterruption(clockMs());
  child.kill('SIGSTOP');
  await expect.poll(() => readTaskStat(child.pid!)?.state, POLL).toBe('T');
  child.kill('SIGCONT');
  expect(await look()).toMatchObject({ isOverdue: true });
});

test('with a GPU, a condition may be a wait for a kernel, and a file is still a file', () => {
  const main = { pid: 1, tid: 1, cpuMs: 0, role: 'leading', activity: 'locked', call: undefined } as const;
  const isBlocked = (on: Sleeper['on'], usesGpu: boolean): boolean =>
    findBlockage([{ ...main, on }], () => usesGpu) !== undefined;
  expect([isBlocked('memory', false), isBlocked('memory', true), isBlocked('file', true)]).toEqual([
    true,
    false,
    true,
  ]);
});
