import type { Logger } from 'pino';
import type { AgentSession, Answer, LiveRun } from '@rankwatch/coordinator';
import {
  BENCH_PLAN,
  isLost,
  LAUNCH_PLAN,
  RankwatchError,
  type FromHub,
  type Order,
  type RunState,
} from '@rankwatch/core';
import type { Registry } from './registry.ts';

/** sbatch may take a minute to give up on its controller. */
const LAUNCH_TIMEOUT_MS = 75_000;

const isUnsettled = ({ state }: Order): boolean => state === 'asked' || state === 'unknown';

const launchId = (host: string): string => `launch ${host}`;

export function isLaunched({ orders }: RunState, host?: string): boolean {
  return host === undefined
    ? [...orders.values()].some(({ kind }) => kind === 'launch')
    : orders.has(launchId(host));
}

/** Launches and stops. Each is stored with its run before it is sent, and sent again to every new agent until it is settled. */
export class Orders {
  readonly #runs: Registry;
  readonly #log: Logger;

  constructor(runs: Registry, log: Logger) {
    this.#runs = runs;
    this.#log = log;
  }

  /** Makes the run, whose plan is among its attachments. Resolves to the agents' answers, none for one that gave none in time. */
  async launch(run: RunState, agents: AgentSession[], person: string): Promise<(Answer | undefined)[]> {
    const live = this.#runs.open(run);
    for (const { host } of agents) ask(live, { id: launchId(host), kind: 'launch', host, person });
    if (!(await this.#runs.save(live))) {
      const problem = this.#runs.storeProblem;
      await this.#runs.remove(run.meta.id).catch(() => {});
      throw new RankwatchError('unavailable', `the hub cannot store runs: ${problem}`);
    }
    return await Promise.all(
      agents.map(async (agent) => {
        const answer = await agent.ask(launchMessage(run, agent.host), LAUNCH_TIMEOUT_MS);
        if (!answer) settle(live, launchId(agent.host), 'unknown', 'its agent has not answered');
        return answer;
      }),
    );
  }

  /** A job that burns an allocation must be within reach on a full disk too, so this is sent even if it could not be stored. */
  async stop(run: RunState, person: string): Promise<void> {
    const live = this.#runs.open(run);
    const earlier = [...run.orders.values()].filter(({ kind }) => kind === 'stop');
    if (!earlier.some(isUnsettled))
      ask(live, { id: `stop ${earlier.length}`, kind: 'stop', host: null, person });
    await this.#runs.save(live);
    this.resendStops(live);
  }

  resendStops(live: LiveRun): void {
    for (const order of live.run.orders.values())
      if (order.kind === 'stop' && isUnsettled(order)) live.stop(order);
  }

  /** The agent may be a new one, which knows nothing of what the last was doing. */
  async resendLaunches(agent: AgentSession): Promise<void> {
    for (const run of await this.#runs.launchedOn(agent.host)) agent.send(launchMessage(run, agent.host));
  }

  async hear(agent: AgentSession, { run: id, order: orderId, refusal, isUnknown }: Answer): Promise<void> {
    const run = this.#runs.live(id)?.run ?? (await this.#runs.find(id));
    const order = run?.orders.get(orderId);
    const isItsOrder =
      order?.host === null ? agent.liveRun(id) !== undefined : order?.host === agent.host && agent.offer;
    if (!run || !order || !isItsOrder || !isUnsettled(order)) return;
    const live = this.#runs.open(run);
    if (refusal) settle(live, orderId, 'failed', refusal.reason);
    else
      settle(
        live,
        orderId,
        isUnknown ? 'unknown' : 'done',
        isUnknown ? 'a later agent found no trace of it' : null,
      );
    if (!refusal) return;
    this.#log.warn(
      { run: id, host: agent.host },
      `${agent.host} did not ${order.kind} run ${id}: ${refusal.reason}`,
    );
    if (order.kind === 'launch' && run.isMirror)
      live.apply({ type: 'ended', end: { outcome: 'failed', exitCode: 1, endedAt: Date.now() } });
  }

  /** Settles what the runs themselves have come to show. */
  tick(): void {
    for (const live of this.#runs.liveRuns) {
      const { orders, endedBy, end, hostsByName, isMirror } = live.run;
      for (const { id, kind, state } of [...orders.values()].filter(isUnsettled)) {
        if (kind === 'stop' && endedBy !== null) settle(live, id, 'done', null);
        else if (kind === 'stop' && end) settle(live, id, 'failed', 'the run had ended by itself');
        else if (kind === 'launch' && isMirror && hostsByName.size > 0) settle(live, id, 'done', null);
        else if (state === 'asked' && isLost(live.run))
          settle(live, id, 'unknown', 'its agent has not answered');
      }
    }
  }
}

function ask(live: LiveRun, order: Pick<Order, 'id' | 'kind' | 'host' | 'person'>): void {
  live.apply({ type: 'order', order: { ...order, askedAt: Date.now(), state: 'asked', problem: null } });
}

function settle(live: LiveRun, id: string, state: Order['state'], problem: string | null): void {
  const order = live.run.orders.get(id);
  if (order && isUnsettled(order)) live.apply({ type: 'order', order: { ...order, state, problem } });
}

function launchMessage({ meta, attachments, isMirror }: RunState, host: string): FromHub<'launch'> {
  const [kind, plan] = isMirror ? ['command', LAUNCH_PLAN] : ['benchmark', BENCH_PLAN];
  return { type: 'launch', order: launchId(host), meta, kind, plan: attachments.get(plan)?.value };
}
