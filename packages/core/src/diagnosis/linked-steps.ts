/**
 * Waits between a step and those that it spawned. The probe does not follow their communicators, so such a wait is taken, like a
 * wildcard receive, to be for any of their ranks. None is ever proven.
 */
import { isOpen } from '../model/finding.ts';
import type { Operation } from '../model/operation.ts';
import { isInsideMpi } from '../model/summary.ts';
import { currentDetail, quietMs, stateOf, type StepState } from '../state/step-state.ts';
import { countUp } from '../collections/lists.ts';

/** Calls with no communicator that wait for no other step. */
const LOCAL = /^MPI_(File_|Finalize|Abort|I?mrecv|\w*buffer)/i;

export interface LinkedWait {
  step: StepState;
  rank: number;
  operation: Operation;
}

export function reachesOtherStep({ links = [] }: StepState, { call, comm }: Operation): boolean {
  if (call.startsWith('MPI_Init')) return links.includes('spawned');
  return (
    links.length > 0 &&
    (/^MPI_Comm_(spawn|accept|connect)/.test(call) || (comm === null && !LOCAL.test(call)))
  );
}

/** Valid until the run changes. */
export class LinkedSteps {
  readonly #step: StepState;
  /** None where it is not certain who spawned whom, or where a partner may be outside the run. */
  readonly #others: StepState[] = [];
  #mayExplain: boolean | undefined;

  constructor(step: StepState) {
    this.#step = step;
    const all = step.links ? [...step.run.steps.values()].filter((each) => each.links && !each.outcome) : [];
    const roots = all.filter(({ links }) => !links?.includes('spawned'));
    if (roots.length === 1 && !all.some(({ links }) => links?.includes('connects')))
      this.#others = all.filter((each) => each !== step);
  }

  /** A wait for another step may yet end, or has a cause that gets a finding of its own. */
  get mayExplain(): boolean {
    return (this.#mayExplain ??=
      this.#others.length > 0 &&
      ([this.#step, ...this.#others].some((step) =>
        someRank(step, (rank) => !isOverdue(step, rank) || isOutside(step, rank)),
      ) ||
        this.#others.some(hasOwnFinding)));
  }

  /** `MPI_Finalize` may wait for every connected process. */
  get holdUpFinalize(): boolean {
    return this.#others.some((step) => someRank(step, (rank) => stateOf(step, rank) !== 'finalizing'));
  }

  /** A wait that nothing is left to end but this step's ranks that are outside MPI. */
  findWait(): LinkedWait | undefined {
    const steps = this.#others.length > 0 ? [...this.#others, this.#step] : [];
    if (steps.some((step) => someRank(step, (rank) => !isOverdue(step, rank)))) return undefined;
    // A rank waits for its own step in this way only on a merged communicator, so other steps are blamed first.
    const isOthersTurn = this.#others.some((step) => someRank(step, (rank) => isOutside(step, rank)));
    for (const step of isOthersTurn ? this.#others : steps) {
      const [wait] = waitsOf(step);
      if (wait) return wait;
    }
    return undefined;
  }
}

const isOverdue = (step: StepState, rank: number): boolean =>
  quietMs(step, rank) >= step.run.meta.stallAfterMs;
const isOutside = (step: StepState, rank: number): boolean => !isInsideMpi(stateOf(step, rank));

/** Of those that have not finished. */
function someRank(step: StepState, isSo: (rank: number) => boolean): boolean {
  for (let rank = 0; rank < step.ranks.size; rank++)
    if (stateOf(step, rank) !== 'finished' && isSo(rank)) return true;
  return false;
}

function waitsOf(step: StepState): LinkedWait[] {
  return countUp(step.ranks.size).flatMap((rank) =>
    (currentDetail(step, rank)?.threads ?? []).flatMap(({ state, operations: [operation] }) =>
      state !== 'outside' && operation && reachesOtherStep(step, operation)
        ? [{ step, rank, operation }]
        : [],
    ),
  );
}

/** Or it is about to have one, since its ranks wait only for each other. */
function hasOwnFinding(step: StepState): boolean {
  return (
    step.findings.some((finding) => isOpen(finding) && finding.kind !== 'transport-stall') ||
    (waitsOf(step).length === 0 && someRank(step, (rank) => stateOf(step, rank) !== 'finalizing'))
  );
}
