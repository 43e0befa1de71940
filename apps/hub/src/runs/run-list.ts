import {
  categoriesOf,
  isListingOf,
  isLive,
  isRunOf,
  runListing,
  searchTextOf,
  type RunListing,
  type RunState,
} from '@rankwatch/core';
import { withShortCommand, type RunQuery, type RunStore } from '../store/run-store.ts';

/** Newest first. The first page also has every running run, so that newer ones cannot hide a stuck job. */
export async function listRuns(
  store: RunStore,
  inMemory: () => RunState[],
  query: RunQuery,
): Promise<RunListing[]> {
  const { owner, before = Infinity, limit, words = [], category } = query;
  const stored = await store.list(query);
  const held = inMemory();
  const heldIds = new Set(held.flatMap((run) => (run.isRecording ? [] : run.meta.id)));
  const current = held
    .filter((run) => (owner === null || run.owner === owner) && run.meta.startedAt < before)
    .filter((run) => isRunOf(run, query))
    .flatMap((run) => {
      const listing = withShortCommand(runListing(run));
      const text = words.length > 0 ? searchTextOf(run, listing) : '';
      const isOfCategory = !category || categoriesOf(listing).includes(category);
      const isFound = words.every((word) => text.includes(word));
      return isOfCategory && isFound && isListingOf(listing, query) ? listing : [];
    });
  return [...current, ...stored.filter(({ id }) => !heldIds.has(id))]
    .toSorted((a, b) => b.startedAt - a.startedAt)
    .filter((run, index) => index < limit || (before === Infinity && isLive(run)));
}
