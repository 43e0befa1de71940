import {
  applyEvent,
  BENCH_ENDED,
  BENCH_PLAN,
  BENCH_RESULTS,
  benchOf,
  benchResult,
  completeSpec,
  createRunState,
  emptyBatch,
  type RunEvent,
} from '@rankwatch/core';
import { META } from '@rankwatch/core/testing';
import { expect, test } from 'vitest';
import { BenchCoordinator } from './bench-coordinator.ts';

const HOSTS = ['n1', 'n2', 'n3'];
const PAIR = {
  from: 1,
  to: 2,
  reachable: true,
  latencyUs: 2,
  bandwidthMBps: 9,
  reverseBandwidthMBps: 9,
  error: null,
};

function startPairs() {
  const run = createRunState(META, 'ada');
  const value = { spec: completeSpec({ benchmark: 'pairs', hosts: HOSTS }), hosts: HOSTS };
  applyEvent(run, { type: 'attachment', attachment: { id: 'plan', kind: BENCH_PLAN, host: null, value } });
  const coordinator = new BenchCoordinator({ run, takesStacks: false });
  function send(host: string, ...events: RunEvent[]): void {
    coordinator.take(
      { host, send: () => {}, stepIds: new Map(), awaitedSeq: undefined },
      {
        type: 'events',
        run: META.id,
        events: [{ type: 'host', host, clockMs: 0, silent: false, machine: null }, ...events],
        end: { seq: 0, answered: 0, wantsStored: false },
      },
    );
  }
  const attach = (host: string, kind: string, attached: unknown): void =>
    send(host, { type: 'attachment', attachment: { id: kind, kind, host, value: attached } });
  for (const host of HOSTS) send(host);
  return {
    coordinator,
    attach,
    finishOthers: () => {
      attach('n2', BENCH_RESULTS, { ...emptyBatch(), pairs: [PAIR] });
      for (const host of ['n2', 'n3']) attach(host, BENCH_ENDED, null);
    },
    /** Returns the result after so many seconds, in which only these hosts report. */
    after: (seconds: number, ...reporting: string[]) => {
      for (let second = 0; second < seconds; second++) {
        for (const host of reporting) send(host);
        coordinator.tick(1000);
      }
      return benchResult(run, benchOf(run)!);
    },
  };
}

test('pairs goes on after a death, and fails that host alone', () => {
  const { coordinator, attach, finishOthers, after } = startPairs();
  const failures = [{ rank: 0, peer: null, died: true, message: 'was killed by SIGKILL' }];
  attach('n1', BENCH_RESULTS, { ...emptyBatch(), failures });
  attach('n1', BENCH_ENDED, null);
  expect(after(60, 'n2', 'n3').outcome).toBeNull();
  expect(coordinator.isFrozen).toBe(false);

  finishOthers();
  expect(after(0)).toMatchObject({ outcome: 'failed', failingHosts: 'n1' });
});

test('pairs ends without a host that is silent', () => {
  const { finishOthers, after } = startPairs();
  finishOthers();
  expect(after(14).outcome).toBeNull();
  expect(after(1)).toMatchObject({ outcome: 'failed', failingHosts: 'n1' });
});

test('pairs ends when all hosts are silent', () => {
  expect(startPairs().after(15)).toMatchObject({ outcome: 'failed', failingHosts: 'n[1-3]' });
});

test('pairs ends without a rank that hangs, though its agent reports', () => {
  const { coordinator, finishOthers, after } = startPairs();
  finishOthers();
  expect(after(44, 'n1').outcome).toBeNull();
  expect(after(1, 'n1')).toMatchObject({ outcome: 'failed', failingHosts: 'n1' });
  expect(coordinator.isFrozen).toBe(true);
});
