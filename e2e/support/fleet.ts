/** A standing fleet on a cluster, and the ways in which tests look at it. */
import { randomUUID } from 'node:crypto';
import type { UnpackedFinding, Report, RunListing, RunView } from '@rankwatch/core';
import type { Cluster } from './cluster.ts';
import type { Command } from './command.ts';
import { builtCommand } from './sandbox.ts';
import { until } from './until.ts';

export const HUB = 'http://head:7420';

export async function startHub(
  cluster: Cluster,
  words: string[] = [],
  env: NodeJS.ProcessEnv = {},
): Promise<Command> {
  const hub = cluster.rankwatch('head', ['hub', '--listen', '0.0.0.0', ...words], env);
  await hub.prints(/the hub listens/);
  return hub;
}

export async function startAgent(
  cluster: Cluster,
  host: string,
  words: string[] = [],
  prefix: string[] = [],
): Promise<Command> {
  const file = `${host}.token`;
  await cluster.json(['token', 'create', host, '--role', 'agent', '--file', file]);
  const agent = cluster.start(host, [
    ...prefix,
    ...builtCommand,
    'agent',
    '--hub',
    HUB,
    '--token-file',
    file,
    ...words,
  ]);
  await agent.prints(/is connected to/);
  return agent;
}

export async function startFleet(cluster: Cluster, hosts: string[], words: string[] = []) {
  const hub = await startHub(cluster);
  return { hub, agents: await Promise.all(hosts.map((host) => startAgent(cluster, host, words))) };
}

/** Asks the hub on head with curl's help, since only the cluster's own hosts reach it. */
export async function query<Value>(cluster: Cluster, procedure: string, input?: object): Promise<Value> {
  const search = input ? `?input=${encodeURIComponent(JSON.stringify(input))}` : '';
  const header = `authorization: Bearer ${cluster.read('.local/state/rankwatch/token').trim()}`;
  const answer = await cluster.run('head', [
    'curl',
    '--silent',
    '--show-error',
    '-H',
    header,
    `${HUB}/trpc/${procedure}${search}`,
  ]);
  const { result } = JSON.parse(answer) as { result?: { data: Value } };
  if (!result) throw new Error(answer);
  return result.data;
}

/** Waits until the newest run is as `isWanted` says. */
export function awaitRun(cluster: Cluster, isWanted: (run: RunView) => unknown): Promise<RunView> {
  let run: RunView | undefined;
  return until(
    () => `${String(isWanted)} in ${JSON.stringify(run)}`,
    async () => {
      const [newest] = await query<RunListing[]>(cluster, 'runs.list');
      run = newest && (await query<RunView>(cluster, 'runs.get', { id: newest.id }));
      return run && isWanted(run) ? run : undefined;
    },
  );
}

export const headlines = (findings: UnpackedFinding[]): string[] =>
  findings.map(
    ({ status, certainty, kind, culprits }) => `${status} ${certainty} ${kind} ${culprits.join()}`,
  );

/** Runs `watch` on head to its end. `prefix` can put it into an allocation. */
export async function watchOn(
  cluster: Cluster,
  words: string[],
  env: NodeJS.ProcessEnv = {},
  prefix: string[] = [],
) {
  const reportFile = `report-${randomUUID()}.json`;
  const command = cluster.start(
    'head',
    [...prefix, ...builtCommand, 'watch', '--report', reportFile, ...words],
    env,
  );
  const status = await command.exited;
  if (status === 2) throw new Error(command.stderr);
  return {
    status,
    report: JSON.parse(cluster.read(reportFile)) as Report,
    stdout: command.stdout,
    stderr: command.stderr,
  };
}
