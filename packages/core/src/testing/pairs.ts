/** Ended runs of `pairs`, from made-up figures. */
import { benchEndOf } from '../bench/end.ts';
import { emptyBatch, type Pair } from '../bench/results.ts';
import { completeSpec, placeRanks } from '../bench/spec.ts';
import { BENCH_ENDED, BENCH_PLAN, BENCH_RESULTS } from '../bench/state.ts';
import { applyEvent } from '../state/reducer.ts';
import { createRunState, type RunState } from '../state/run-state.ts';

export interface PairsScript {
  request?: object;
  /** In MB/s. */
  bandwidth?: (sender: string, receiver: string) => number | 'fails';
  /** Changes a pair's report, or withholds it. */
  pair?: (pair: Pair) => Pair | undefined;
  /** Hosts whose agents stopped reporting. */
  lost?: string[];
}

export const hostsUpTo = (count: number): string[] =>
  Array.from({ length: count }, (_, index) => `n${index + 1}`);

export function pairsRun(hosts: string[], script: PairsScript = {}): RunState {
  const { request, bandwidth = () => 10_000, pair = (same) => same, lost = [] } = script;
  const meta = { id: 'pairs1', name: 'pairs', command: [], directory: '', startedAt: 0, stallAfterMs: 1 };
  const run = createRunState(meta, 'operator');
  const attach = (kind: string, host: string | null, value: unknown): void =>
    applyEvent(run, { type: 'attachment', attachment: { id: String(run.seq), kind, host, value } });
  const spec = completeSpec({ benchmark: 'pairs', hosts, ...request });
  const names = placeRanks(spec.np, hosts).flatMap(({ host, rankCount }) =>
    Array.from({ length: rankCount }, () => host),
  );
  const pairs = names.flatMap((higher, to) =>
    names
      .slice(0, to)
      .flatMap(
        (lower, from) => pair(pairOf(from, to, bandwidth(lower, higher), bandwidth(higher, lower))) ?? [],
      ),
  );
  const hostFaults = lost.map((host) => ({ host, kind: 'absent', text: 'its agent stopped reporting' }));
  attach(BENCH_PLAN, null, { spec, hosts });
  attach(BENCH_RESULTS, null, { ...emptyBatch(), pairs, hostFaults });
  for (const host of hosts) attach(BENCH_ENDED, host, null);
  const end = benchEndOf(run, 1000);
  if (end) applyEvent(run, { type: 'ended', end });
  return run;
}

function pairOf(from: number, to: number, forward: number | 'fails', reverse: number | 'fails'): Pair {
  const failed = [
    ...(forward === 'fails' ? ['forward' as const] : []),
    ...(reverse === 'fails' ? ['reverse' as const] : []),
  ];
  return {
    from,
    to,
    reachable: true,
    latencyUs: 2,
    bandwidthMBps: forward === 'fails' ? null : forward,
    reverseBandwidthMBps: reverse === 'fails' ? null : reverse,
    error: failed.length > 0 ? 'it timed out' : null,
    failedDirection: failed.length === 1 ? (failed[0] ?? null) : null,
  };
}
