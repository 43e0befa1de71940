/** `pairs` tells a host that was disturbed for a moment from one that is slow. */
import { execFileSync } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { alone } from '../support/alone.ts';
import { bench } from '../support/bench.ts';
import { casesFolder } from '../support/mpi.ts';
import { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';

/** A delay of 100 ms is far longer than a busy machine makes a rank wait, and these lie in between. */
const LIMITS = '--max-latency 30ms --min-bandwidth 0.06MB/s';
const ONLY_LARGE = { bytes: 4000 };

let fleet: Sandbox | undefined;

/** Only n1 has the library that delays sends. */
async function startFleet(sandbox: Sandbox): Promise<void> {
  const library = join(sandbox.folder, 'slow_sends.so');
  execFileSync('cc', ['-shared', '-fPIC', join(casesFolder, 'slow_sends.c'), '-o', library]);
  // A host with no agent would be tried over ssh, and these names are not ours.
  symlinkSync('/bin/false', join(sandbox.folder, 'ssh'));
  sandbox.env['PATH'] = `${sandbox.folder}:${process.env['PATH']}`;
  await sandbox.rankwatch(['hub', '--port', '0']).prints(/the hub listens/);
  const slowed = { LD_PRELOAD: library, SLOW_SENDS_FILE: join(sandbox.folder, 'slow-sends') };
  const agents = ['n1', 'n2', 'n3', 'n4'].map((name) =>
    sandbox.rankwatch(['agent', '--name', name], name === 'n1' ? slowed : {}),
  );
  await Promise.all(agents.map((agent) => agent.prints(/is connected to/)));
}

beforeEach(async ({ skip }) => {
  requireTools(skip, 'cc');
  if (!fleet) await startFleet((fleet = new Sandbox()));
});
afterAll(() => fleet?.close());

/** e2e/cases/slow_sends.c says what the numbers mean. */
function runPairs({ ms = 100, first = 0, every = 0, bytes = 0 }, words: string) {
  writeFileSync(join(fleet!.folder, 'slow-sends'), `${ms} ${first} ${every} ${bytes}`);
  return bench(fleet!, `pairs --device lo --sizes 4K --window 1 --warmup 0 ${words}`.trim());
}

// They share the fleet and its delays.
describe('pairs', alone, () => {
  test.for([
    ['latency and bandwidth, against limits', { first: 25 }, LIMITS],
    ['latency and bandwidth, against the other hosts', { first: 25 }, ''],
    ['bandwidth alone', { first: 4, ...ONLY_LARGE }, LIMITS],
  ] as const)('a host that is slow only at first passes: %s', async ([, slowness, limits]) => {
    const { status, result } = await runPairs(slowness, `--hosts n[1-3] --iterations 2 ${limits}`);

    expect(result.hostProblems).toEqual([]);
    expect(status).toBe(0);
    const ofHost = result.pairs.filter(({ from }) => from === 0);
    expect(Math.max(...ofHost.map(({ measurements }) => measurements!))).toBeGreaterThan(1);
  });

  test('a few long delays show in the means, and not in the figures that are judged', async () => {
    // Of 9 iterations in a row, one or two are delayed.
    const slowness = { every: 8, ms: 700 };
    const { status, result } = await runPairs(slowness, `--hosts n[1-2] --iterations 9 ${LIMITS}`);

    expect(status).toBe(0);
    expect(result.pairs[0]!.measurements).toBe(1);
    expect(result.pairs[0]!.meanLatencyUs).toBeGreaterThan(result.spec.maxLatencyUs!);
    expect(result.pairs[0]!.meanBandwidthMBps).toBeLessThan(result.spec.minBandwidthMBps!);
  });

  test('a host that stays past a limit fails, once its pairs have been measured again', async () => {
    const slowness = { every: 1, ...ONLY_LARGE };
    const { status, result } = await runPairs(slowness, `--hosts n[1-3] --iterations 2 ${LIMITS}`);

    expect(status).toBe(1);
    expect(result.hostProblems).toMatchObject([{ host: 'n1', kind: 'slow' }]);
    expect(result.pairs[0]!.measurements).toBeGreaterThanOrEqual(3);
    expect(result.pairs[1]!.measurements).toBeGreaterThanOrEqual(3);
  });

  test('so does one whose latency stays far behind the others', async () => {
    const words = '--hosts n[1-4] --iterations 3 --min-bandwidth 0.001MB/s';
    const { status, result } = await runPairs({ every: 1, ms: 40 }, words);

    expect(status).toBe(1);
    expect(result.hostProblems).toMatchObject([{ host: 'n1', text: expect.stringContaining('us at best') }]);
    expect(result.pairs[0]!.measurements).toBeGreaterThanOrEqual(3);
  });
});
