import type { Channel, Communicator, RankDetail } from '../model/detail.ts';
import { ANY } from '../model/operation.ts';
import type { Outline } from '../model/outline.ts';
import { renameChannel, renameMembers, shiftRank } from '../outlines/relative.ts';
import type { StepState } from '../state/step-state.ts';
import type { Places } from './places.ts';
import { RankTables } from './tables.ts';

/** Answers from the rows that like ranks share, and unfolds the rank's own only when they are asked for. */
export class OutlineTables extends RankTables {
  readonly #step: StepState;
  readonly #places: Places;
  #detail: RankDetail | undefined;

  constructor(step: StepState, places: Places, rank: number, outline: Outline) {
    super(outline.shared, rank);
    this.#step = step;
    this.#places = places;
  }

  override get detail(): RankDetail {
    return (this.#detail ??= this.#places.placed(this.#step.outlines.detail(this.rank) ?? this.rows));
  }

  override communicator(id: string | null): Communicator | undefined {
    const { outlines } = this.#step;
    const row = outlines.rowWithId(this.rank, id);
    const entry = this.rows.communicators[row];
    if (!entry || id === null) return undefined;
    return {
      ...renameMembers(entry, (peer) => this.fromRows(peer)),
      id,
      index: outlines.indexAt(this.rank, row),
    };
  }

  protected override inRows(peer: number): number {
    const { size } = this.#step;
    // A damaged table can name a rank that the job does not have, and no row has that number.
    return peer === ANY || peer >= size ? peer : shiftRank(peer, -this.rank, size);
  }

  protected override fromRows(peer: number): number {
    return shiftRank(peer, this.rank, this.#step.size);
  }

  protected override tidOf(tid: number): number {
    return this.#step.outlines.tidAt(this.rank, tid);
  }

  protected override owned(channels: readonly Channel[]): readonly Channel[] {
    const renaming = { peer: (peer: number) => this.fromRows(peer), tid: (tid: number) => this.tidOf(tid) };
    return channels.map((channel) => renameChannel(channel, renaming));
  }
}
