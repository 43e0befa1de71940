import {
  findDifferences,
  limits,
  RankwatchError,
  sortHosts,
  type FleetHost,
  type FromAgent,
  type Inventory,
  type KnownHost,
} from '@rankwatch/core';
import type { HostStore } from '../store/host-store.ts';
import type { AgentSession } from '@rankwatch/coordinator';

/** After a crash of the hub, a host's "last heard" is at most this far behind. */
const SAVE_EVERY_MS = 60_000;
/** An agent tells of its host every 5 s, and a link that was cut closes nothing. */
const UNHEARD_AFTER_MS = 12_000;

interface Presence {
  agent: AgentSession;
  connectedAt: number;
  savedAt: number;
  unheardMs: number;
}

/** The hosts that have a standing agent, or had one. */
export class Hosts {
  readonly #store: HostStore;
  /** Here `since` is always when the host was last heard. */
  readonly #known: Map<string, KnownHost>;
  /** Newest last. */
  readonly #present = new Map<AgentSession, Presence>();

  constructor(store: HostStore, known: KnownHost[]) {
    this.#store = store;
    this.#known = new Map(known.map((host) => [host.name, host]));
  }

  /** Those that can launch, by name. Where a host has several, the newest. */
  agents(): Map<string, AgentSession> {
    const able = [...this.#present.values()].filter(
      ({ agent, unheardMs }) => unheardMs < UNHEARD_AFTER_MS && !agent.offer?.isSite,
    );
    return new Map(able.map(({ agent }) => [agent.host, agent]));
  }

  /** Whether an agent of that user stands by on another host. */
  hasAgentOf(uid: number, besides: string): boolean {
    return [...this.#present.keys()].some(({ offer, host }) => offer?.uid === uid && host !== besides);
  }

  arrive(agent: AgentSession, { allowsCommands, hasSlurm, isSite }: FromAgent<'offer'>): void {
    const { host: name, version } = agent;
    if (!this.#known.has(name) && this.#known.size >= limits.fleetHosts)
      throw new RankwatchError('unavailable', `the hub is at its limit of ${limits.fleetHosts} hosts`);

    // A host may have an agent of each kind.
    const known = this.#known.get(name) ?? { name, allowsCommands, hasSlurm, inventory: null };
    const abilities = isSite ? { hasSiteAgent: true } : { allowsCommands, hasSlurm };
    this.#known.set(name, { ...known, ...abilities, version, since: Date.now() });
    this.#present.set(agent, { agent, connectedAt: Date.now(), savedAt: 0, unheardMs: 0 });
  }

  hear(agent: AgentSession, inventory?: Inventory): void {
    const [presence, host] = [this.#present.get(agent), this.#known.get(agent.host)];
    if (!presence || !host) return;
    if (presence.unheardMs >= UNHEARD_AFTER_MS) presence.connectedAt = Date.now();
    presence.unheardMs = 0;
    host.since = Date.now();
    if (!inventory) return;
    host.inventory = inventory;
    if (host.since - presence.savedAt < SAVE_EVERY_MS) return;
    presence.savedAt = host.since;
    this.#save(host);
  }

  leave(agent: AgentSession): void {
    const host = this.#known.get(agent.host);
    if (this.#present.get(agent)?.savedAt && host) this.#save(host);
    this.#present.delete(agent);
  }

  tick(elapsedMs: number): void {
    // Only an agent that tells of its host is heard from regularly. A site's tells only of changes, and its socket is watched.
    for (const presence of this.#present.values()) {
      if (presence.savedAt > 0 && !presence.agent.offer?.isSite) presence.unheardMs += elapsedMs;
      if (presence.unheardMs >= UNHEARD_AFTER_MS) presence.agent.giveUpQuestions();
    }
  }

  async forget(name: string): Promise<void> {
    if (!this.#known.has(name)) throw new RankwatchError('not-found', `the hub knows no host ${name}`);
    if ([...this.#present.keys()].some((agent) => agent.host === name))
      throw new RankwatchError('unavailable', `the agent on ${name} is still connected; stop it first`);
    await this.#store.forget(name);
    if (!this.#heard().has(name)) this.#known.delete(name);
  }

  view(): FleetHost[] {
    const heard = this.#heard();
    const hosts = sortHosts(this.#known.keys()).flatMap((name) => this.#known.get(name) ?? []);
    const differences = findDifferences(hosts);
    return hosts.map((host, index) => ({
      ...host,
      since: heard.get(host.name)?.connectedAt ?? host.since,
      connected: heard.has(host.name),
      differences: differences[index] ?? [],
    }));
  }

  #heard(): Map<string, Presence> {
    const heard = [...this.#present.values()].filter(({ unheardMs }) => unheardMs < UNHEARD_AFTER_MS);
    return new Map(heard.map((presence) => [presence.agent.host, presence]));
  }

  #save(host: KnownHost): void {
    // The next run that is stored says what is wrong, and until a restart the host is known from memory.
    this.#store.save(host).catch(() => {});
  }
}
