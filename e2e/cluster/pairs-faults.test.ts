/** `bench pairs` against faults of one direction, and against hosts that are lost while it runs. */
import type { BenchResult } from '@rankwatch/core';
import { expect } from 'vitest';
import type { Cluster } from '../support/cluster.ts';
import type { Command } from '../support/command.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

/** 0.125 MB/s, which is far below what a busy machine leaves a healthy pair. */
const SLOW = { rate: '1mbit', burst: '2kb' };
const QUICK = '--sizes 32K --window 1 --iterations 3 --warmup 0 --max-latency 1s --json';
const RANK = /rankwatch-bench.* --rank \d/;

const start = (cluster: Cluster, words: string): Command =>
  cluster.rankwatch('head', `bench pairs ${QUICK} ${words}`.split(' '));

async function failureOf(command: Command): Promise<BenchResult> {
  expect(await command.exited, command.stderr).toBe(1);
  return JSON.parse(command.stdout) as BenchResult;
}

// Each of the two stands first, in the middle and last.
test.for(['n1,n2,n3 --min-bandwidth 0.3MB/s', 'n3,n1,n2 --min-bandwidth 0.3MB/s', 'n2,n3,n1'])(
  'n1 sends slowly and n2 receives slowly: --hosts %s',
  async (words, { cluster }) => {
    cluster.limitRate('n1', SLOW);
    cluster.limitRate('n2', { ...SLOW, incoming: true });
    const { hostProblems, failingHosts, pairs, spec } = await failureOf(start(cluster, `--hosts ${words}`));

    expect(hostProblems).toMatchObject([
      {
        host: 'n1',
        kind: 'slow',
        direction: 'sending',
        text: expect.stringMatching(/^sends slowly to n\[2-3\]/),
      },
      {
        host: 'n2',
        kind: 'slow',
        direction: 'receiving',
        text: expect.stringMatching(/^receives slowly from n\[1,3\]/),
      },
    ]);
    expect(failingHosts).toBe('n[1-2]');
    const slow = pairs.flatMap(({ from, to, bandwidthMBps, reverseBandwidthMBps }) => [
      ...(bandwidthMBps! < 0.3 ? [`${spec.hosts[from]} to ${spec.hosts[to]}`] : []),
      ...(reverseBandwidthMBps! < 0.3 ? [`${spec.hosts[to]} to ${spec.hosts[from]}`] : []),
    ]);
    expect(slow.toSorted()).toEqual(['n1 to n2', 'n1 to n3', 'n3 to n2']);
  },
);

test('a host that gets no large packets fails in that direction alone', async ({ cluster, skip }) => {
  requireTools(skip, 'nft');
  cluster.dropFromNodes('n2', 'meta length gt 1200');
  const result = await failureOf(start(cluster, '--hosts n[1-3] --timeout 4s --min-bandwidth 0.001MB/s'));

  const text = /^receiving from n\[1,3\] fails, while the other direction works: .* within 4000 ms/;
  expect(result.hostProblems).toEqual([
    { host: 'n2', kind: 'failing', direction: 'receiving', text: expect.stringMatching(text) },
  ]);
  const measured = expect.any(Number);
  expect(result.pairs).toMatchObject([
    { failedDirection: 'forward', bandwidthMBps: null, reverseBandwidthMBps: measured },
    { failedDirection: null, error: null, bandwidthMBps: measured, reverseBandwidthMBps: measured },
    { failedDirection: 'reverse', bandwidthMBps: measured, reverseBandwidthMBps: null },
  ]);
});

const losses: [string, string, (cluster: Cluster, rank: number) => void][] = [
  [
    'agent is suspended',
    'its agent stopped reporting',
    (cluster) => cluster.signal('n1', 'temporary-agent', 'SIGSTOP'),
  ],
  ['rank is suspended', 'rank 0 was suspended for over 4', (_, rank) => process.kill(rank, 'SIGSTOP')],
  [
    'agent is killed',
    'its agent was restarted',
    (cluster) => cluster.signal('n1', 'temporary-agent', 'SIGKILL'),
  ],
];

test.for(losses)(
  'a host whose %s is named, and the others are measured',
  async ([, text, lose], { cluster }) => {
    // Its pairs take so long that it cannot have finished by the time that it is lost.
    const lift = cluster.limitRate('n1', { rate: '100kbit', burst: '2kb' });
    const command = start(cluster, '--hosts n[1-3] --timeout 4s --min-bandwidth 0.3MB/s');
    lose(cluster, await until('its rank', () => cluster.processes(RANK, 'n1')[0]));
    lift();
    const result = await failureOf(command);

    expect(result).toMatchObject({
      outcome: 'failed',
      failingHosts: 'n1',
      hostProblems: [{ host: 'n1', text: expect.stringContaining(text) }],
    });
    expect(result.pairs.at(-1)).toMatchObject({
      from: 1,
      to: 2,
      error: null,
      reverseBandwidthMBps: expect.any(Number),
    });
  },
);
