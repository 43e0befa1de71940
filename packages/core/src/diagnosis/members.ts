/**
 * Who belongs to a communicator. A probe does no work that grows with a communicator's size, so for most it publishes only
 * its own index, and the members are joined here from all ranks' tables.
 */
import { countUp } from '../collections/lists.ts';
import { remember } from '../collections/memo.ts';
import { membersOf, type Communicator } from '../model/detail.ts';
import type { StepState } from '../state/step-state.ts';

export interface Members {
  /** World ranks. They are in communicator order if none is unknown. */
  known: number[];
  /** Members whose tables have not arrived. Each may be any rank, and may do anything. */
  unknownCount: number;
}

/** The entries of one id, and whose they are. */
interface Listing {
  ranks: number[];
  entries: Communicator[];
}

/** Reads all tables once, and only if some communicator needs it. Valid until the run changes. */
export class MemberIndex {
  readonly #step: StepState;
  readonly #published = new Map<string, Members>();
  readonly #joined = new Map<string, Members>();
  #listings: Map<string, Listing> | undefined;

  constructor(step: StepState) {
    this.#step = step;
  }

  /** Nothing where the rank could publish neither the members nor its index. */
  of(communicator: Communicator): Members | undefined {
    const { id, members, index, size } = communicator;
    if (members)
      return remember(this.#published, id, () => ({ known: membersOf(communicator) ?? [], unknownCount: 0 }));
    if (index === null) return undefined;
    return remember(this.#joined, id, () => join((this.#listings ??= listEntries(this.#step)).get(id), size));
  }
}

/** A communicator's world ranks in its own order, or null unless all of them are known. */
export function joinedMembers(step: StepState, communicator: Communicator): number[] | null {
  const members = new MemberIndex(step).of(communicator);
  return members?.unknownCount === 0 ? members.known : null;
}

/** Membership never changes, so out-of-date tables count. One that was read during a write may mix two entries. */
function listEntries(step: StepState): Map<string, Listing> {
  const listings = new Map<string, Listing>();
  for (const [rank, { detail }] of step.details) {
    if (!detail.stable) continue;
    for (const entry of detail.communicators) {
      const listing = remember(listings, entry.id, () => ({ ranks: [], entries: [] }));
      listing.ranks.push(rank);
      listing.entries.push(entry);
    }
  }
  return listings;
}

/** Entries that contradict each other mean that two communicators share the id, so none of them is trusted. */
function join(listing: Listing | undefined, size: number): Members {
  const untrusted = { known: [], unknownCount: Math.max(size, 1) };
  if (!listing) return untrusted;
  const byIndex = new Map<number, number>();
  for (const [row, { index, size: claimed }] of listing.entries.entries()) {
    const rank = listing.ranks[row] ?? 0;
    if (claimed !== size) return untrusted;
    if (index === null) continue;
    // One rank's entries are next to each other.
    if (index + 1 > size || byIndex.has(index) || listing.ranks[row - 1] === rank) return untrusted;
    byIndex.set(index, rank);
  }
  if (byIndex.size < size) return { known: [...byIndex.values()], unknownCount: size - byIndex.size };
  return { known: countUp(byIndex.size).map((index) => byIndex.get(index) ?? 0), unknownCount: 0 };
}
