/**
 * Who belongs to a communicator. A probe does no work that grows with a communicator's size, so for most it publishes only
 * its own index, and the members are joined here from all ranks' tables.
 */
import { remember } from '../collections/memo.ts';
import { membersOf, type Communicator } from '../model/detail.ts';
import { ranksWhere, type StepState } from '../state/step-state.ts';

export interface Members {
  /** World ranks. They are in communicator order if none is unknown. */
  known: number[];
  /** Members whose tables have not arrived. Each may be any rank, and may do anything. */
  unknownCount: number;
}

/** The ranks that list one id, and what they say of it. */
interface Listing {
  ranks: number[];
  indexes: (number | null)[];
  /** NaN where they disagree on it. */
  size: number;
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

/** Membership never changes, so out-of-date tables count. One that was read during a write may mix two entries. */
function listEntries(step: StepState): Map<string, Listing> {
  const { outlines, details } = step;
  const listings = new Map<string, Listing>();
  function note(rank: number, id: string, index: number | null, size: number): void {
    const listing = listings.get(id) ?? remember(listings, id, () => ({ ranks: [], indexes: [], size }));
    listing.ranks.push(rank);
    listing.indexes.push(index);
    if (size !== listing.size) listing.size = NaN;
  }
  for (const rank of ranksWhere(step, ({ stable }) => stable)) {
    const shared = outlines.outline(rank)?.shared.communicators;
    if (!shared)
      for (const { id, index, size } of details.get(rank)?.detail.communicators ?? [])
        note(rank, id, index, size);
    for (let row = 0; shared && row < shared.length; row++)
      note(rank, outlines.idAt(rank, row) ?? '', outlines.indexAt(rank, row), shared[row]?.size ?? 0);
  }
  return listings;
}

/** Entries that contradict each other mean that two communicators share the id, so none of them is trusted. */
function join(listing: Listing | undefined, size: number): Members {
  const untrusted = { known: [], unknownCount: Math.max(size, 1) };
  if (listing?.size !== size) return untrusted;
  const { ranks, indexes } = listing;
  // One rank's entries are next to each other.
  if (indexes.some((index, row) => index !== null && (index + 1 > size || ranks[row - 1] === ranks[row])))
    return untrusted;
  const known = ranks.filter((_, row) => indexes[row] !== null);
  const places = Int32Array.from(indexes.filter((index) => index !== null));
  if (places.toSorted().some((place, row, sorted) => place === sorted[row - 1])) return untrusted;
  if (known.length < size) return { known, unknownCount: size - known.length };
  const inOrder = known.slice();
  places.forEach((place, row) => (inOrder[place] = known[row] ?? 0));
  return { known: inOrder, unknownCount: 0 };
}
