/** From a benchmark's spec and some agents to a run that every one of them has agreed to. */
import {
  applyEvent,
  BENCH_ON_MPI,
  BENCH_PLAN,
  BENCH_RESULTS,
  benchCommand,
  emptyBatch,
  formatHostlist,
  placeRanks,
  RankwatchError,
  type BenchOrder,
  type BenchPlan,
  type BenchSpec,
  type EngineRun,
  type HostFault,
  type Refusal,
  type RunMeta,
  type RunState,
} from '@rankwatch/core';
import type { AgentSession } from '../run/agent-session.ts';

/** Long enough to compile the benchmarks with a slow mpicc on a shared file system. */
const CHECK_TIMEOUT_MS = 120_000;

const NO_ANSWER: Refusal = { code: 'unavailable', reason: 'its agent does not answer' };

export function describeBenchmark(spec: BenchSpec): Omit<RunMeta, 'id' | 'startedAt'> {
  const name = spec.drill === null ? spec.benchmark : `drill ${spec.drill}`;
  return { name, command: benchCommand(spec), directory: '', stallAfterMs: spec.stallAfterMs };
}

/**
 * Asks every host, and makes `run` the benchmark. Where any host cannot do its part, it throws. Only `pairs` goes on without
 * such hosts, since it is there to find them. Nothing is started yet.
 */
export async function planBenchmark(
  run: RunState,
  spec: BenchSpec,
  agents: AgentSession[],
  whyAbsent: (host: string) => string,
): Promise<BenchPlan> {
  const present = new Set(agents.map(({ host }) => host));
  const hostFaults = spec.hosts
    .filter((host) => !present.has(host))
    .map((host): HostFault => ({ host, kind: 'absent', text: whyAbsent(host) }));
  const [fault] = hostFaults;
  if (fault && agents.length === 0)
    throw new RankwatchError(
      'unavailable',
      `no host can take part (${fault.host}: ${fault.text}); failing hosts: ${formatHostlist(spec.hosts)}`,
    );

  const plan = await check(run.meta, spec, agents, hostFaults);
  const attach = (kind: string, value: unknown): void =>
    applyEvent(run, { type: 'attachment', attachment: { id: kind, kind, host: null, value } });
  attach(BENCH_PLAN, plan);
  attach(BENCH_RESULTS, { ...emptyBatch(), hostFaults });
  // A host that never reports on it then goes silent, like any other.
  for (const host of plan.hosts)
    applyEvent(run, { type: 'host', host, clockMs: 0, silent: false, machine: null });
  return plan;
}

/** Makes a planned run of the core the second of a comparison. */
export function attachMpiRun(run: RunState, value: EngineRun): void {
  applyEvent(run, {
    type: 'attachment',
    attachment: { id: BENCH_ON_MPI, kind: BENCH_ON_MPI, host: null, value },
  });
}

/** Adds the hosts that `pairs` has to leave out to `faults`. */
async function check(
  meta: RunMeta,
  spec: BenchSpec,
  agents: AgentSession[],
  faults: HostFault[],
): Promise<BenchPlan> {
  const hosts = agents.map(({ host }) => host);
  const np = Math.min(spec.np, Math.max(2, Math.ceil(spec.np / spec.hosts.length) * hosts.length));
  const plan = { spec: faults.length === 0 ? spec : { ...spec, hosts, np }, hosts };
  const ask = ([agent, order]: [AgentSession, BenchOrder]): ReturnType<AgentSession['ask']> =>
    agent.ask({ type: 'check', order: 'check', meta, kind: 'benchmark', plan: order }, CHECK_TIMEOUT_MS);
  const orders = ordersFor(agents, plan);
  // The first host builds MPI's benchmarks for all that share its cache.
  const early = await Promise.all(orders.splice(0, Number(spec.engine === 'mpi')).map(ask));
  const answers = [...early, ...(await Promise.all(orders.map(ask)))];
  const refusals = answers.flatMap((answer, index) => {
    const refusal = answer ? answer.refusal : NO_ANSWER;
    return refusal ? { host: hosts[index] ?? '', ...refusal } : [];
  });
  const [first] = refusals;
  if (!first) return plan;

  const busy = refusals.find(({ code }) => code === 'busy');
  const { host, reason } = busy ?? first;
  if (busy || spec.benchmark !== 'pairs' || refusals.length === agents.length)
    throw new RankwatchError(busy ? 'busy' : 'usage', `${host} cannot run this: ${reason}`);
  for (const each of refusals) faults.push({ host: each.host, kind: 'absent', text: each.reason });
  return await check(
    meta,
    spec,
    agents.filter((_, index) => answers[index]?.refusal === null),
    faults,
  );
}

/** Hosts that share processors would otherwise all pin their first rank to the same one. */
function ordersFor(agents: AgentSession[], plan: BenchPlan): [AgentSession, BenchOrder][] {
  const placement = placeRanks(plan.spec.np, plan.hosts);
  const totals = new Map<string, number>();
  const placed = agents.map((agent, index) => {
    const processors = agent.offer?.processors ?? agent.host;
    const ranksBefore = totals.get(processors) ?? 0;
    totals.set(processors, ranksBefore + (placement[index]?.rankCount ?? 0));
    return { agent, processors, ranksBefore };
  });
  return placed.map(({ agent, processors, ranksBefore }) => [
    agent,
    { ...plan, ranksBefore, ranksInAll: totals.get(processors) ?? 0 },
  ]);
}
