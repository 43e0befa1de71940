import { expect, test } from 'vitest';
import { findHostProblems } from './acceptance.ts';
import { emptyBatch, type Pair } from './results.ts';
import { completeSpec } from './spec.ts';
import { applyBatch, createBenchState } from './state.ts';

const hosts = ['n0', 'n1', 'n2', 'n3', 'n4'];

function judge(odd: (from: number, to: number) => Partial<Pair> | false, limits = {}) {
  const bench = createBenchState(completeSpec({ benchmark: 'pairs', hosts, ...limits }), hosts);
  const good = { reachable: true, latencyUs: 2, bandwidthMBps: 10_000, error: null };
  const pairs = hosts.flatMap((_, to) =>
    Array.from({ length: to }, (__, from) => ({ from, to, ...good, ...odd(from, to) })),
  );
  applyBatch(bench, { ...emptyBatch(), pairs });
  for (const host of hosts) bench.endedHosts.add(host);
  return findHostProblems(bench).map(({ host, kind }) => `${host} ${kind}`);
}

const lost = { reachable: false, latencyUs: null, bandwidthMBps: null, error: 'no route' };

test('like hosts pass', () => {
  expect(judge((from) => ({ latencyUs: 2 + from }))).toEqual([]);
});

test('the hosts that bad pairs have in common are blamed, and not their partners', () => {
  expect(judge((...ends) => ends.includes(2) && lost)).toEqual(['n2 unreachable']);
  expect(judge((...ends) => (ends.includes(0) || ends.includes(4)) && lost)).toEqual([
    'n0 unreachable',
    'n4 unreachable',
  ]);
});

test('one bad pair blames both of its ends', () => {
  const slow = (from: number, to: number) => from === 1 && to === 3 && { latencyUs: 6 };
  expect(judge(slow, { maxLatencyUs: 5 })).toEqual(['n1 slow', 'n3 slow']);
});

test('a limit that no pair meets fails every host', () => {
  expect(judge(() => false, { minBandwidthMBps: 20_000 })).toHaveLength(5);
});

test('a host far behind the others is slow, unless a limit admits it', () => {
  const behind = (...ends: number[]) => ends.includes(3) && { bandwidthMBps: 2000 };
  expect(judge(behind)).toEqual(['n3 slow']);
  expect(judge(behind, { minBandwidthMBps: 1000 })).toEqual([]);
});

test('a pair past a limit blames nobody while it may still be measured again', () => {
  const two = hosts.slice(0, 2);
  const bench = createBenchState(completeSpec({ benchmark: 'pairs', hosts: two, maxLatencyUs: 5 }), two);
  const pair = { from: 0, to: 1, reachable: true, latencyUs: 352, bandwidthMBps: 900, error: null };
  applyBatch(bench, { ...emptyBatch(), pairs: [{ ...pair, measurements: 1 }] });
  expect(findHostProblems(bench)).toEqual([]);

  for (const host of two) bench.endedHosts.add(host);
  expect(findHostProblems(bench)).toHaveLength(2);
});
