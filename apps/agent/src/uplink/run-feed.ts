import type { Fact, RankDetail, RankSummary, RunMeta } from '@rankwatch/core';

/** A hub that was away for longer than this many facts is told of the gap. */
const KEPT_FACTS = 10_000;

interface Stamped<Value> {
  value: Value;
  stamp: number;
}

/** What an agent has to tell of one run: every fact, and the latest sample of each rank. Any number of hubs read it. */
export class RunFeed {
  readonly meta: RunMeta;
  world = 0;
  clockMs = 0;
  /** Rises with every change, so that a reader needs to remember only this. */
  stamp = 0;
  lastSeq = 0;
  readonly #keptFacts: number;
  readonly #facts: Fact[] = [];
  readonly #summaries = new Map<number, Stamped<RankSummary>>();
  readonly #details = new Map<number, Stamped<RankDetail>>();

  constructor(meta: RunMeta, keptFacts = KEPT_FACTS) {
    this.meta = meta;
    this.#keptFacts = keptFacts;
  }

  addFact(fact: Fact): void {
    if (fact.type === 'world' && fact.index !== this.world) {
      this.world = fact.index;
      this.#summaries.clear();
      this.#details.clear();
    }
    this.lastSeq++;
    if (this.#facts.push(fact) > this.#keptFacts) this.#facts.shift();
  }

  /** The kept facts after `seq`, and the number of the first. */
  factsAfter(seq: number): { seq: number; facts: Fact[] } {
    const dropped = this.lastSeq - this.#facts.length;
    const from = Math.max(seq, dropped);
    return { seq: from + 1, facts: this.#facts.slice(from - dropped) };
  }

  putSummary(summary: RankSummary): void {
    if (JSON.stringify(this.#summaries.get(summary.rank)?.value) === JSON.stringify(summary)) return;
    this.#summaries.set(summary.rank, { value: summary, stamp: ++this.stamp });
  }

  putDetail(detail: RankDetail): void {
    this.#details.set(detail.rank, { value: detail, stamp: ++this.stamp });
  }

  /** The agent can no longer see the ranks, and what it last said of them must not pass for the present. */
  forgetRanks(): void {
    for (const { value } of this.#summaries.values())
      this.putSummary({ ...value, state: 'unwatched', ops: 0 });
  }

  changesAfter(stamp: number): { summaries: RankSummary[]; details: RankDetail[] } {
    const newer = <Value>(all: Map<number, Stamped<Value>>): Value[] =>
      [...all.values()].filter((each) => each.stamp > stamp).map(({ value }) => value);
    return { summaries: newer(this.#summaries), details: newer(this.#details) };
  }
}
