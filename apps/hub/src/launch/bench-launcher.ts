import {
  benchCommand,
  completeSpec,
  formatHostlist,
  placeRanks,
  RankwatchError,
  type BenchPlan,
  type BenchSpec,
  type HostFault,
  type Order,
} from '@rankwatch/core';
import type { StandingAgent } from '../agents/standing-agent.ts';
import { describeRun, recordLaunch, requireAgents, usualAgent, type LaunchContext } from './launching.ts';

export interface BenchLaunchOptions {
  /** For a run that has them already. */
  id?: string | undefined;
  name?: string | undefined;
  whyAbsent?: (host: string) => string | undefined;
}

/**
 * Resolves to the run's id. Where any host cannot do its share, nothing is started and no run is made. Only `pairs`
 * goes on without such hosts, since it is there to find them.
 */
export type BenchLauncher = (
  request: unknown,
  person: string,
  options?: BenchLaunchOptions,
) => Promise<string>;

export function createBenchLauncher(context: LaunchContext): BenchLauncher {
  const { hosts, runs } = context;
  /** Hosts between their check and their launch, and for which run. */
  const reserved = new Map<string, string>();

  function chooseHosts(spec: BenchSpec): StandingAgent[] {
    const agents = hosts.agents();
    if (spec.benchmark === 'pairs' && spec.hosts.length > 0)
      return spec.hosts.flatMap((name) => agents.get(name) ?? []);
    const usual = usualAgent([...agents.values()]);
    if (!usual) throw new RankwatchError('unavailable', 'no agent that runs benchmarks is connected');
    return spec.hosts.length > 0 ? requireAgents(hosts, spec.hosts, 'benchmarks') : [usual];
  }

  /** Two benchmarks on one host would be pinned to the same processors, and measure each other. */
  function requireIdle({ name }: StandingAgent): void {
    const other = runs.benchmarkOn(name);
    if (other === undefined && !reserved.has(name)) return;
    const what = other === undefined ? 'starting another benchmark' : `running the benchmark ${other}`;
    throw new RankwatchError(
      'unavailable',
      `${name} is ${what}; wait for it, stop it, or give --share-hosts`,
    );
  }

  /** Adds the hosts that `pairs` has to leave out to `faults`. */
  async function check(
    spec: BenchSpec,
    agents: StandingAgent[],
    run: string,
    faults: HostFault[],
  ): Promise<BenchPlan> {
    const names = agents.map(({ name }) => name);
    const np = Math.max(2, Math.ceil(spec.np / spec.hosts.length) * names.length);
    const plan = {
      spec: faults.length === 0 ? spec : { ...spec, hosts: names, np: Math.min(np, spec.np) },
      hosts: names,
    };
    const problems = await Promise.all(
      companiesOf(agents, plan).map(([agent, company]) => agent.ask({ type: 'check', run, plan, company })),
    );
    const index = problems.findIndex((problem) => problem !== null);
    if (index === -1) return plan;
    const able = agents.filter((_, each) => problems[each] === null);
    const isBusy = problems.some((problem) => problem?.includes('--share-hosts'));
    if (spec.benchmark !== 'pairs' || able.length === 0 || isBusy)
      throw new RankwatchError(
        isBusy ? 'unavailable' : 'usage',
        `${names[index]} cannot run this: ${problems[index]}`,
      );
    problems.forEach(
      (text, each) => text !== null && faults.push({ host: names[each] ?? '', kind: 'absent', text }),
    );
    return await check(spec, able, run, faults);
  }

  return async (request, person, { id, name: title, whyAbsent } = {}) => {
    const spec = completeSpec(request);
    const agents = chooseHosts(spec);
    const faults = spec.hosts
      .filter((host) => !agents.some(({ name }) => name === host))
      .map((host): HostFault => ({
        host,
        kind: 'absent',
        text: whyAbsent?.(host) ?? 'no agent is connected',
      }));
    if (agents.length === 0)
      throw new RankwatchError(
        'unavailable',
        `no host can take part (${faults[0]?.host}: ${faults[0]?.text}); failing hosts: ${formatHostlist(spec.hosts)}`,
      );
    if (!spec.shareHosts) agents.forEach(requireIdle);

    const described = describeRun({
      name: title ?? (spec.drill === null ? spec.benchmark : `drill ${spec.drill}`),
      command: benchCommand(spec),
      directory: '',
      stallAfterMs: spec.stallAfterMs,
    });
    const meta = { ...described, id: id ?? described.id };
    for (const { name } of agents) reserved.set(name, meta.id);
    try {
      const plan = await check(spec, agents, meta.id, faults);
      await recordLaunch(context, person, meta.id);
      (await runs.open(meta, person)).plan(plan, faults);
      for (const agent of agents)
        if (plan.hosts.includes(agent.name)) agent.link({ type: 'launch', meta, plan });
      return meta.id;
    } finally {
      for (const { name } of agents) if (reserved.get(name) === meta.id) reserved.delete(name);
    }
  };
}

/** Hosts that share processors would otherwise all pin their first rank to the same one. */
function companiesOf(
  agents: StandingAgent[],
  { spec, hosts }: BenchPlan,
): [StandingAgent, Order<'check'>['company']][] {
  const shares = placeRanks(spec.np, hosts);
  const totals = new Map<string, number>();
  const placed = agents.map((agent, index) => {
    const processors = agent.offer.processors ?? agent.name;
    const ranksBefore = totals.get(processors) ?? 0;
    totals.set(processors, ranksBefore + (shares[index]?.rankCount ?? 0));
    return { agent, processors, ranksBefore };
  });
  return placed.map(({ agent, processors, ranksBefore }) => [
    agent,
    { ranksBefore, ranksInAll: totals.get(processors) ?? 0 },
  ]);
}
