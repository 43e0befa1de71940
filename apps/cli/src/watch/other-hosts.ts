import path from 'node:path';
import { waitUntil, type WatchedRun } from '@rankwatch/agent';
import { formatHostlist, messageOf, truncate } from '@rankwatch/core';
import { findAllocation, isOwnHost } from '../nodes/allocation.ts';
import { startRemoteAgents, type RemoteAgents, type RemoteChoice } from '../nodes/remote-agents.ts';
import type { OwnRun } from '../own-run/own-run.ts';
import { version } from '../runtime/installation.ts';

/** The job never waits for its agents, so one that ends at once may end before they have come. */
const STARTED_AGENTS_TIMEOUT_MS = 10_000;
const JOINING_AGENTS_TIMEOUT_MS = 1500;
const LEAVING_TIMEOUT_MS = 6000;
const LAST_LOOK_TIMEOUT_MS = 1000;

/** The agents that watch ranks on other hosts: those that `watch` starts, and standing ones that join. */
export class OtherHosts {
  readonly #own: OwnRun;
  readonly #choice: RemoteChoice;
  #started: RemoteAgents | undefined;

  constructor(own: OwnRun, { hosts, rsh }: Partial<RemoteChoice>) {
    const allocation = findAllocation();
    const wanted = hosts ?? (allocation?.isOneOfMany ? [] : allocation?.nodes) ?? [];
    this.#own = own;
    this.#choice = { hosts: wanted.filter((host) => !isOwnHost(host)), rsh };
  }

  get startsAgents(): boolean {
    return this.#choice.hosts.length > 0;
  }

  async start({ folder, report }: WatchedRun): Promise<void> {
    const { run } = this.#own;
    if (!this.startsAgents || folder === undefined) return;
    const warn = (hosts: string[], problem: string): void => {
      if (run.endedBy === null)
        report.warn(
          `Ranks on ${truncate(formatHostlist(hosts), 200)} may go unwatched: ${problem.replace(/\.$/, '')}.`,
        );
    };
    try {
      const setup = {
        version,
        key: await this.#own.listen(),
        meta: run.meta,
        segmentFolder: path.dirname(folder),
      };
      this.#started = startRemoteAgents(this.#choice, setup, warn);
    } catch (error) {
      warn(this.#choice.hosts, messageOf(error));
    }
  }

  /** Once the run is being ended, waits for every host's last look at the ranks. */
  async awaitLastLook(): Promise<void> {
    const { coordinator } = this.#own;
    await waitUntil(() => coordinator.isFrozen && coordinator.isRoundAnswered, LAST_LOOK_TIMEOUT_MS);
  }

  /** Once the agents have been released, waits for them to leave, and leaves nothing running there. */
  async awaitLastWord(): Promise<void> {
    const { run, coordinator, hasPeers } = this.#own;
    const hasAllRanks = (): boolean =>
      run.steps.size > 0 &&
      [...run.steps.values()].every(({ ranks }) => ranks.reported.length === ranks.size);
    const isStaying = ({ host }: { host: string }): boolean => run.hostsByName.get(host)?.silent !== true;
    const haveAllCome = (): boolean =>
      this.#choice.hosts.every((host) => run.hostsByName.has(host) || !this.#started?.isUnderWay(host));
    await waitUntil(() => hasAllRanks() || haveAllCome(), STARTED_AGENTS_TIMEOUT_MS);
    if (hasPeers) await waitUntil(hasAllRanks, JOINING_AGENTS_TIMEOUT_MS);
    await waitUntil(() => coordinator.reporters.all.filter(isStaying).length <= 1, LEAVING_TIMEOUT_MS);
    await this.#started?.close();
  }
}
