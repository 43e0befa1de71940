import type { Fact, RankDetail, RankSummary, RunEvent, RunState, Samples } from '@rankwatch/core';

type WorldFact = Extract<Fact, { type: 'world' }>;

/** A host samples four times a second. A job that has waited this many for its turn runs beside the followed one. */
const SAMPLES_BEFORE_WARNING = 20;

/** The MPI job that one host follows. */
interface HostWorld {
  fact: WorldFact;
  /** The same on every host of that job. */
  name: string;
  /** How many jobs with one key the host has seen in turn. */
  turn: number;
  /** Its latest samples, for as long as the run follows another job. */
  held: { summaries: Map<number, RankSummary>; details: Map<number, RankDetail>; count: number };
}

/**
 * Each host numbers the MPI jobs that it sees, and a script may run different ones on different hosts. Mixing them
 * up could prove a deadlock that does not exist, so the run follows one job at a time, known by the launcher's name
 * for it, and moves on when that job's ranks have all ended.
 */
export class Worlds {
  readonly #run: RunState;
  readonly #hosts = new Map<string, HostWorld>();
  readonly #past = new Set<string>();
  #followed: string | undefined;

  constructor(run: RunState) {
    this.#run = run;
  }

  /** Returns the events that the host's fact amounts to. */
  announce(host: string, fact: WorldFact): RunEvent[] {
    const before = this.#hosts.get(host);
    // A restarted agent counts from 1 again, and then the index has not risen.
    const isNext = before !== undefined && fact.index > before.fact.index;
    const isSameKey = before !== undefined && before.fact.key === fact.key;
    const turn = isSameKey ? before.turn + Number(isNext) : 0;
    // Segments that cannot be read name no job. Their ranks are unwatched, so no proof can rest on this guess.
    const joinsFollowed = fact.key === undefined && !isNext && fact.size === this.#run.ranks.size;
    const name = (joinsFollowed && this.#followed) || `${fact.key} ${fact.size} ${turn}`;
    const held = before?.name === name ? before.held : { summaries: new Map(), details: new Map(), count: 0 };
    this.#hosts.set(host, { fact, name, turn, held });
    if (name !== this.#followed) return this.advance();
    return [{ ...fact, index: this.#run.world, library: fact.library || this.#run.library }];
  }

  /** The part of the samples that belongs to the followed job. */
  translate(host: string, samples: Samples): Samples {
    const own = this.#hosts.get(host);
    const nothing = { ...samples, world: this.#run.world, summaries: [], details: [], stacks: [] };
    if (own?.fact.index !== samples.world || this.#past.has(own.name)) return nothing;
    if (own.name === this.#followed) return { ...samples, world: this.#run.world };
    for (const summary of samples.summaries) own.held.summaries.set(summary.rank, summary);
    for (const detail of samples.details) own.held.details.set(detail.rank, detail);
    own.held.count++;
    return nothing;
  }

  /** Returns the events that move the run on to the next job, if it is time. */
  advance(): RunEvent[] {
    const next = [...this.#hosts.values()].find(
      ({ name }) => name !== this.#followed && !this.#past.has(name),
    );
    if (!next) return [];
    if (!this.#isFollowedOver()) {
      const text =
        'A second MPI job runs on other hosts, and is not watched while the first one runs. Give each job a watch of its own.';
      return next.held.count === SAMPLES_BEFORE_WARNING
        ? [{ type: 'warning', warning: { rank: null, text } }]
        : [];
    }
    if (this.#followed !== undefined) this.#past.add(this.#followed);
    this.#followed = next.name;
    const world = this.#run.world + 1;
    const samples = [...this.#hosts]
      .filter(([, { name }]) => name === next.name)
      .map(([host, { held }]): RunEvent => {
        const { clockMs = 0, answered = 0 } = this.#run.hostsByName.get(host) ?? {};
        const [summaries, details] = [[...held.summaries.values()], [...held.details.values()]];
        return {
          type: 'samples',
          host,
          world,
          clockMs,
          answered,
          summaries,
          details,
          stacks: [],
          machine: null,
        };
      });
    return [{ ...next.fact, index: world }, ...samples];
  }

  #isFollowedOver(): boolean {
    const { ranks, hosts } = this.#run;
    const unheard = new Set(
      [...this.#hosts].filter(([, { name }]) => name === this.#followed).map(([host]) => host),
    );
    const staying = new Set(unheard);
    for (let rank = 0; rank < ranks.size; rank++) {
      const host = hosts[ranks.hostIndex(rank)]?.name ?? '';
      unheard.delete(host);
      if (staying.has(host) && !['finished', 'died', 'unwatched'].includes(ranks.state(rank))) return false;
    }
    return unheard.size === 0;
  }
}
