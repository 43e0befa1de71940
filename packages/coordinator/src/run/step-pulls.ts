import { groupBy, limits, type Sought, type StepState, type Wanted } from '@rankwatch/core';

/** What keeps changing, as the ports of a rank that dials again and again do, holds a finding up for only so many rounds. */
const MAX_ROUNDS = 3;

export type Pull = (host: string, ranks: number[], sought: Sought) => void;

/** Asks a step's hosts for what their outlines leave out, and knows whether they have answered. */
export class StepPulls {
  readonly #step: StepState;
  readonly #pull: Pull;
  /** The operation counter at which each rank's whole tables were asked for. */
  readonly #ranks = new Map<number, number>();
  readonly #ports = new Map<number, Set<number>>();
  readonly #addresses = new Set<string>();
  readonly #dialled = new Set<string>();
  readonly #ofAll = new Set<Sought['ofAll'][number]>();
  /** The round that had been requested when it last asked. A host that answers a later one has sent what it was asked for. */
  #askedInRound: number | undefined;
  #roundsInRow = 0;

  constructor(step: StepState, pull: Pull) {
    this.#step = step;
    this.#pull = pull;
  }

  get isPending(): boolean {
    const round = this.#askedInRound;
    if (round === undefined) return false;
    if (this.#step.run.hosts.some(({ silent, answered }) => !silent && answered <= round)) return true;
    this.#askedInRound = undefined;
    return false;
  }

  /** For what a diagnosis has looked for. If any of that is new, it `isPending` until a round has been answered. */
  ask(wanted: Wanted | undefined): void {
    if (!wanted) return;
    const { ranks, ports, addresses, dialled, ofAll } = wanted;
    const isOfAll = [
      addNew(this.#addresses, addresses),
      addNew(this.#dialled, dialled),
      addNew(this.#ofAll, ofAll),
    ].includes(true);
    const hosts = ports.filter(([host, some]) => addNew(this.#portsOf(host), some)).map(([host]) => host);
    const hasAsked = this.#send(ranks, isOfAll ? this.#step.run.hosts.keys() : hosts);
    if (hasAsked) this.#awaitAnswer();
    else if (!this.isPending) this.#roundsInRow = 0;
  }

  /** For people to look at. Nothing waits for these. */
  show(ranks: readonly number[]): void {
    this.#send(ranks, []);
  }

  /** A new agent knows nothing of what the last one was asked. */
  repeatTo(name: string): void {
    const { ranks, run } = this.#step;
    const index = run.hostsByName.get(name)?.index ?? -1;
    for (const rank of this.#ranks.keys()) if (ranks.hostIndex(rank) === index) this.#ranks.delete(rank);
    if (this.#ofAll.size + this.#addresses.size + this.#dialled.size === 0 && !this.#ports.has(index)) return;
    this.#pull(name, [], this.#soughtOn(index));
    this.#awaitAnswer();
  }

  /** A host may answer a round that is under way before it reads this pull, so it takes the next. */
  #awaitAnswer(): void {
    const { round } = this.#step.run;
    if (this.#askedInRound !== round && ++this.#roundsInRow <= MAX_ROUNDS) this.#askedInRound = round;
  }

  /** Returns whether there was anything to ask. */
  #send(ranks: readonly number[], hosts: Iterable<number>): boolean {
    const { outlines, ranks: columns, run } = this.#step;
    const due = ranks.filter(
      (rank) => outlines.outline(rank) && this.#ranks.get(rank) !== outlines.ops(rank),
    );
    for (const rank of due) this.#ranks.set(rank, outlines.ops(rank));
    const byHost = groupBy(due, (rank) => columns.hostIndex(rank));
    const asked = new Set([...hosts, ...byHost.keys()]);
    for (const index of asked)
      this.#pull(run.hosts[index]?.name ?? '', byHost.get(index) ?? [], this.#soughtOn(index));
    return asked.size > 0;
  }

  #soughtOn(host: number): Sought {
    return {
      ports: [...(this.#ports.get(host) ?? [])],
      addresses: [...this.#addresses],
      dialled: [...this.#dialled],
      ofAll: [...this.#ofAll],
    };
  }

  #portsOf(host: number): Set<number> {
    const ports = this.#ports.get(host) ?? new Set();
    this.#ports.set(host, ports);
    return ports;
  }
}

/** Returns whether any was new. Past the limit, what is no longer wanted goes. */
function addNew<Item>(known: Set<Item>, wanted: readonly Item[]): boolean {
  const added = wanted.filter((item) => !known.has(item));
  if (known.size + added.length > limits.outlines.sought) known.clear();
  for (const item of wanted) known.add(item);
  return added.length > 0;
}
