import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { Report } from '@rankwatch/core';
import { describe, expect } from 'vitest';
import { example, type Example } from '../support/manual.ts';
import { builtCommand } from '../support/sandbox.ts';
import { expectOnOneScreen } from '../support/screen.ts';
import { requireProcessors, requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

describe('a time drill', () => {
  test('gets no advisory without its fault, though it is sampled', async ({ sandbox }) => {
    const drill = sandbox.rankwatch(['drill', 'rank-slow', '--no-fault', '--report', sandbox.reportFile]);

    expect(await drill.exited, drill.stderr).toBe(0);
    expect(sandbox.report()).toMatchObject({ outcome: 'finished', findings: [], advisories: [] });
    expect(sandbox.report().efficiency).not.toBeNull();
  });

  test.for([
    {
      kind: 'job-slowed',
      culprits: [],
      says: /^Since 2\d s into the run, .* runs at \d+% of its earlier pace/,
    },
    {
      kind: 'rank-slow',
      culprits: [2],
      says: /^Rank 2 on \S+ takes \S+ times as long .* other 3 ranks wait/,
    },
    { kind: 'link-slow', culprits: [1], says: /^Transfers from rank 1 on \S+ have a backlog/ },
    { kind: 'cpu-shared', culprits: [0, 1], says: /^Ranks 0 and 1 on \S+ are bound to processor \d+ while/ },
  ])('$kind gets that advisory, which does not end it', async ({ says, ...advisory }, { sandbox, skip }) => {
    if (advisory.kind === 'cpu-shared') requireProcessors(skip, 2);
    const files = ['--report', sandbox.reportFile, '--save', 'run.rankwatch'];
    const drill = sandbox.rankwatch(['drill', advisory.kind, '--abort-on', 'any', ...files]);
    await drill.prints(/an advisory ends no job/);
    await drill.kill('SIGINT');

    expect(await drill.exited, drill.stderr).toBe(130);
    expect(sandbox.report()).toMatchObject({
      verdict: { tone: 'advisory' },
      findings: [],
      advisories: [{ ...advisory, status: 'open', summary: expect.stringMatching(says) }],
    });
    expect(sandbox.processes()).toEqual([]);
    expect(await sandbox.json<Report>('open', 'run.rankwatch')).toEqual(sandbox.report());
  });

  test('that needs two processors says so where it has one', async ({ sandbox, skip }) => {
    requireTools(skip, 'taskset');
    const [own = '0'] = /(?<=Cpus_allowed_list:\s*)\d+/.exec(readFileSync('/proc/self/status', 'utf8')) ?? [];
    const drill = sandbox.start(['taskset', '-c', own, ...builtCommand, 'drill', 'cpu-shared']);

    expect(await drill.exited).toBe(2);
    expect(drill.stderr).toContain('the cpu-shared drill needs two processors');
  });
});

const examples: Record<string, Example> = {
  'unreachable-peer': example('peer-unreachable', /(?<=cannot be reached).*(?=next step)/),
  'unregistered-progress': example('drill'),
};

describe.for([
  {
    name: 'unreachable-peer',
    kind: 'peer-unreachable',
    layer: 'network',
    culprits: [2],
    status: 124,
    says: /Rank 2 .* cannot be reached/,
  },
  {
    name: 'unregistered-progress',
    kind: 'progress-missing',
    layer: 'library',
    culprits: [1],
    status: 124,
    says: /shm is in use/,
  },
  {
    name: 'stuck-teardown',
    kind: 'teardown-stall',
    layer: 'library',
    culprits: [3],
    status: 124,
    says: /every peer has disconnected/,
  },
  {
    name: 'address-race',
    kind: 'address-invalid',
    layer: 'library',
    culprits: [1],
    status: 1,
    says: /thread (\d+) address-awaited; thread (?!\1)\d+ address-invalid/,
  },
  {
    name: 'duplicate-handshake',
    kind: 'handshake-conflict',
    layer: 'library',
    culprits: [0, 2],
    status: 1,
    says: /second reply.*rank 2 .* answered a request that was for rank 1/,
  },
  {
    name: 'size-boundary',
    kind: 'transport-stall',
    layer: 'library',
    culprits: [0, 1],
    status: 124,
    says: /last size that passed is 8 KiB/,
  },
])('the drill $name', ({ name, status, says, ...finding }) => {
  test('gets its finding, and replays with the same', async ({ sandbox }) => {
    const drill = sandbox.rankwatch([
      'drill',
      name,
      '--abort-on',
      'any',
      '--report',
      sandbox.reportFile,
      '--save',
      'run.rankwatch',
    ]);

    expect(await drill.exited, drill.stderr).toBe(status);
    expect(sandbox.report().findings).toMatchObject([{ ...finding, status: 'open' }]);
    expect(JSON.stringify(sandbox.report().findings)).toMatch(says);
    examples[name]?.expectNotice(drill.stderr, finding.kind);
    expectOnOneScreen(drill.stderr, sandbox.report().findings[0]!);
    expect(sandbox.processes()).toEqual([]);
    expect(await sandbox.json<Report>('open', 'run.rankwatch')).toEqual(sandbox.report());
  });

  test('gets none without its fault, and then prints nothing with --quiet', async ({ sandbox }) => {
    const drill = sandbox.rankwatch(['drill', name, '--no-fault', '-q', '--report', sandbox.reportFile]);

    expect(await drill.exited, drill.stderr).toBe(0);
    expect(drill.stderr).toBe('');
    expect(sandbox.report()).toMatchObject({ outcome: 'finished', findings: [] });
  });
});

test.for([
  { how: 'in several frames', sizes: '12345,12346' },
  { how: 'by rendezvous', sizes: '12345,1M' },
])('the size boundary is exact for a message sent $how', async ({ sizes }, { sandbox }) => {
  const words = `latency --transport shm --drill size-boundary --drill-above 12345 --iterations 5 --timeout 1s`;
  const bench = sandbox.rankwatch(['bench', ...words.split(' '), '--sizes', sizes]);

  expect(await bench.exited, bench.stderr).toBe(1);
  expect(bench.stdout.match(/(?<=^ +)\d+/gm)).toEqual(['12345']);
});

test('a recording gives a Markdown report, and opens as far as it goes when it is cut off', async ({
  sandbox,
}) => {
  await sandbox.rankwatch(['drill', 'address-race', '--save', 'run.rankwatch'], {
    FI_LOG_LEVEL: 'warn',
    FI_AUTH_KEY: 'hunter2',
  }).exited;
  const markdown = sandbox.rankwatch(['open', 'run.rankwatch', '--markdown']);
  await markdown.exited;
  expect(markdown.stdout).toMatch(
    /^# address-invalid.*rankwatch \d.*## Below MPI on rank 1.*FI_LOG_LEVEL=warn.*## Hosts/s,
  );
  expect(markdown.stdout).not.toContain('hunter2');

  const file = join(sandbox.folder, 'run.rankwatch');
  truncateSync(file, Math.floor(readFileSync(file).length * 0.7));
  const { findings, warnings } = await sandbox.json<Report>('open', 'run.rankwatch');
  expect(findings).toMatchObject([{ kind: 'address-invalid' }]);
  expect(warnings[0]?.text).toMatch(/cut off/);
});

test.for([
  { what: 'foreign', bytes: gzipSync('hello'), size: 0, says: /not a rankwatch recording/ },
  { what: 'empty', bytes: Buffer.alloc(0), size: 0, says: /it is empty/ },
  { what: 'oversized', bytes: Buffer.alloc(0), size: 2 ** 32, says: /larger than 256 MiB/ },
])('a file that is $what is refused', async ({ bytes, size, says }, { sandbox }) => {
  writeFileSync(join(sandbox.folder, 'other'), bytes);
  if (size > 0) truncateSync(join(sandbox.folder, 'other'), size);
  const open = sandbox.rankwatch(['open', 'other', '--no-open']);

  expect(await open.exited).toBe(2);
  expect(open.stderr).toMatch(says);
});
