import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { folderTagOf, waitUntil, type WatchedRun } from '@rankwatch/agent';
import { formatHostlist, hostOf, limits, messageOf, truncate } from '@rankwatch/core';
import { version } from '../installation.ts';
import { findAllocation, isOwnHost } from '../nodes/allocation.ts';
import { startRemoteAgents, type RemoteAgents, type RemoteChoice } from '../nodes/remote-agents.ts';
import type { OwnHub } from '../own-run/own-hub.ts';

/** The job never waits for its agents, so one that ends at once may end before they have come. */
const STARTED_AGENTS_TIMEOUT_MS = 10_000;
const INVITED_AGENTS_TIMEOUT_MS = 1500;
const LEAVING_TIMEOUT_MS = 6000;
const GATHER_TIMEOUT_MS = 1000;

/** The agents that watch a job's ranks on other hosts: those that `watch` starts, and standing ones that it invites. */
export class OtherHosts {
  readonly #secret = randomBytes(32).toString('hex');
  readonly tag = folderTagOf(this.#secret);
  readonly #choice: RemoteChoice;
  #started: RemoteAgents | undefined;
  #isReleased = false;

  constructor({ hosts, rsh }: Partial<RemoteChoice>) {
    const allocation = findAllocation();
    const wanted = hosts ?? (allocation?.isOneOfMany ? [] : allocation?.nodes) ?? [];
    this.#choice = { hosts: wanted.filter((host) => !isOwnHost(host)), rsh };
  }

  get startsAgents(): boolean {
    return this.#choice.hosts.length > 0;
  }

  async start(own: OwnHub, run: WatchedRun): Promise<void> {
    if (!this.startsAgents || run.folder === undefined) return;
    const warn = (hosts: string[], problem: string): void => {
      const text = `Ranks on ${truncate(formatHostlist(hosts), 200)} may go unwatched: ${problem.replace(/\.$/, '')}.`;
      if (own.state?.endedBy === null)
        run.report({ type: 'warning', warning: { rank: null, text: truncate(text, limits.textLength) } });
    };
    try {
      const ticket = await own.admitAgents(this.#secret);
      const errand = { version, ticket, meta: run.feed.meta, segmentFolder: path.dirname(run.folder) };
      this.#started = startRemoteAgents(this.#choice, errand, warn);
    } catch (error) {
      warn(this.#choice.hosts, messageOf(error));
    }
  }

  /** The relay takes the ticket to the hub, and the hub to its standing agents. */
  async invite(own: OwnHub): Promise<void> {
    if (own.relay && !this.#isReleased) own.relay.feed.ticket = await own.admitAgents(this.#secret);
  }

  /** Once the run is being ended, waits for every host's last look at the ranks. */
  async gather(own: OwnHub): Promise<void> {
    await waitUntil(
      () => !own.live || (own.live.state.endedBy !== null && own.live.diagnoser.isRoundAnswered),
      GATHER_TIMEOUT_MS,
    );
  }

  /** Takes every host's last word, and leaves nothing running there. */
  async release(own: OwnHub, endsRanks: boolean): Promise<void> {
    const { live, relay } = own;
    this.#isReleased = true;
    live?.release(endsRanks);
    const isInvited = relay?.feed.ticket !== undefined;
    if (!live || (!this.#started && !isInvited)) return;
    const { state, links } = live;
    const hasAllRanks = (): boolean =>
      state.ranks.size > 0 &&
      Array.from({ length: state.ranks.size }, (_, rank) => hostOf(state, rank)).every(Boolean);
    await waitUntil(() => hasAllRanks() || !this.#started?.isUnderWay(), STARTED_AGENTS_TIMEOUT_MS);
    if (isInvited) await waitUntil(hasAllRanks, INVITED_AGENTS_TIMEOUT_MS);
    const isStaying = (host: string): boolean => state.hostsByName.get(host)?.silent === false;
    await waitUntil(() => links.hosts.filter(isStaying).length <= 1, LEAVING_TIMEOUT_MS);
    await this.#started?.close();
  }
}
