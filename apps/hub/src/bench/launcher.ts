import { randomInt } from 'node:crypto';
import { hostname } from 'node:os';
import {
  benchCommand,
  completeSpec,
  createRunId,
  limits,
  RankwatchError,
  truncate,
  type BenchPlan,
  type BenchSpec,
  type RunMeta,
} from '@rankwatch/core';
import type { BenchHost } from '../agents/bench-host.ts';
import type { Fleet } from '../agents/fleet.ts';
import type { Registry } from '../runs/registry.ts';
import type { Store } from '../store/store.ts';

export interface Launcher {
  /** Resolves to the run's id. Where any host cannot do its share, nothing is started and no run is made. */
  launch(request: unknown, person: string): Promise<string>;
}

export function createLauncher(fleet: Fleet, runs: Registry, store: Store): Launcher {
  /** Hosts between their check and their launch. */
  const reserved = new Set<string>();

  function chooseHosts({ hosts }: BenchSpec): BenchHost[] {
    const offers = fleet.benchHosts();
    const [first] = offers.keys();
    if (first === undefined)
      throw new RankwatchError('unavailable', 'no agent that runs benchmarks is connected');
    const names = hosts.length > 0 ? hosts : [offers.has(hostname()) ? hostname() : first];
    return names.map((name) => {
      const host = offers.get(name);
      if (host) return host;
      const known = truncate([...offers.keys()].join(', '), 200);
      throw new RankwatchError(
        'usage',
        `no agent runs benchmarks on ${name}; these hosts have one: ${known}`,
      );
    });
  }

  /** Two benchmarks on one host would be pinned to the same processors, and measure each other. */
  function requireIdle(host: string): void {
    const other = runs.benchmarkOn(host);
    if (other === undefined && !reserved.has(host)) return;
    const what = other === undefined ? 'starting another benchmark' : `running the benchmark ${other}`;
    throw new RankwatchError('unavailable', `${host} is ${what}; wait for it, or stop it`);
  }

  async function checkAll(hosts: BenchHost[], run: string, plan: BenchPlan): Promise<void> {
    for (const name of plan.hosts) reserved.add(name);
    const problems = await Promise.all(hosts.map((host) => host.check(run, plan)));
    for (const name of plan.hosts) reserved.delete(name);
    const index = problems.findIndex((problem) => problem !== null);
    if (index !== -1)
      throw new RankwatchError('usage', `${plan.hosts[index]} cannot run this: ${problems[index]}`);
  }

  return {
    async launch(request, person) {
      const spec = completeSpec(request);
      const hosts = chooseHosts(spec);
      const plan = { spec, hosts: hosts.map(({ name }) => name) };
      const id = createRunId(randomInt);
      plan.hosts.forEach(requireIdle);
      await checkAll(hosts, id, plan);

      const meta = describeRun(id, spec);
      store.audit(person, 'launch', id);
      runs.open(meta, person).plan(plan);
      for (const host of hosts) host.link({ type: 'launch', meta, plan });
      return id;
    },
  };
}

function describeRun(id: string, spec: BenchSpec): RunMeta {
  return {
    id,
    name: spec.benchmark,
    command: benchCommand(spec).map((word) => truncate(word, limits.textLength)),
    directory: '',
    startedAt: Date.now(),
    stallAfterMs: spec.stallAfterMs,
  };
}
