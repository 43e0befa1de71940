import {
  currentStack,
  firstRanks,
  remember,
  unpackRanks,
  type RankRuns,
  isOpen,
  limits,
  stateOf,
  type Finding,
  type Stack,
  type StepState,
} from '@rankwatch/core';
import type { Reporters } from './reporters.ts';

/** Of a finding's culprits, and as many again of the ranks that wait. */
const SUSPECTS = 16;
/** Besides those, from each of so many groups of ranks in one call, the smallest first. */
const GROUPS = 16;
const RANKS_PER_GROUP = 4;

/** A program whose slow phases open a finding every time is not stopped for a stack at each. */
const AUTOMATIC_EVERY_MS = 60_000;

const GIVE_UP_AFTER_MS = 35_000;

type Asked = Map<number, { earlier: Stack | undefined; atMs: number }>;

/** Asks a run's agents for stacks, and knows which have yet to come. */
export class StackRequests {
  readonly #reporters: Reporters;
  readonly #asked = new Map<StepState, Asked>();
  /** The steps with a finding that still lacks stacks, and when they may be taken. */
  readonly #deferred = new Map<StepState, number>();

  constructor(reporters: Reporters) {
    this.#reporters = reporters;
  }

  get isPending(): boolean {
    return [...this.#asked.keys()].some((step) => this.isPendingFor(step));
  }

  isPendingFor(step: StepState): boolean {
    return [...(this.#asked.get(step) ?? [])].some(
      ([rank, { earlier, atMs }]) =>
        step.stacks.get(rank) === earlier &&
        canTake(step, rank) &&
        performance.now() - atMs < GIVE_UP_AFTER_MS,
    );
  }

  tick(): void {
    for (const [step, dueMs] of this.#deferred) {
      if (performance.now() < dueMs) continue;
      this.#deferred.delete(step);
      for (const finding of step.findings) this.requestFor(step, finding);
    }
  }

  /** With no ranks, of as many as one request takes, spread over the step. Returns those that can have a stack. */
  request(
    step: StepState,
    ranks: readonly number[] = spread(step.ranks.size, limits.stacksPerRequest),
  ): number[] {
    const living = ranks.filter((rank) => canTake(step, rank)).slice(0, limits.stacksPerRequest);
    const asked: Asked = this.#asked.get(step) ?? new Map();
    for (const other of this.#asked.keys()) if (other.outcome !== null) this.#asked.delete(other);
    this.#asked.set(step, asked);
    for (const rank of living) asked.set(rank, { earlier: step.stacks.get(rank), atMs: performance.now() });
    if (living.length > 0) this.#reporters.askForStacks(step.id, living);
    return living;
  }

  /** For a finding that has opened or changed. A host that is silent says nothing against the other hosts' ranks. */
  requestFor(step: StepState, finding: Finding): void {
    if (!isOpen(finding) || finding.kind === 'host-silent') return;
    const isDue = (rank: number): boolean => {
      const asked = this.#asked.get(step)?.get(rank);
      const isAnswered = asked !== undefined && step.stacks.get(rank) !== asked.earlier;
      const isRecent = performance.now() - (asked?.atMs ?? -Infinity) < AUTOMATIC_EVERY_MS;
      return !isRecent || (isAnswered && finding.certainty === 'proven');
    };
    const lacking = suspectsOf(step, finding).filter((rank) => !currentStack(step, rank));
    const due = lacking.filter(isDue);
    if (due.length < lacking.length && !this.#deferred.has(step))
      this.#deferred.set(step, performance.now() + AUTOMATIC_EVERY_MS);
    this.request(step, due);
  }
}

function suspectsOf({ ranks }: StepState, { culprits, waiting }: Finding): number[] {
  function groupByPlace(some: RankRuns): number[][] {
    const groups = new Map<string, number[]>();
    let last: { call: string | null; site: string | null; group: number[] } | undefined;
    for (const rank of unpackRanks(some)) {
      const [call, site] = [ranks.call(rank), ranks.site(rank)];
      // Most ranks are where their neighbour is, and need no key.
      if (last?.call !== call || last.site !== site)
        last = { call, site, group: remember(groups, `${call} ${site}`, () => []) };
      last.group.push(rank);
    }
    return [...groups.values()];
  }
  const groups = [culprits, waiting].flatMap((some) =>
    groupByPlace(some)
      .toSorted((a, b) => a.length - b.length)
      .slice(0, GROUPS / 2),
  );
  const samples = groups.flatMap((group) =>
    spread(group.length, RANKS_PER_GROUP).flatMap((index) => group[index] ?? []),
  );
  // Stacks are taken in this order, and a job that is being ended waits for them only so long.
  return [...new Set([...samples, ...firstRanks(culprits, SUSPECTS), ...firstRanks(waiting, SUSPECTS)])];
}

function canTake(step: StepState, rank: number): boolean {
  const { endedBy, isLost } = step.run;
  return (
    step.outcome === null &&
    endedBy === null &&
    !isLost &&
    !['unknown', 'died', 'finished'].includes(stateOf(step, rank))
  );
}

/** At most so many numbers below `size`, evenly apart. */
function spread(size: number, atMost: number): number[] {
  const count = Math.min(size, atMost);
  return Array.from({ length: count }, (_, index) => Math.floor((index * size) / count));
}
