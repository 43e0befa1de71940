import {
  categoriesOf,
  isListingOf,
  isLive,
  isOpen,
  isRunOf,
  searchTextOf,
  type RunListing,
  type RunState,
} from '@rankwatch/core';
import type { RunQuery, RunStore } from '../store/run-store.ts';
import { steadyListing } from './steady-listing.ts';

/** Newest first. The first page also has every running run, so that newer ones cannot hide a stuck job. */
export async function listRuns(
  store: RunStore,
  inMemory: () => RunState[],
  query: RunQuery,
): Promise<RunListing[]> {
  const { owner, before = Infinity, limit, liveLimit = Infinity, words = [], category } = query;
  const stored = await store.list(query);
  const held = inMemory();
  const heldIds = new Set(held.flatMap((run) => (run.isRecording ? [] : run.meta.id)));
  const candidates = held
    .filter(
      (run) => (owner === null || run.owner === owner) && run.meta.startedAt < before && isRunOf(run, query),
    )
    .toSorted((a, b) => b.meta.startedAt - a.meta.startedAt);

  const current: RunListing[] = [];
  const pinned = new Set<RunListing>();
  let liveRoom = liveLimit;
  for (const run of candidates) {
    const hasFinding = run.findings.some(isOpen);
    if (category === 'finding' && !hasFinding) continue;
    const mayBePinned = before === Infinity && !run.end && (liveRoom > 0 || hasFinding);
    if (current.length >= limit && !mayBePinned) continue;
    const listing = steadyListing(run);
    const text = words.length > 0 ? searchTextOf(run, listing) : '';
    const isOfCategory = !category || categoriesOf(listing).includes(category);
    if (!isOfCategory || !isListingOf(listing, query) || !words.every((word) => text.includes(word)))
      continue;
    current.push(listing);
    if (!mayBePinned || !isLive(listing)) continue;
    pinned.add(listing);
    if (listing.findingKind === null) liveRoom--;
  }
  return [...current, ...stored.filter(({ id }) => !heldIds.has(id))]
    .toSorted((a, b) => b.startedAt - a.startedAt)
    .filter((run, index) => index < limit || pinned.has(run));
}
