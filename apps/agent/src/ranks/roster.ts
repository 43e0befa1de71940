import type { Place } from '../segments/segment.ts';
import type { RankTracker } from './rank-tracker.ts';
import type { UnreachedRank } from './unreached-rank.ts';

export type Member = RankTracker | UnreachedRank;

type Candidate = Pick<RankTracker, 'place' | 'status' | 'hasEnteredInit' | 'hasFailed'> & {
  isUnreached?: boolean;
};

/** This host's ranks of one step. */
export interface LocalStep<Process = Member> {
  readonly id: string;
  readonly size: number;
  /** The launcher's name for the step. */
  key: string | null;
  readonly members: Map<number, Process>;
}

export function isGone({ members }: LocalStep<Candidate>): boolean {
  return [...members.values()].every(({ status }) => status === 'gone');
}

/**
 * Decides which processes are the ranks of which step. A launcher may give one name to several steps in turn, and a rank may start
 * tools that link MPI and inherit its number. Mixing them up could prove a deadlock that does not exist, so a name stands for one
 * step until that step's processes have all ended.
 */
export class Roster<Process extends Candidate = Member> {
  readonly steps = new Set<LocalStep<Process>>();
  /** They have had a rank's number without being the rank, as a parent that forks it has, and may outlive its step. */
  readonly #wrappers = new WeakSet<Process>();
  #count = 0;

  /** Takes every known process, oldest first. Returns those that are in no step. */
  update(processes: readonly Process[]): Process[] {
    for (const step of this.steps)
      for (const [rank, { place }] of step.members)
        if (place?.rank !== rank || !isPlaceOf(step, place)) step.members.delete(rank);
    const before = this.#members();
    for (const process of processes)
      if (!before.has(process) && process.place) this.#admit(process, process.place);
    const members = this.#members();
    const others = processes.filter((process) => !members.has(process));
    for (const process of others) if (process.place) this.#wrappers.add(process);
    return others;
  }

  #members(): Set<Process> {
    return new Set([...this.steps].flatMap(({ members }) => [...members.values()]));
  }

  #admit(process: Process, place: Place): void {
    const step = [...this.steps].findLast((each) => isPlaceOf(each, place));
    if (step && outranks(process, step.members.get(place.rank))) {
      step.members.set(place.rank, process);
      step.key ??= place.world;
      return;
    }
    const isOwnStep =
      process.hasEnteredInit ||
      (process.status !== 'gone' && !this.#wrappers.has(process)) ||
      (!step && !this.#wrappers.has(process) && (process.hasFailed || this.#count === 0));
    if (isOwnStep && (!step || isGone(step)))
      this.steps.add({
        id: String(this.#count++),
        size: place.size,
        key: place.world,
        members: new Map([[place.rank, process]]),
      });
  }
}

function isPlaceOf({ size, key }: LocalStep<Candidate>, place: Place): boolean {
  return place.size === size && (place.world === null || key === null || place.world === key);
}

/** Whoever calls `MPI_Init` is the rank. Until then, the first process that still lives stands for it, and one with a segment before one without. */
function outranks(process: Candidate, holder: Candidate | undefined): boolean {
  if (!holder) return true;
  if (process.isUnreached || holder.isUnreached) return !process.isUnreached;
  return (
    !holder.hasEnteredInit &&
    (process.hasEnteredInit || (holder.status === 'gone' && process.status !== 'gone'))
  );
}
