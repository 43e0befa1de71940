import type {
  Fact,
  Machine,
  Output,
  RankDetail,
  RankSummary,
  RunMeta,
  Samples,
  Stack,
  Ticket,
} from '@rankwatch/core';

/** A hub that was away for longer than this many facts is told of the gap. */
const KEPT_FACTS = 10_000;

interface Stamped<Value> {
  value: Value;
  stamp: number;
}

/** The latest sample of each rank of one host. */
export class HostSamples {
  clockMs = 0;
  silent = false;
  readonly #nextStamp: () => number;
  readonly #summaries = new Map<number, Stamped<RankSummary>>();
  readonly #details = new Map<number, Stamped<RankDetail>>();
  readonly #stacks = new Map<number, Stamped<Stack>>();
  #machine: Stamped<Machine> | undefined;

  constructor(nextStamp: () => number) {
    this.#nextStamp = nextStamp;
  }

  putSummary(summary: RankSummary): void {
    const known: Record<string, unknown> | undefined = this.#summaries.get(summary.rank)?.value;
    const isNews =
      known?.['ops'] !== summary.ops ||
      Object.entries(summary).some(([field, value]) => known[field] !== value);
    if (isNews) this.#summaries.set(summary.rank, { value: summary, stamp: this.#nextStamp() });
  }

  putDetail(detail: RankDetail): void {
    this.#put(this.#details, detail);
  }

  putStack(stack: Stack): void {
    this.#put(this.#stacks, stack);
  }

  putMachine(machine: Machine): void {
    if (JSON.stringify(machine) !== JSON.stringify(this.#machine?.value))
      this.#machine = { value: machine, stamp: this.#nextStamp() };
  }

  /** The agent can no longer see the ranks, and what it last said of them must not pass for the present. */
  forgetRanks(): void {
    for (const { value } of this.#summaries.values())
      this.putSummary({ ...value, state: 'unwatched', ops: 0 });
  }

  clear(): void {
    this.#summaries.clear();
    this.#details.clear();
    this.#stacks.clear();
  }

  changesAfter(stamp: number): Pick<Samples, 'summaries' | 'details' | 'stacks' | 'machine'> {
    const newer = <Value>(all: Map<number, Stamped<Value>>): Value[] =>
      [...all.values()].filter((each) => each.stamp > stamp).map(({ value }) => value);
    const machine = this.#machine && this.#machine.stamp > stamp ? this.#machine.value : null;
    return {
      summaries: newer(this.#summaries),
      details: newer(this.#details),
      stacks: newer(this.#stacks),
      machine,
    };
  }

  #put<Value extends { rank: number; ops: number }>(all: Map<number, Stamped<Value>>, value: Value): void {
    const known = all.get(value.rank)?.value;
    if (known?.ops !== value.ops || JSON.stringify(known) !== JSON.stringify(value))
      all.set(value.rank, { value, stamp: this.#nextStamp() });
  }
}

/** What an agent has to tell of one run: every fact, and the latest sample of each rank. */
export class RunFeed {
  readonly meta: RunMeta;
  world = 0;
  /** Rises with every change, so that a reader needs to remember only this. */
  stamp = 0;
  lastSeq = 0;
  readonly own = new HostSamples(() => ++this.stamp);
  /** What other agents have told this one. */
  readonly relayed = new Map<string, HostSamples>();
  output: Stamped<Output> | undefined;
  /** Set once the run wants standing agents to watch its ranks. */
  ticket: Ticket | undefined;
  /** An earlier agent may have told the hub of this run, so the numbering has yet to be agreed. */
  mayBeResumed = false;
  readonly #keptFacts: number;
  readonly #facts: Fact[] = [];

  constructor(meta: RunMeta, keptFacts = KEPT_FACTS) {
    this.meta = meta;
    this.#keptFacts = keptFacts;
  }

  addFact(fact: Fact): void {
    if (fact.type === 'world' && fact.index !== this.world) {
      this.world = fact.index;
      for (const host of [this.own, ...this.relayed.values()]) host.clear();
    }
    this.lastSeq++;
    if (this.#facts.push(fact) > this.#keptFacts) this.#facts.shift();
  }

  /** The hub holds `seq` facts from this host. If they are an earlier agent's, this one's come after them. */
  continueAfter(seq: number): void {
    if (this.mayBeResumed) this.lastSeq += seq;
    this.mayBeResumed = false;
  }

  /** The kept facts after `seq`, and the number of the first. */
  factsAfter(seq: number): { seq: number; facts: Fact[] } {
    const dropped = this.lastSeq - this.#facts.length;
    const from = Math.max(seq, dropped);
    return { seq: from + 1, facts: this.#facts.slice(from - dropped) };
  }

  putOutput(output: Output): void {
    if (output.end !== this.output?.value.end) this.output = { value: output, stamp: ++this.stamp };
  }

  relay(
    name: string,
    { world, clockMs, summaries, details, stacks, machine }: Omit<Samples, 'answered'>,
  ): HostSamples {
    const host = this.relayed.get(name) ?? new HostSamples(() => ++this.stamp);
    this.relayed.set(name, Object.assign(host, { clockMs, silent: false }));
    if (machine) host.putMachine(machine);
    if (world !== this.world) return host;
    for (const stack of stacks) host.putStack(stack);
    for (const summary of summaries) host.putSummary(summary);
    for (const detail of details) host.putDetail(detail);
    return host;
  }
}
