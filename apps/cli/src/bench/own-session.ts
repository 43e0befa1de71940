import { randomBytes } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { createAgent, standBy, waitUntil } from '@rankwatch/agent';
import { benchResult, RankwatchError, runView, type BenchSpec, type EndedBy } from '@rankwatch/core';
import { localPrincipal } from '../hubs/local-user.ts';
import { nativeFolder, version } from '../installation.ts';
import { isOwnHost, ownHost } from '../nodes/allocation.ts';
import { startRemoteAgents, type RemoteAgents } from '../nodes/remote-agents.ts';
import { say } from '../output/say.ts';
import { OwnHub } from '../own-run/own-hub.ts';
import { writeResults, type ResultFiles } from '../own-run/results.ts';
import type { WatchPlan } from '../watch/watch.ts';
import type { BenchSession } from './follow.ts';

const AGENTS_TIMEOUT_MS = 30_000;

export interface OwnSessionOptions extends Pick<WatchPlan, 'rsh' | 'findAudience'>, ResultFiles {
  id?: string;
}

export interface OwnSession extends BenchSession {
  readonly own: OwnHub;
  stop(by?: EndedBy): Promise<void>;
  /** Writes the report and the recording as the run stands. */
  save(): void;
}

/** With a hub of its own, and agents that it starts itself, so that it needs nothing to be running. */
export async function launchHere(asked: BenchSpec, options: OwnSessionOptions): Promise<OwnSession> {
  const spec = { ...asked, hosts: asked.hosts.map((host) => (isOwnHost(host) ? ownHost() : host)) };
  const { person } = localPrincipal('operator');
  const agent = createAgent({ version, nativeFolder, host: ownHost() });
  const service = standBy(agent, { onRefused: say });
  const own: OwnHub = await new OwnHub().start({
    uplink: service.uplink,
    onOrder: (order) => order.type === 'stop' && own.live?.requestStop(order.person),
  });
  let remote: RemoteAgents | undefined;
  async function release(): Promise<void> {
    await remote?.close();
    service.close();
    agent.close();
    await own.close();
  }

  try {
    await nextTurn();
    const hosts = spec.hosts.filter((host) => host !== agent.host);
    if (hosts.length > 0) remote = await bringAgents(own, { hosts, rsh: options.rsh });
    const whyAbsent = (host: string): string => remote?.problemOf(host) ?? 'its agent did not come in time';
    const absent = hosts.find((host) => !own.hub.fleet.hosts.agents().has(host));
    if (absent !== undefined && spec.benchmark !== 'pairs')
      throw new RankwatchError('unavailable', `cannot start an agent on ${absent}: ${whyAbsent(absent)}`);
    await own.hub.launchBenchmark(spec, person, { id: options.id, whyAbsent });
    await nextTurn();
  } catch (error) {
    await release();
    throw error;
  }
  const audience = own.relay && options.findAudience(agent, own, own.relay);

  return {
    own,
    save: () => writeResults(own, options, audience?.isConnected ?? false),
    look() {
      const { state } = own;
      if (!state?.bench) throw new RankwatchError('not-found', 'the run has disappeared');
      return Promise.resolve({ result: benchResult(state, state.bench), run: runView(state) });
    },
    async stop(by = 'signal') {
      await service.endBenchmarks(by);
      own.live?.requestStop(person);
    },
    async close() {
      await service.endBenchmarks('signal');
      writeResults(own, options, (await audience?.close()) ?? false);
      await release();
    },
  };
}

/** Resolves once each has come, or failed. */
async function bringAgents(
  own: OwnHub,
  choice: { hosts: string[]; rsh: string[] | undefined },
): Promise<RemoteAgents> {
  const ticket = await own.admitAgents(randomBytes(32).toString('hex'));
  const segmentFolder = process.env['RANKWATCH_DIR'] || null;
  const remote = startRemoteAgents(choice, { version, ticket, meta: null, segmentFolder }, () => {});
  await waitUntil(() => {
    const come = own.hub.fleet.hosts.agents();
    return choice.hosts.every((host) => come.has(host) || !remote.isUnderWay(host));
  }, AGENTS_TIMEOUT_MS);
  return remote;
}
