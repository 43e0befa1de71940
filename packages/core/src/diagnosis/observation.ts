import { blankList, countUp } from '../collections/lists.ts';
import { remember } from '../collections/memo.ts';
import type { CommunicatorEntry, Traits } from '../model/detail.ts';
import type { Outline } from '../model/outline.ts';
import { currentTraits, quietMs, ranksWhere, stateOf, type StepState } from '../state/step-state.ts';
import { deathsOf, type Deaths } from './deaths.ts';
import { LinkedSteps } from './linked-steps.ts';
import { MemberIndex } from './members.ts';
import { OutlineTables } from './outline-tables.ts';
import { Peers } from './peers.ts';
import { Places } from './places.ts';
import { RankTables } from './tables.ts';
import { Wants, type Wanted } from './wants.ts';

/** A run at one moment, with indexes built as they are first needed. Valid until the run changes. */
export class Observation {
  readonly step: StepState;
  readonly members: MemberIndex;
  readonly wants = new Wants();
  readonly #tables = new Map<number, RankTables>();
  #traits: (Traits | null | undefined)[] | undefined;
  #senders: Map<number, number[]> | undefined;
  #peers: Peers | undefined;
  #linked: LinkedSteps | undefined;
  #places: Places | undefined;
  #deaths: Deaths | undefined;
  #ranks: number[] | undefined;

  constructor(step: StepState) {
    this.step = step;
    this.members = new MemberIndex(step);
  }

  get peers(): Peers {
    return (this.#peers ??= new Peers(this.step, this.wants));
  }

  get wanted(): Wanted | undefined {
    return this.step.outlines.count > 0 ? this.wants.list() : undefined;
  }

  get deaths(): Deaths {
    return (this.#deaths ??= deathsOf(this.step));
  }

  get linked(): LinkedSteps {
    return (this.#linked ??= new LinkedSteps(this.step));
  }

  get places(): Places {
    return (this.#places ??= new Places(this.step));
  }

  /** The rank's tables, if they are current and its host still reports. What is asked of every rank should ask `traits` or `entry`. */
  tables(rank: number): RankTables | null {
    if (!this.traits(rank)) return null;
    const { step, places } = this;
    const outline = step.outlines.outline(rank);
    if (outline) return new OutlineTables(step, places, rank, outline);
    const detail = step.details.get(rank)?.detail;
    return detail ? remember(this.#tables, rank, () => new RankTables(places.placed(detail))) : null;
  }

  /** For a rule that reads the rank's recent operations and sizes, which an outline leaves out. */
  wantWhole(rank: number): void {
    if (this.step.outlines.outline(rank)) this.wants.ranks.add(rank);
  }

  traits(rank: number): Traits | null {
    const known = (this.#traits ??= blankList(this.step.ranks.size));
    const traits = known[rank];
    if (traits !== undefined || rank < 0 || rank >= known.length) return traits ?? null;
    return (known[rank] = (stateOf(this.step, rank) !== 'unknown' && currentTraits(this.step, rank)) || null);
  }

  /** Nothing unless it has `tables`, and they came as an outline. */
  outline(rank: number): Outline | undefined {
    return this.traits(rank) ? this.step.outlines.outline(rank) : undefined;
  }

  /** What its `tables` say of a communicator. */
  entry(rank: number, id: string | null): CommunicatorEntry | undefined {
    const outline = this.outline(rank);
    if (!outline) return this.tables(rank)?.communicator(id);
    const row = this.step.outlines.rowWithId(rank, id);
    return row < 0 ? undefined : outline.shared.communicators[row];
  }

  /** The ranks whose `traits` pass a test, which like ranks take once. */
  ranksWhere(isWanted: (traits: Traits) => boolean): number[] {
    return ranksWhere(this.step, isWanted).filter((rank) => this.traits(rank));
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
    for (const sender of this.ranksWhere(() => true)) {
      for (const peer of this.tables(sender)?.destinations() ?? [])
        remember(senders, peer, () => []).push(sender);
    }
    return senders;
  }
}
