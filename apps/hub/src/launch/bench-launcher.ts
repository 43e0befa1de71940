import {
  attachMpiRun,
  BenchCoordinator,
  describeBenchmark,
  describeNewRun,
  planBenchmark,
  type AgentSession,
} from '@rankwatch/coordinator';
import {
  completeSpec,
  createRunState,
  RankwatchError,
  type BenchSpec,
  type EngineRun,
} from '@rankwatch/core';
import { recordLaunch, requireAgents, usualAgent, type LaunchContext } from './launching.ts';

/** Resolves to the run's id. Where any host cannot do its part, nothing is started and no run is made. */
export type BenchLauncher = (
  request: unknown,
  person: string,
  options?: { name?: string; onMpi?: EngineRun },
) => Promise<string>;

export function createBenchLauncher(context: LaunchContext): BenchLauncher {
  const { hosts, runs, orders } = context;
  /** Hosts between their check and their launch, and for which run. */
  const reserved = new Map<string, string>();

  function chooseHosts(spec: BenchSpec): AgentSession[] {
    const agents = hosts.agents();
    if (spec.benchmark === 'pairs' && spec.hosts.length > 0)
      return spec.hosts.flatMap((name) => agents.get(name) ?? []);
    const usual = usualAgent([...agents.values()]);
    if (!usual) throw new RankwatchError('unavailable', 'no agent that runs benchmarks is connected');
    return spec.hosts.length > 0 ? requireAgents(hosts, spec.hosts, 'benchmarks') : [usual];
  }

  /** Two benchmarks on one host would be pinned to the same processors, and measure each other. Only the hub's own are believed. */
  function requireIdle({ host }: AgentSession): void {
    const other = runs.liveRuns.find((live) => live instanceof BenchCoordinator && live.occupies(host))?.run
      .meta.id;
    if (other === undefined && !reserved.has(host)) return;
    const what = other === undefined ? 'starting another benchmark' : `running the benchmark ${other}`;
    throw new RankwatchError('busy', `${host} is ${what}; wait for it, stop it, or give --share-hosts`);
  }

  return async (request, person, { onMpi, ...options } = {}) => {
    const spec = completeSpec(request);
    const agents = chooseHosts(spec);
    if (!spec.shareHosts) agents.forEach(requireIdle);
    const run = createRunState(describeNewRun({ ...describeBenchmark(spec), ...options }), person);
    const { id } = run.meta;
    for (const { host } of agents) reserved.set(host, id);
    try {
      const plan = await planBenchmark(run, spec, agents, () => 'no agent is connected');
      if (onMpi) attachMpiRun(run, onMpi);
      await recordLaunch(context, person, id);
      await orders.launch(
        run,
        agents.filter(({ host }) => plan.hosts.includes(host)),
        person,
      );
      return id;
    } finally {
      for (const { host } of agents) if (reserved.get(host) === id) reserved.delete(host);
    }
  };
}
