import type { Place } from '../segments/segment-file.ts';
import type { RankTracker } from './rank-tracker.ts';

type Candidate = Pick<RankTracker, 'place' | 'status' | 'hasEnteredInit'>;

/**
 * Decides which processes are the run's ranks. A command may start several jobs, and a rank may start tools that
 * link MPI and inherit its number. Mixing them up could prove a deadlock that does not exist, so the roster follows
 * one job at a time, and moves on when that job's processes have all ended.
 */
export class Roster<Process extends Candidate = RankTracker> {
  /** Counts the jobs followed so far. */
  index = 0;
  size = 0;
  readonly members = new Map<number, Process>();
  /** The launcher's name for the job. */
  world: string | null = null;

  /** Takes every known process, oldest first. Returns those that are not members. */
  update(processes: readonly Process[]): Process[] {
    for (const [rank, member] of this.members) {
      if (member.place?.rank !== rank || !this.#isHere(member.place)) this.members.delete(rank);
    }
    let others = this.#admit(processes);
    for (let next = this.#successor(others); next; next = this.#successor(others)) {
      this.index++;
      this.size = next.size;
      this.world = next.world;
      this.members.clear();
      others = this.#admit(others);
    }
    const members = new Set(this.members.values());
    return processes.filter((process) => !members.has(process));
  }

  #admit(processes: readonly Process[]): Process[] {
    const members = new Set(this.members.values());
    return processes.filter((process) => {
      const { place } = process;
      if (members.has(process)) return false;
      if (!place || !this.#isHere(place) || !outranks(process, this.members.get(place.rank))) return true;
      this.members.set(place.rank, process);
      this.world ??= place.world;
      return false;
    });
  }

  #successor(others: Process[]): Place | undefined {
    if ([...this.members.values()].some((member) => member.status !== 'gone')) return undefined;
    const placed = others.filter((other) => other.place);
    const isWorthFollowing = (other: Process): boolean =>
      other.hasEnteredInit || other.status !== 'gone' || this.index === 0;
    return placed.find(isWorthFollowing)?.place;
  }

  #isHere({ world, size }: Place): boolean {
    return size === this.size && (world === null || this.world === null || world === this.world);
  }
}

/** Whoever calls `MPI_Init` is the rank. Until then, the first process that still lives stands for it. */
function outranks(process: Candidate, holder: Candidate | undefined): boolean {
  if (!holder) return true;
  return (
    !holder.hasEnteredInit &&
    (process.hasEnteredInit || (holder.status === 'gone' && process.status !== 'gone'))
  );
}
