/** Inputs that are small, and could cost gigabytes or minutes. `scripts/bench small-inputs` times those for a hub. */
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { limits } from '@rankwatch/core';
import { expect } from 'vitest';
import {
  findingOf,
  hubInputs,
  largeEntry,
  largeStep,
  metaOf,
  startSharedHub,
  times,
  User,
} from '../bench/hub-inputs.ts';
import { peakRssMiB } from '../bench/usage.ts';
import { builtCommand, type Sandbox } from '../support/sandbox.ts';
import { test } from './fixture.ts';

const MIB = 2 ** 20;
const OSU_TABLE = '# OSU MPI Latency Test v7.3\n# Size          Latency (us)\n8 1.50\n';

test.for(hubInputs)(
  'a hub serves others, in 500 MiB, through $about',
  async ({ send, stored, refusal }, { sandbox }) => {
    const { command, url, pid, sender, ada } = await startSharedHub(sandbox);
    const [answers, meanwhile] = await Promise.all([send(sender), ada.report('during', [])]);
    const refusals = answers.filter((answer) => answer !== 'stored');

    expect(answers.length - refusals.length).toBe(stored);
    expect(refusals.filter((reason) => !refusal?.test(reason))).toEqual([]);
    expect([meanwhile, await ada.report('afterwards', [largeStep()])]).toEqual(['stored', 'stored']);
    expect(await ada.query('runs.list')).toContain('afterwards');
    expect((await sender.query('runs.list')).length).toBeLessThan(MIB);
    expect((await fetch(`${url}/healthz`)).status).toBe(200);
    expect(command.stderr).not.toContain('cannot store');
    expect(peakRssMiB(pid)).toBeLessThan(500);
    for (const user of [sender, ada]) user.close();
  },
);

/** Processor time is limited and not timed, so a busy machine fails nothing. The heap holds the longest file, and little more. */
function startLimited(sandbox: Sandbox, limit: string, words: string[]) {
  const script = `ulimit ${limit}; exec "$@"`;
  return sandbox.start(['sh', '-c', script, 'sh', ...builtCommand, ...words], {
    NODE_OPTIONS: '--max-old-space-size=400',
  });
}

async function runOn(sandbox: Sandbox, content: string | Buffer, words: string[]) {
  writeFileSync(join(sandbox.folder, 'input'), content);
  const command = startLimited(sandbox, '-t 10', words);
  return { status: await command.exited, stdout: command.stdout, stderr: command.stderr };
}

const recordingOf = (version: number, events: object[]): Buffer =>
  gzipSync(
    [{ format: 'rankwatch-recording', version, meta: metaOf('run001'), owner: 'ada' }, ...events]
      .map((line) => `${JSON.stringify(line)}\n`)
      .join(''),
  );

const OPENS = { status: 0, stdout: expect.stringContaining('"run001"') };
const IS_REFUSED = { status: 2, stderr: expect.stringContaining('ranks in all') };

test.for([
  {
    about: '200 KB of gzipped blank lines',
    make: () => Buffer.concat([recordingOf(2, []), ...Array<Buffer>(200).fill(gzipSync('\n'.repeat(MIB)))]),
    outcome: OPENS,
  },
  {
    about: '100 worlds of version 1',
    make: () =>
      recordingOf(
        1,
        times(100, (index) => ({ type: 'world', index: index + 1, size: limits.ranks, library: '' })),
      ),
    outcome: OPENS,
  },
  {
    about: '10,000 of the largest steps',
    make: () =>
      recordingOf(
        2,
        times(10_000, (id) => largeStep(id, 'finished')),
      ),
    outcome: IS_REFUSED,
  },
  {
    about: '10,000 entries of history that name every rank',
    make: () => recordingOf(2, [largeStep(), ...times(10_000, largeEntry)]),
    outcome: IS_REFUSED,
  },
])('a recording of $about opens, or is refused in words', async ({ make, outcome }, { sandbox }) => {
  expect(await runOn(sandbox, make(), ['open', 'input', '--json'])).toMatchObject(outcome);
});

test('a table is imported from behind 60 MiB of blank lines', async ({ sandbox }) => {
  const content = `${'\n'.repeat(60 * MIB)}${OSU_TABLE}16 1,5\n`;
  const { status, stdout, stderr } = await runOn(sandbox, content, ['import', 'input', '--dry-run']);

  expect([status, stdout]).toEqual([0, expect.stringContaining('1 row')]);
  expect(stderr).toContain(`line ${60 * MIB + 4} has a decimal comma`);
});

test.for([
  { about: 'the same', line: () => 'n[1-16000]', says: /line 1001: "-bad" is not a host name/ },
  {
    about: 'nearly the same',
    line: (index: number) => `n[1-${16_000 - index}]`,
    says: /more than 262,144 names/,
  },
])('a hostfile of 1,000 lines with $about 16,000 hosts is read', async ({ line, says }, { sandbox }) => {
  const content = [...times(1000, line), '-bad'].join('\n');
  const { status, stderr } = await runOn(sandbox, content, ['bench', 'latency', '--hosts', './input']);

  expect([status, stderr]).toEqual([2, expect.stringMatching(says)]);
});

test('in 8 GB of address space a hub posts its webhook, and `runs list` and `import` work', async ({
  sandbox,
}) => {
  const start = (...words: string[]) => startLimited(sandbox, '-v 8000000', words);
  const receiver = createServer((_request, response) => response.end())
    .listen(0, '127.0.0.1')
    .unref();
  await once(receiver, 'listening');
  const posted = once(receiver, 'request');
  const hub = start(
    'hub',
    '--port',
    '0',
    '--webhook',
    `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`,
  );
  const [, url] = await hub.prints(/listens at (\S+),/);
  const { token } = await sandbox.json<{ token: string }>('token', 'create', 'ada', '--role', 'user');
  const ada = new User(url!, token);
  await ada.report('stuck1', [largeStep(), findingOf(1, { certainty: 'proven' })]);
  await posted;
  writeFileSync(join(sandbox.folder, 'input'), OSU_TABLE);
  const [list, imported] = [start('runs', 'list'), start('import', 'input')];

  expect([await list.exited, list.stdout + list.stderr]).toEqual([0, expect.stringContaining('stuck1')]);
  expect([await imported.exited, imported.stdout]).toEqual([0, expect.stringContaining('Stored')]);
  expect((await fetch(`${url}/healthz`)).status).toBe(200);
  ada.close();
  receiver.close();
});
