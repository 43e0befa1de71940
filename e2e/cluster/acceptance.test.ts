/** Accepting new nodes with `bench pairs`. */
import type { BenchResult } from '@rankwatch/core';
import { expect } from 'vitest';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

const pairs = (hosts: string, ...more: string[]) => [
  'bench',
  'pairs',
  '--hosts',
  hosts,
  '--iterations',
  '2',
  '--warmup',
  '0',
  ...more,
];

test('healthy hosts pass, and the matrix is drawn', async ({ cluster }) => {
  const command = cluster.rankwatch('head', pairs('n[1-3]', '--sizes', '1K', '--max-latency', '1s'));
  expect(await command.exited, command.stderr).toBe(0);
  expect(command.stdout).toMatch(/^ +n1 +n2 +n3\nn1 +\\ +[\d.,]+ +[\d.,]+\n/m);
  expect(command.stdout).toMatch(/rows send, columns receive\n.*\n.*\nn2 +[\d.,]+ +\\ +[\d.,]+ *\n/);
  expect(command.stdout).toContain('failing hosts: none');
});

test('hosts that cannot be reached are listed, and the rest is measured', async ({ cluster }) => {
  // n3 answers head, and so ssh, but not its peers.
  cluster.asRoot('n3', 'ip', 'route', 'add', 'unreachable', '10.88.0.0/30');
  const command = cluster.rankwatch('head', pairs('n[1-4]', '--sizes', '1K', '--timeout', '3s', '--json'));
  expect(await command.exited).toBe(1);
  const result = JSON.parse(command.stdout) as BenchResult;
  expect(result.hostProblems).toMatchObject([
    { host: 'n3', kind: 'unreachable' },
    { host: 'n4', kind: 'unreachable', text: expect.stringContaining('Could not resolve') },
  ]);
  expect(result.pairs[0]).toMatchObject({ from: 0, to: 1, error: null });
  expect(command.stderr).toContain('failing hosts: n[3-4]');
});

test('a slow host and a flapping link fail', async ({ cluster }) => {
  const throttle = ['root', 'tbf', 'rate', '4mbit', 'burst', '4kb', 'latency', '2s'];
  cluster.asRoot('n2', 'tc', 'qdisc', 'add', 'dev', 'eth0', ...throttle);
  cluster.asRoot('head', 'tc', 'qdisc', 'add', 'dev', 'to-n2', ...throttle);
  cluster.asRoot(
    'n3',
    'sh',
    '-c',
    'ip link add ib0 type veth peer name switch0; ip link set ib0 up; ip link set switch0 up',
  );
  const command = cluster.rankwatch(
    'head',
    pairs('n[1-3]', '--sizes', '128K', '--window', '4', '--min-bandwidth', '1MB/s'),
  );
  await until('the ranks', () => cluster.processes(/rankwatch-bench.* --rank 2/).length > 0);
  cluster.asRoot('n3', 'ip', 'link', 'set', 'switch0', 'down');

  expect(await command.exited).toBe(1);
  expect(command.stdout).toMatch(
    /^n2 +SLOW +sends slowly to n\[1,3\]: [\d.]+ MB\/s at best, below the limit of 1; receives slowly from n\[1,3\]: [\d.]+ MB\/s at best, below the limit of 1$/m,
  );
  expect(command.stdout).toMatch(/^n3 +ERRORS +carrier_down_count of ib0 rose by 1/m);
  expect(command.stdout).toContain('failing hosts: n[2-3]');
});
