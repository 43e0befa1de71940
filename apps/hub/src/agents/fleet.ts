import type { Logger } from 'pino';
import { AgentSession, type LiveRun, type SessionHost } from '@rankwatch/coordinator';
import {
  createFrameBudget,
  createRunState,
  isSiteRun,
  RankwatchError,
  type FromAgent,
  type HubEndpoint,
} from '@rankwatch/core';
import { mayReportFor, mayRunSite, ownerFor, type Principal } from '../auth/principal.ts';
import type { Quota } from '../quotas/quota.ts';
import { isLaunched, type Orders } from '../runs/orders.ts';
import type { Registry } from '../runs/registry.ts';
import type { Site } from '../site/site.ts';
import { isSiteRunId } from '../site/slurm.ts';
import type { Hosts } from './hosts.ts';

export interface ConnectedAgent {
  host: string;
  version: string;
  person: string;
  connectedAt: number;
}

export interface FleetOptions {
  runs: Registry;
  orders: Orders;
  hosts: Hosts;
  site: Site;
  quotaOf: (principal: Principal) => Quota;
  log: Logger;
}

/** The hub's agents, and what each of them may say. */
export class Fleet {
  readonly hosts: Hosts;
  /** How many runs and connections have been refused for what they said. */
  refusals = 0;
  readonly #options: FleetOptions;
  readonly #connected = new Map<AgentSession, ConnectedAgent>();

  constructor(options: FleetOptions) {
    this.#options = options;
    this.hosts = options.hosts;
  }

  /** Every connection, also those of `watch` commands. */
  agents(): ConnectedAgent[] {
    return [...this.#connected.values()];
  }

  /** The hub's end of a connection to an agent that speaks for `principal`. */
  endpointFor(principal: Principal): HubEndpoint {
    const { runs, hosts, site, quotaOf, log } = this.#options;
    const sessionHost: SessionHost = {
      greet: (session) => {
        const { host, version } = session;
        if (!mayReportFor(principal, host))
          throw new RankwatchError('forbidden', `this ${principal.role} token may not report for ${host}`);
        this.#connected.set(session, { host, version, person: principal.person, connectedAt: Date.now() });
      },
      open: (session, message) => this.#open(session, principal, message),
      onOpened: (live) => this.#options.orders.resendStops(live),
      onTaken(session, live, { awaitedSeq }) {
        hosts.hear(session);
        if (awaitedSeq !== undefined) runs.saveSoon(live);
      },
      hear: (session, message) => this.#hear(session, principal, message),
      onRefused: ({ host }, err, run) => {
        this.refusals++;
        log.warn(
          { host, run, err },
          `refused ${run === undefined ? '' : `run ${run} of `}the agent of ${host || principal.person}`,
        );
      },
      onClosed: (session) => {
        this.#connected.delete(session);
        hosts.leave(session);
        site.leave(session);
      },
    };
    return (connection) => {
      const session = new AgentSession(connection, sessionHost);
      return {
        receive(message) {
          const run = message.type === 'events' && session.liveRun(message.run)?.run;
          try {
            if (run) message.events.forEach(createFrameBudget());
            // A site's run counts against its owner, so that one user cannot take a host's share from the others.
            const payer = run && isSiteRun(run) ? { person: run.owner, role: 'user' as const } : principal;
            if (run) quotaOf(payer).admitEvents(run, message.events);
          } catch (error) {
            return session.reject(error, 'run' in message ? message.run : undefined);
          }
          session.receive(message);
        },
        reject: (error, run) => session.reject(error, run),
        closed: () => session.closed(),
      };
    };
  }

  /** A log speaks only for its sender's own run, and a launched run is open only to the agents that it was launched on. */
  async #open(
    session: AgentSession,
    principal: Principal,
    { meta, isLog, uid, site: claim, isInSiteJob }: FromAgent<'open'>,
  ): Promise<LiveRun> {
    const { runs, hosts, site } = this.#options;
    if (claim && !isLog && session.offer?.isSite) return runs.open(await site.open(session, meta, claim));
    if (claim || isSiteRunId(meta.id))
      throw new RankwatchError('forbidden', "only a site agent reports on a site's runs");
    if (isInSiteJob && site.hosts().has(session.host))
      throw new RankwatchError('busy', 'the site watches this job, and its run has these steps');
    const quota = this.#options.quotaOf(principal);
    quota.requireRoomFor(meta.id);
    const stored = await runs.find(meta.id);
    const run = runs.live(meta.id)?.run ?? stored ?? createRunState(meta, ownerFor(principal), isLog);
    const isAllowed = isLaunched(run)
      ? session.offer !== undefined && isLaunched(run, session.host)
      : run.owner === ownerFor(principal) && (isLog || principal.role === 'operator');
    if (!isAllowed || run.isMirror !== isLog || run.isRecording)
      throw new RankwatchError(
        'forbidden',
        `run ${meta.id} is not this ${principal.role} token's to report on`,
      );
    quota.admitRun(run);
    const live = runs.open(run);
    if (isLog && uid !== undefined && hosts.hasAgentOf(uid, session.host))
      session.send({ type: 'peers', run: meta.id });
    return live;
  }

  #hear(
    session: AgentSession,
    principal: Principal,
    message: Parameters<Required<SessionHost>['hear']>[1],
  ): void {
    const { runs, orders, hosts, site } = this.#options;
    const reject = (error: unknown): void =>
      session.reject(error, 'run' in message ? message.run : undefined);
    hosts.hear(session, message.type === 'inventory' ? message.inventory : undefined);
    if (message.type === 'offer' && !session.offer) {
      // Anybody may watch their own job, but a host's results are trusted by whoever launches on it.
      if (principal.role === 'user')
        throw new RankwatchError('forbidden', 'a user token cannot run benchmarks');
      if (message.isSite && !mayRunSite(principal))
        throw new RankwatchError(
          'forbidden',
          'this token has no site rights; `rankwatch token create HOST --role agent` makes one that has',
        );
      hosts.arrive(session, message);
      if (message.isSite) return site.arrive(session);
      orders.resendLaunches(session).then(() => session.send({ type: 'synced' }), reject);
    } else if (message.type === 'answer') {
      orders.hear(session, message).catch(reject);
    } else if (message.type === 'join' && session.offer && !session.offer.isSite) {
      // The run's own coordinator decides, by the tag. The key that it answers with is good for this host alone.
      const live = runs.live(message.run);
      if (live?.run.isMirror) live.reporters.broadcast({ ...message, host: session.host });
    } else if (message.type === 'key') {
      const run = session.liveRun(message.run)?.run;
      if (run?.isMirror)
        hosts.agents().get(message.host)?.send({ type: 'key', meta: run.meta, key: message.key });
    }
  }
}
