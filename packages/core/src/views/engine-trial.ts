/** What a run, on either engine, brings to a cross-check. */
import { benchmarks } from '../bench/benchmarks.ts';
import { benchOf } from '../bench/state.ts';
import { isOpen, type Finding } from '../model/finding.ts';
import { unpackRanks } from '../model/rank-runs.ts';
import { isSend } from '../model/operation.ts';
import { hostOf, type StepState } from '../state/step-state.ts';
import { benchResult, type BenchResult } from './bench-result.ts';
import type { EngineTrial } from './cross-check.ts';
import { trafficOf, type Carrier } from './traffic.ts';

/** These are about a process or its host, and say nothing of what became of messages. */
const ABOUT_A_PROCESS = new Set(['rank-died', 'rank-stopped', 'rank-busy', 'host-silent']);
/** Of a program's stalled messages, the largest. */
const MAX_SIZES = 16;

/** A benchmark stops at the first size that fails, so that is the only one known to. */
export function engineTrialOf(result: BenchResult): EngineTrial {
  const { spec, rows, traffic, benchmark } = result;
  const outcome = outcomeOfBench(result);
  const sizes = benchmarks[benchmark].defaultSizes === null ? [] : spec.sizes;
  const isMeasured = (size: number): boolean =>
    benchmark === 'pairs' ? outcome === 'passed' : rows.some(({ sizeBytes }) => sizeBytes === size);
  const hasFailed = outcome === 'failed' || outcome === 'crashed';
  return {
    ...traffic,
    carrier: carrierOfBench(result),
    outcome,
    hosts: result.hosts.map(({ host }) => host),
    passedSizes: sizes.filter(isMeasured),
    failedSizes: hasFailed ? sizes.filter((size) => !isMeasured(size)).slice(0, 1) : [],
  };
}

/** Of a benchmark or of any program. */
export function engineTrialOfStep(step: StepState): EngineTrial {
  const bench = benchOf(step.run);
  if (bench) return engineTrialOf(benchResult(step.run, bench));
  const byEnd = step.outcome === 'finished' ? 'passed' : step.outcome === 'failed' ? 'crashed' : 'unfinished';
  return {
    ...trafficOf(step),
    outcome: outcomeOfFindings(step.findings) ?? byEnd,
    hosts: [...new Set(step.ranks.reported.flatMap((rank) => hostOf(step, rank)?.name ?? []))],
    passedSizes: [],
    failedSizes: stalledSizes(step),
  };
}

/** Only its sender knows a message's size, and may have returned from sending it. */
function stalledSizes({ findings, details }: StepState): number[] {
  const stall = findings.find((finding) => isOpen(finding) && finding.kind === 'transport-stall');
  const sizes = unpackRanks(stall?.culprits ?? []).flatMap((rank) => {
    const { threads = [], requests = [] } = details.get(rank)?.detail ?? {};
    return [
      ...threads.flatMap(({ state, operations }) => (state === 'outside' ? [] : operations)),
      ...requests.flatMap(({ active, operation }) => (active ? operation : [])),
    ].flatMap((operation) => {
      if (isSend(operation) || operation.kind === 'collective') return operation.bytes ?? [];
      const channels = operation.peer === null ? [] : (details.get(operation.peer)?.detail.channels ?? []);
      return channels.flatMap(({ peer, sent, lastSentBytes }) =>
        peer === rank && sent > 0 ? lastSentBytes : [],
      );
    });
  });
  return [...new Set(sizes)].toSorted((a, b) => a - b).slice(-MAX_SIZES);
}

/** Nothing where there is no open finding. */
function outcomeOfFindings(findings: Pick<Finding, 'kind' | 'status'>[]): 'failed' | 'crashed' | undefined {
  const open = findings.filter(isOpen);
  if (open.length === 0) return undefined;
  return open.some(({ kind }) => ABOUT_A_PROCESS.has(kind)) ? 'crashed' : 'failed';
}

function outcomeOfBench({ outcome, findings, failures, pairs }: BenchResult): EngineTrial['outcome'] {
  if (outcome === 'finished') return 'passed';
  const found = outcomeOfFindings(findings);
  // Once it is being stopped, ranks fail only because their peers go.
  if (found || outcome !== 'failed') return found ?? 'unfinished';
  if (failures.some(({ died }) => died)) return 'crashed';
  const isBetweenRanks =
    failures.some(({ peer }) => peer !== null) || pairs.some(({ error }) => error !== null);
  return isBetweenRanks ? 'failed' : failures.some(({ rank }) => rank !== null) ? 'crashed' : 'unfinished';
}

/** What its ranks say that they used, and where they do not, what their sockets show. */
function carrierOfBench({ transport, provider, device, traffic }: BenchResult): Carrier | null {
  const outer = (names: string | null): string | null =>
    names
      ?.split('+')
      .filter((name) => name !== 'shm' && name !== 'memory')
      .toSorted()
      .join('+') || null;
  if (transport === null) return traffic.carrier;
  const name = outer(transport) === 'ofi' ? (provider?.split(';')[0] ?? 'ofi') : (outer(transport) ?? 'shm');
  const seen = traffic.carrier?.transport === name ? traffic.carrier.device : null;
  return { transport: name, device: outer(device) ?? seen };
}
