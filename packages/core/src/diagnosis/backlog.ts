/** A library has one pool of buffers for a host, so a call can wait for those that messages to a third rank hold. */
import { groupBy, remember } from '../collections/memo.ts';
import type { RankDetail } from '../model/detail.ts';
import { latestDetail, stateOf } from '../state/step-state.ts';
import type { Observation } from './observation.ts';
import type { RankTables } from './tables.ts';

/** Far fewer messages than any library's pool holds. */
const HARMLESS = 16;

/** Valid until the run changes. */
export class Backlogs {
  readonly #observation: Observation;
  readonly #known = new Map<number, boolean>();
  /** By host, the ranks that may take in messages later which they have not yet. */
  #late: Map<number, number[]> | undefined;

  constructor(observation: Observation) {
    this.#observation = observation;
  }

  /** Whether the rank may be out of buffers until some other rank of its host next calls MPI. */
  mayHoldUp(sender: RankTables): boolean {
    return remember(this.#known, sender.rank, () => {
      const { step } = this.#observation;
      this.#late ??= groupBy(
        this.#observation.ranks().filter((rank) => !this.#hasTakenAll(rank)),
        (rank) => step.ranks.hostIndex(rank),
      );
      // A rank that has not been seen may be on any host.
      const late = [step.ranks.hostIndex(sender.rank), -1].map((host) => this.#late?.get(host) ?? []);
      let backlog = 0;
      return late.some((ranks) =>
        ranks.some((rank) => (backlog += this.#untaken(sender.detail, rank)) > HARMLESS),
      );
    });
  }

  #hasTakenAll(rank: number): boolean {
    const detail = this.#observation.traits(rank);
    return (
      stateOf(this.#observation.step, rank) === 'finished' ||
      detail?.isInLastBarrier === true ||
      detail?.threads.some(({ settled }) => settled) === true
    );
  }

  /** At most. Counts only rise, so the receiver's out-of-date tables serve. */
  #untaken(sender: RankDetail, rank: number): number {
    if (sender.gaps.includes('peers-overflow')) return Infinity;
    const stored = latestDetail(this.#observation.step, rank);
    const receiver = stored?.stable ? stored : undefined;
    const total = (detail: RankDetail | undefined, peer: number, count: 'sent' | 'received'): number =>
      [...(detail?.channels ?? []), ...(detail?.foldedPeers ?? [])].reduce(
        (sum, each) => sum + (each.peer === peer ? each[count] : 0),
        0,
      );
    const entered = new Map(receiver?.communicators.map(({ id, sequence }) => [id, sequence]));
    const isCurrent =
      this.#observation.traits(rank) !== null && !receiver?.gaps.includes('communicators-overflow');
    const collectives = sender.communicators
      .filter(({ id, size }) => size > 1 && (entered.has(id) || !isCurrent))
      .reduce((sum, { id, sequence }) => sum + Math.max(0, sequence - (entered.get(id) ?? 0)), 0);
    return collectives + Math.max(0, total(sender, rank, 'sent') - total(receiver, sender.rank, 'received'));
  }
}
