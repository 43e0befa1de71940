/** What launching a benchmark and launching a job share. */
import { randomInt } from 'node:crypto';
import { hostname } from 'node:os';
import { createRunId, formatHostlist, limits, RankwatchError, truncate, type RunMeta } from '@rankwatch/core';
import type { Hosts } from '../agents/hosts.ts';
import type { StandingAgent } from '../agents/standing-agent.ts';
import type { Registry } from '../runs/registry.ts';
import type { Store } from '../store/store.ts';

export interface LaunchContext {
  hosts: Hosts;
  runs: Registry;
  store: Store;
}

/** The hub's own host if it will do, and otherwise the one that has been connected longest. */
export function usualAgent(candidates: StandingAgent[]): StandingAgent | undefined {
  return candidates.find(({ name }) => name === hostname()) ?? candidates[0];
}

export function requireAgents(hosts: Hosts, names: string[], what: string): StandingAgent[] {
  const agents = hosts.agents();
  const missing = names.filter((name) => !agents.has(name));
  if (missing.length === 0) return names.flatMap((name) => agents.get(name) ?? []);
  const [absent, known] = [missing, [...agents.keys()]].map((some) => truncate(formatHostlist(some), 200));
  throw new RankwatchError(
    'usage',
    `no agent runs ${what} on ${absent}; ${known ? `these hosts have one: ${known}` : 'none is connected'}`,
  );
}

export function describeRun({
  name,
  command,
  directory,
  stallAfterMs,
}: Omit<RunMeta, 'id' | 'startedAt'>): RunMeta {
  return {
    id: createRunId(randomInt),
    name: truncate(name, limits.nameLength),
    command: command.map((word) => truncate(word, limits.textLength)),
    directory,
    startedAt: Date.now(),
    stallAfterMs,
  };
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
