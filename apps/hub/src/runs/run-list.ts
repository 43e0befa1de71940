import {
  categoriesOf,
  isListingOf,
  isLive,
  isOpen,
  isRunOf,
  searchTextOf,
  statusOf,
  type RunListing,
  type RunState,
} from '@rankwatch/core';
import type { RunQuery, RunStore } from '../store/run-store.ts';
import { steadyListing } from './steady-listing.ts';

export interface ListQuery extends RunQuery {
  /** Is given the stuck runs that match, and returns the ids of those to list. By default, all are. */
  chooseStuck?: (stuck: RunState[]) => string[];
}

function matches(run: RunState, listing: RunListing, query: RunQuery): boolean {
  const { words = [], category } = query;
  const text = words.length > 0 ? searchTextOf(run, listing) : '';
  const isOfCategory = !category || categoriesOf(listing).includes(category);
  return isOfCategory && isListingOf(listing, query) && words.every((word) => text.includes(word));
}

function withChosenStuck(runs: RunState[], query: ListQuery): RunState[] {
  const { chooseStuck, words = [], category = 'finding', verdict } = query;
  if (!chooseStuck) return runs;
  const stuck = new Set(runs.filter((run) => run.findings.some(isOpen) && isLive({ status: statusOf(run) })));
  // Thousands may be stuck, so they get listings only if the query needs those.
  const doAllMatch =
    words.length === 0 && verdict === undefined && (category === 'finding' || category === 'live');
  const chosen = new Set(
    chooseStuck([...stuck].filter((run) => doAllMatch || matches(run, steadyListing(run), query))),
  );
  return runs.filter((run) => !stuck.has(run) || chosen.has(run.meta.id));
}

/** Newest first. The first page also has every running run, so that newer ones cannot hide a stuck job. */
export async function listRuns(
  store: RunStore,
  inMemory: () => RunState[],
  isLiveRun: (id: string) => boolean,
  query: ListQuery,
): Promise<RunListing[]> {
  const { chooseStuck: _, ...storeQuery } = query;
  const { owner, before = Infinity, limit, liveLimit = Infinity, category } = query;
  const stored = await store.list(storeQuery);
  const candidates = inMemory()
    .filter((run) => category !== 'finding' || run.findings.some(isOpen))
    .filter(
      (run) => (owner === null || run.owner === owner) && run.meta.startedAt < before && isRunOf(run, query),
    )
    .toSorted((a, b) => b.meta.startedAt - a.meta.startedAt);

  const current: RunListing[] = [];
  const pinned = new Set<RunListing>();
  let liveRoom = liveLimit;
  for (const run of withChosenStuck(candidates, query)) {
    const hasFinding = run.findings.some(isOpen);
    const mayBePinned = before === Infinity && !run.end && (liveRoom > 0 || hasFinding);
    if (current.length >= limit && !mayBePinned) continue;
    const listing = steadyListing(run);
    if (!matches(run, listing, query)) continue;
    current.push(listing);
    if (!mayBePinned || !isLive(listing)) continue;
    pinned.add(listing);
    if (listing.findingKind === null) liveRoom--;
  }
  return [...current, ...stored.filter(({ id }) => !isLiveRun(id))]
    .toSorted((a, b) => b.startedAt - a.startedAt)
    .filter((run, index) => index < limit || pinned.has(run));
}
