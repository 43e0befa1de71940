/**
 * Where a step's ranks are in the program's own code. Only a few ranks of a large job have stacks, and a library makes one
 * MPI call for many of the program's, so a place always says on which ranks it was seen, unless that is all of them.
 */
import { remember } from '../collections/memo.ts';
import { sortRanks } from '../formats/ranks.ts';
import type { RankDetail, Thread } from '../model/detail.ts';
import { isInsideMpi } from '../model/summary.ts';
import { programCallOf, programCallOfThread, type ProgramCall } from '../stacks/program-call.ts';
import { currentStack, type StepState } from '../state/step-state.ts';

/** One object for all ranks of a group that are there. */
export interface SeenPlace extends ProgramCall {
  seenOn: number[];
  /** Other ranks are in the same MPI call, and no stack says from where. */
  isSample: boolean;
  /** Other ranks are at this place too, in another MPI call. */
  isAmbiguous: boolean;
}

/** An operation or a summary, as the diagnosis sees it. */
export interface PlacedCall {
  call: string | null;
  site: string | null;
  place?: SeenPlace | undefined;
}

/** The ranks in one MPI call from one site. */
interface Group {
  places: Map<string, SeenPlace>;
  size: number;
}

const keyOf = ({ call, site }: PlacedCall): string => `${call} ${site}`;

export class Places {
  readonly #step: StepState;
  readonly #byCall = new Map<string | null, Map<string | null, Group>>();
  readonly #seen = new Map<number, SeenPlace>();

  constructor(step: StepState) {
    this.#step = step;
    for (const rank of sortRanks(step.stacks.keys())) this.#note(rank);
    if (this.#seen.size === 0) return;
    for (const rank of step.ranks.reported) {
      const group = this.#groupOf(rank);
      if (group) group.size++;
    }
    this.#qualify();
  }

  get all(): SeenPlace[] {
    return [...new Set(this.#seen.values())];
  }

  /** For a rank with no stack, it is where the others in its call were seen, if they agree. */
  of(rank: number): SeenPlace | undefined {
    if (this.#seen.size === 0) return undefined;
    const places = this.#groupOf(rank)?.places;
    return this.#seen.get(rank) ?? (places?.size === 1 ? places.values().next().value : undefined);
  }

  /** The tables, with a place on each call in progress that has one. */
  placed(detail: RankDetail): RankDetail {
    const step = this.#step;
    const [ofRank, stack] = [this.of(detail.rank), currentStack(step, detail.rank)];
    if (!ofRank && !stack) return detail;
    const speaker = detail.threads.find(({ state }) => state !== 'outside');
    const placeOfThread = (thread: Thread): SeenPlace | undefined => {
      const [operation] = thread.operations;
      if (thread === speaker) return ofRank;
      if (!stack || !operation || thread.state === 'outside') return undefined;
      const own = programCallOfThread(step, stack, thread.tid, operation);
      return own ? { ...own, seenOn: [detail.rank], isSample: false, isAmbiguous: false } : undefined;
    };
    const threads = detail.threads.map((thread) => {
      const place = placeOfThread(thread);
      return place
        ? { ...thread, operations: thread.operations.map((each) => ({ ...each, place })) }
        : thread;
    });
    return { ...detail, threads };
  }

  #groupOf(rank: number): Group | undefined {
    const { ranks } = this.#step;
    return ranks.state(rank) === 'stopped' || isInsideMpi(ranks.state(rank))
      ? this.#byCall.get(ranks.call(rank))?.get(ranks.site(rank))
      : undefined;
  }

  #note(rank: number): void {
    const { ranks } = this.#step;
    const own = programCallOf(this.#step, rank);
    if (!own) return;
    const bySite = remember(this.#byCall, ranks.call(rank), () => new Map<string | null, Group>());
    const { places } = remember(bySite, ranks.site(rank), (): Group => ({ places: new Map(), size: 0 }));
    const place = remember(places, keyOf(own), (): SeenPlace => ({
      ...own,
      seenOn: [],
      isSample: false,
      isAmbiguous: false,
    }));
    place.seenOn.push(rank);
    this.#seen.set(rank, place);
  }

  #qualify(): void {
    const all = [...this.#byCall].flatMap(([call, bySite]) =>
      [...bySite.values()].map((group) => ({ call, ...group })),
    );
    const callsAt = new Map<string, Set<string | null>>();
    for (const { call, places } of all)
      for (const [key, { seenOn }] of places) {
        // A loop's polls take turns, and are no difference between its ranks.
        const isLoop = seenOn.some((rank) => this.#step.ranks.state(rank) === 'polling');
        if (!isLoop) remember(callsAt, key, () => new Set()).add(call);
      }
    for (const { places, size } of all) {
      const seenCount = [...places.values()].reduce((sum, { seenOn }) => sum + seenOn.length, 0);
      for (const [key, place] of places) {
        place.isSample = seenCount < size;
        place.isAmbiguous = (callsAt.get(key)?.size ?? 0) > 1;
      }
    }
  }
}
