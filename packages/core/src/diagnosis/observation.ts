import { currentDetail, quietMs, stateOf, type StepState } from '../state/step-state.ts';
import { blankList, countUp } from '../collections/lists.ts';
import { remember } from '../collections/memo.ts';
import { Peers } from './peers.ts';
import { LinkedSteps } from './linked-steps.ts';
import { Places } from './places.ts';
import { MemberIndex } from './members.ts';
import { RankTables } from './tables.ts';

/** A run at one moment, with indexes built as they are first needed. Valid until the run changes. */
export class Observation {
  readonly step: StepState;
  readonly members: MemberIndex;
  readonly #tables: (RankTables | null | undefined)[];
  #senders: Map<number, number[]> | undefined;
  #peers: Peers | undefined;
  #linked: LinkedSteps | undefined;
  #places: Places | undefined;
  #ranks: number[] | undefined;

  constructor(step: StepState) {
    this.step = step;
    this.members = new MemberIndex(step);
    this.#tables = blankList(step.ranks.size);
  }

  get peers(): Peers {
    return (this.#peers ??= new Peers(this.step));
  }

  get linked(): LinkedSteps {
    return (this.#linked ??= new LinkedSteps(this.step));
  }

  get places(): Places {
    return (this.#places ??= new Places(this.step));
  }

  /** The rank's tables, if they are current and its host still reports. */
  tables(rank: number): RankTables | null {
    const known = this.#tables[rank];
    if (known !== undefined) return known;
    const detail = stateOf(this.step, rank) === 'unknown' ? undefined : currentDetail(this.step, rank);
    return detail ? (this.#tables[rank] = new RankTables(this.places.placed(detail))) : null;
  }

  /** The rank has completed no operation for as long as the user allows. */
  isOverdue(rank: number): boolean {
    return quietMs(this.step, rank) >= this.step.run.meta.stallAfterMs;
  }

  hasFinalized(rank: number): boolean {
    const state = stateOf(this.step, rank);
    return state === 'finalizing' || state === 'finished';
  }

  /** The ranks with tables that ever sent to this one. Keeps wildcard receives from costing N² in all. */
  sendersTo(rank: number): number[] {
    this.#senders ??= this.#indexSenders();
    return this.#senders.get(rank) ?? [];
  }

  ranks(): number[] {
    return (this.#ranks ??= countUp(this.step.ranks.size));
  }

  #indexSenders(): Map<number, number[]> {
    const senders = new Map<number, number[]>();
    for (const sender of this.step.details.keys()) {
      for (const peer of this.tables(sender)?.destinations() ?? [])
        remember(senders, peer, () => []).push(sender);
    }
    return senders;
  }
}
