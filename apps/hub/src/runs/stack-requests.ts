import {
  currentStack,
  isOpen,
  limits,
  stateOf,
  type Finding,
  type RunState,
  type Stack,
} from '@rankwatch/core';
import type { Links } from './links.ts';

/** Of a finding's culprits, and as many again of the ranks that wait. */
const SUSPECTS = 16;
/** A job whose slow steps open a finding every time is not stopped for a stack at each. */
const AUTOMATIC_EVERY_MS = 60_000;
const GIVE_UP_AFTER_MS = 35_000;

/** Asks a run's agents for stacks, and knows which have yet to come. */
export class StackRequests {
  /** Whether a finding has its ranks' stacks taken. */
  isAutomatic = true;
  readonly #run: RunState;
  readonly #links: Links;
  readonly #asked = new Map<number, { earlier: Stack | undefined; atMs: number }>();

  constructor(run: RunState, links: Links) {
    this.#run = run;
    this.#links = links;
  }

  get isPending(): boolean {
    return [...this.#asked].some(
      ([rank, { earlier, atMs }]) =>
        this.#run.stacks.get(rank) === earlier &&
        this.#canTake(rank) &&
        performance.now() - atMs < GIVE_UP_AFTER_MS,
    );
  }

  /** With no ranks, of as many as one request takes, spread over the job. Returns those that can have a stack. */
  request(ranks: readonly number[] = this.#spread()): number[] {
    const living = ranks.filter((rank) => this.#canTake(rank)).slice(0, limits.stacksPerRequest);
    for (const rank of living)
      this.#asked.set(rank, { earlier: this.#run.stacks.get(rank), atMs: performance.now() });
    if (living.length > 0) this.#links.broadcast({ type: 'stacks', run: this.#run.meta.id, ranks: living });
    return living;
  }

  /** For a finding that has opened or changed. A host that is silent says nothing against the other hosts' ranks. */
  follow(finding: Finding): void {
    if (!this.isAutomatic || !isOpen(finding) || finding.kind === 'host-silent') return;
    const isDue = (rank: number): boolean => {
      const asked = this.#asked.get(rank);
      const isAnswered = asked !== undefined && this.#run.stacks.get(rank) !== asked.earlier;
      const isRecent = performance.now() - (asked?.atMs ?? -Infinity) < AUTOMATIC_EVERY_MS;
      return !currentStack(this.#run, rank) && (!isRecent || (isAnswered && finding.certainty === 'proven'));
    };
    this.request(
      [...finding.culprits.slice(0, SUSPECTS), ...finding.waiting.slice(0, SUSPECTS)].filter(isDue),
    );
  }

  #canTake(rank: number): boolean {
    const run = this.#run;
    return (
      run.end === null &&
      run.endedBy === null &&
      !['unknown', 'died', 'finished'].includes(stateOf(run, rank))
    );
  }

  #spread(): number[] {
    const { size } = this.#run.ranks;
    const count = Math.min(size, limits.stacksPerRequest);
    return Array.from({ length: count }, (_, index) => Math.floor((index * size) / count));
  }
}
