/** What launching a benchmark and launching a command share. */
import { hostname } from 'node:os';
import { formatHostlist, RankwatchError, truncate } from '@rankwatch/core';
import type { Hosts } from '../agents/hosts.ts';
import type { AgentSession } from '@rankwatch/coordinator';
import type { Orders } from '../runs/orders.ts';
import type { Registry } from '../runs/registry.ts';
import type { Store } from '../store/store.ts';

export interface LaunchContext {
  hosts: Hosts;
  runs: Registry;
  orders: Orders;
  store: Store;
}

/** The hub's own host if it will do, and otherwise the one that has been connected longest. */
export function usualAgent(candidates: AgentSession[]): AgentSession | undefined {
  return candidates.find(({ host }) => host === hostname()) ?? candidates[0];
}

export function requireAgents(hosts: Hosts, names: string[], what: string): AgentSession[] {
  const agents = hosts.agents();
  const missing = names.filter((name) => !agents.has(name));
  if (missing.length === 0) return names.flatMap((name) => agents.get(name) ?? []);
  const [absent, known] = [missing, [...agents.keys()]].map((some) => truncate(formatHostlist(some), 200));
  throw new RankwatchError(
    'usage',
    `no agent runs ${what} on ${absent}; ${known ? `these hosts have one: ${known}` : 'none is connected'}`,
  );
}

/** Nothing is started that could not be recorded. */
export async function recordLaunch(
  { runs, store }: LaunchContext,
  person: string,
  run: string,
): Promise<void> {
  if (runs.storeProblem !== undefined)
    throw new RankwatchError('unavailable', `the hub cannot store runs: ${runs.storeProblem}`);
  await store.audit(person, 'launch', run);
}
