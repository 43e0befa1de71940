import {
  applyEvent,
  categoriesOf,
  createRunState,
  searchTextOf,
  type Note,
  messageOf,
  RankwatchError,
  runListing,
  isLive,
  launchedOn,
  type RunListing,
  type RunMeta,
  type RunState,
} from '@rankwatch/core';
import type { RunQuery, RunStore } from '../store/run-store.ts';
import { LiveRun, type LiveRunOptions } from './live-run.ts';

const MAX_LIVE_RUNS = 4096;
/** Stored runs kept unpacked, for the pages that have them open. */
const CACHED_RUNS = 8;
/** After a restart, the runs that were live stay unpacked this long, for their agents to resume. */
const RESUME_WITHIN_MS = 30_000;

export interface RegistryOptions {
  store: RunStore;
  log: (line: string) => void;
  onEvent?: LiveRunOptions['onEvent'] | undefined;
}

/** Every run of a hub: the live ones from memory, the others from the store. */
export interface Registry {
  /** Starts a run, or brings back a stored one that its agent resumes. It is open to the agents that it was launched on. */
  open(meta: RunMeta, owner: string, standingHost?: string): LiveRun;
  live(id: string): LiveRun | undefined;
  /** The id of the benchmark that the host is running. */
  benchmarkOn(host: string): string | undefined;
  find(id: string): RunState | undefined;
  liveStates(): RunState[];
  /** The runs that the host's agent was asked for, and has not ended. */
  launchedOn(host: string): RunState[];
  /** Why the last attempt to store a run failed, until one succeeds. */
  readonly storeProblem: string | undefined;
  /** Newest first. The first page also has every running run, so that newer ones cannot hide a stuck job. */
  list(query: RunQuery): RunListing[];
  /** Stores a recording, unless the hub knows more of that run already. */
  adopt(recorded: RunState): void;
  /** A note that the store refuses is not kept, so that its writer knows. */
  addNote(run: RunState, note: Note): void;
  tick(elapsedMs: number): void;
  close(): void;
}

export function createRegistry({ store, log, onEvent = () => {} }: RegistryOptions): Registry {
  const live = new Map<string, LiveRun>();
  const cache = new Map<string, RunState>();
  let lastFailure: string | undefined;
  const interrupted = store.runningIds();
  let upMs = 0;

  function save(state: RunState): boolean {
    try {
      store.save(state);
      if (state.end) store.prune();
      if (lastFailure !== undefined) log('runs are stored again');
      lastFailure = undefined;
    } catch (error) {
      if (lastFailure !== messageOf(error))
        log(
          `cannot store runs, and will keep trying: ${messageOf(error)}. Nothing is lost while the hub runs.`,
        );
      lastFailure = messageOf(error);
    }
    return lastFailure === undefined;
  }

  function stored(id: string): RunState | undefined {
    const state = cache.get(id) ?? store.load(id);
    cache.delete(id);
    if (state) cache.set(id, state);
    trimCache();
    return state;
  }

  function trimCache(): void {
    const room = CACHED_RUNS + (upMs < RESUME_WITHIN_MS ? interrupted.length : 0);
    for (const id of cache.keys()) if (cache.size > room) cache.delete(id);
  }

  const find = (id: string): RunState | undefined => live.get(id)?.state ?? stored(id);

  /** A recording without an end is news only if it has facts that the hub lacks, and no agent is there to send them. */
  function isNews({ meta, end, hosts }: RunState): boolean {
    if (end !== null) return true;
    if (live.get(meta.id)?.hasAgent) return false;
    const held = (live.get(meta.id)?.state ?? stored(meta.id))?.hostsByName;
    return hosts.some(({ name, seq }) => seq > (held?.get(name)?.seq ?? 0));
  }

  // Saved again as loaded, with their hosts silent: they are not running until an agent says so.
  for (const id of interrupted) {
    const state = stored(id);
    if (state) save(state);
  }

  return {
    open(meta, owner, standingHost) {
      const state = live.get(meta.id)?.state ?? stored(meta.id) ?? createRunState(meta, owner);
      const asked = state.job ? [state.job] : (state.bench?.shares ?? []);
      if (state.owner !== owner && !(state.isLaunched && asked.some(({ host }) => host === standingHost)))
        throw new RankwatchError('forbidden', `run ${meta.id} belongs to somebody else`);
      if (!live.has(meta.id) && live.size >= MAX_LIVE_RUNS) {
        throw new RankwatchError('unavailable', `the hub is at its limit of ${MAX_LIVE_RUNS} live runs`);
      }
      const run = live.get(meta.id) ?? new LiveRun({ state, save, onEvent });
      live.set(meta.id, run);
      cache.delete(meta.id);
      return run;
    },
    live: (id) => live.get(id),
    benchmarkOn: (host) => [...live.values()].find((run) => run.occupies(host))?.state.meta.id,
    find,
    liveStates: () => [...live.values()].map(({ state }) => state),
    launchedOn(host) {
      const ids = new Set([...live.keys(), ...store.idsLaunchedOn(host)]);
      return [...ids].flatMap((id) => find(id) ?? []).filter((run) => launchedOn(run).includes(host));
    },
    get storeProblem() {
      return lastFailure;
    },
    list(query) {
      const { owner, before = Infinity, limit, words = [], category } = query;
      const current = [...live.values()]
        .filter(({ state }) => (owner === null || state.owner === owner) && state.meta.startedAt < before)
        .flatMap(({ state }) => {
          const listing = runListing(state);
          const text = words.length > 0 ? searchTextOf(state, listing) : '';
          const isOfCategory = !category || categoriesOf(listing).includes(category);
          return isOfCategory && words.every((word) => text.includes(word)) ? listing : [];
        });
      const past = store.list(query).filter(({ id }) => !live.has(id));
      return [...current, ...past]
        .toSorted((a, b) => b.startedAt - a.startedAt)
        .filter((run, index) => index < limit || (before === Infinity && isLive(run)));
    },
    adopt(recorded) {
      const { id } = recorded.meta;
      const known = store.listing(id);
      if (known && (known.endedAt !== null || !isNews(recorded))) return;
      const notes = known ? (find(id)?.notes ?? []) : recorded.notes;
      store.save({ ...recorded, isLaunched: false, owner: known?.owner ?? recorded.owner, notes });
      store.prune();
      live.delete(id);
      cache.delete(id);
    },
    addNote(run, note) {
      const noted = { ...run };
      applyEvent(noted, { type: 'note', note });
      store.save(noted);
      applyEvent(run, { type: 'note', note });
    },
    tick(elapsedMs) {
      upMs += elapsedMs;
      trimCache();
      for (const [id, run] of live) {
        run.tick(elapsedMs, live.size);
        if (run.isDormant) live.delete(id);
      }
    },
    close() {
      for (const run of live.values()) save(run.state);
    },
  };
}
