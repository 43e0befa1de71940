import {
  currentStack,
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

/** A program whose slow phases open a finding every time is not stopped for a stack at each. */
const AUTOMATIC_EVERY_MS = 60_000;

const GIVE_UP_AFTER_MS = 35_000;

type Asked = Map<number, { earlier: Stack | undefined; atMs: number }>;

/** Asks a run's agents for stacks, and knows which have yet to come. */
export class StackRequests {
  readonly #reporters: Reporters;
  readonly #asked = new Map<StepState, Asked>();

  constructor(reporters: Reporters) {
    this.#reporters = reporters;
  }

  get isPending(): boolean {
    return [...this.#asked].some(([step, asked]) =>
      [...asked].some(
        ([rank, { earlier, atMs }]) =>
          step.stacks.get(rank) === earlier &&
          canTake(step, rank) &&
          performance.now() - atMs < GIVE_UP_AFTER_MS,
      ),
    );
  }

  /** With no ranks, of as many as one request takes, spread over the step. Returns those that can have a stack. */
  request(step: StepState, ranks: readonly number[] = spreadOver(step)): number[] {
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
      return !currentStack(step, rank) && (!isRecent || (isAnswered && finding.certainty === 'proven'));
    };
    this.request(
      step,
      [...finding.culprits.slice(0, SUSPECTS), ...finding.waiting.slice(0, SUSPECTS)].filter(isDue),
    );
  }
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

function spreadOver({ ranks: { size } }: StepState): number[] {
  const count = Math.min(size, limits.stacksPerRequest);
  return Array.from({ length: count }, (_, index) => Math.floor((index * size) / count));
}
