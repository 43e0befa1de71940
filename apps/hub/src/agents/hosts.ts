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

/** After a crash of the hub, a host's "last heard" is at most this far behind, or in a large fleet as far as it takes to save all. */
const SAVE_EVERY_MS = 60_000;
const SAVED_AT_ONCE = 128;
/** An agent tells of its host every 5 s, and a link that was cut closes nothing. */
const UNHEARD_AFTER_MS = 12_000;

interface Presence {
  agent: AgentSession;
  connectedAt: number;
  /** 0 until it has told of its host. */
  savedAt: number;
  unheardMs: number;
}

/** The hosts that have a standing agent, or had one. */
export class Hosts {
  readonly #store: HostStore;
  /** Here `since` is always when the host was last heard. */
  readonly #known: Map<string, KnownHost>;
  readonly #unsaved = new Set<string>();
  /** Newest last. */
  readonly #present = new Map<AgentSession, Presence>();
  /** The same without the site's agents, which tell only of changes, and whose sockets are watched instead. */
  readonly #timed = new Map<AgentSession, Presence>();
  /** The names as they were last sorted, which takes long. */
  #order: string[] = [];

  constructor(store: HostStore, known: KnownHost[]) {
    this.#store = store;
    this.#known = new Map(known.map((host) => [host.name, host]));
  }

  /** Those that can launch, by name. Where a host has several, the newest. */
  agents(): Map<string, AgentSession> {
    const able = [...this.#timed.values()].filter(({ unheardMs }) => unheardMs < UNHEARD_AFTER_MS);
    return new Map(able.map(({ agent }) => [agent.host, agent]));
  }

  /** Whether an agent of that user stands by on another host. */
  hasAgentOf(uid: number, besides: string): boolean {
    return [...this.#timed.keys()].some(({ offer, host }) => offer?.uid === uid && host !== besides);
  }

  arrive(agent: AgentSession, { allowsCommands, hasSlurm, isSite }: FromAgent<'offer'>): void {
    const { host: name, version } = agent;
    if (!this.#known.has(name) && this.#known.size >= limits.fleetHosts)
      throw new RankwatchError('unavailable', `the hub is at its limit of ${limits.fleetHosts} hosts`);

    // A host may have an agent of each kind.
    const known = this.#known.get(name) ?? { name, allowsCommands, hasSlurm, inventory: null };
    const abilities = isSite ? { hasSiteAgent: true } : { allowsCommands, hasSlurm };
    this.#known.set(name, { ...known, ...abilities, version, since: Date.now() });
    const presence = { agent, connectedAt: Date.now(), savedAt: 0, unheardMs: 0 };
    this.#present.set(agent, presence);
    if (!isSite) this.#timed.set(agent, presence);
  }

  hear(agent: AgentSession, inventory?: Inventory): void {
    // It was forgotten while its agent was silent.
    if (agent.offer && this.#present.has(agent) && !this.#known.has(agent.host))
      this.arrive(agent, agent.offer);
    const [presence, host] = [this.#present.get(agent), this.#known.get(agent.host)];
    if (!presence || !host) return;
    if (presence.unheardMs >= UNHEARD_AFTER_MS) presence.connectedAt = Date.now();
    presence.unheardMs = 0;
    host.since = Date.now();
    if (inventory) host.inventory = inventory;
    if ((!inventory && presence.savedAt === 0) || host.since - presence.savedAt < SAVE_EVERY_MS) return;
    presence.savedAt = host.since;
    this.#unsaved.add(host.name);
  }

  leave(agent: AgentSession): void {
    const [presence, host] = [this.#present.get(agent), this.#known.get(agent.host)];
    // A site's agent with no job says nothing, and is known to be there until its socket closes.
    if (host && agent.offer?.isSite) host.since = Date.now();
    if (presence?.savedAt) this.#unsaved.add(agent.host);
    this.#present.delete(agent);
    this.#timed.delete(agent);
  }

  /** Those that have waited longest. What cannot be stored is kept for the next call. */
  async save(atMost = SAVED_AT_ONCE): Promise<void> {
    for (let saved = 0; saved < atMost && this.#unsaved.size > 0; saved += SAVED_AT_ONCE) {
      const names = [...this.#unsaved].slice(0, SAVED_AT_ONCE);
      await this.#store.save(names.flatMap((name) => this.#known.get(name) ?? []));
      for (const name of names) this.#unsaved.delete(name);
    }
  }

  tick(elapsedMs: number): void {
    // Only an agent that tells of its host is heard from regularly.
    for (const presence of this.#timed.values()) {
      if (presence.savedAt > 0) presence.unheardMs += elapsedMs;
      if (presence.unheardMs >= UNHEARD_AFTER_MS) presence.agent.giveUpQuestions();
    }
  }

  async forget(name: string): Promise<void> {
    if (!this.#known.has(name)) throw new RankwatchError('not-found', `the hub knows no host ${name}`);
    if (this.#heard().has(name))
      throw new RankwatchError('unavailable', `the agent on ${name} is still connected; stop it first`);
    this.#unsaved.delete(name);
    await this.#store.forget(name);
    if (!this.#heard().has(name)) this.#known.delete(name);
  }

  view(): FleetHost[] {
    const heard = this.#heard();
    const isInOrder =
      this.#order.length === this.#known.size && this.#order.every((name) => this.#known.has(name));
    if (!isInOrder) this.#order = sortHosts(this.#known.keys());
    const hosts = this.#order.flatMap((name) => this.#known.get(name) ?? []);
    const differences = findDifferences(hosts);
    return hosts.map((host, index) => ({
      connected: heard.has(host.name),
      differences: differences[index] ?? [],
      ...host,
      since: heard.get(host.name)?.connectedAt ?? host.since,
    }));
  }

  #heard(): Map<string, Presence> {
    const heard = [...this.#present.values()].filter(({ unheardMs }) => unheardMs < UNHEARD_AFTER_MS);
    return new Map(heard.map((presence) => [presence.agent.host, presence]));
  }
}
