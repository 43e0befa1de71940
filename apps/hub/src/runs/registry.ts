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
import type { Logger } from 'pino';
import { createQueue } from '../queue.ts';
import { packRecording, unpackRecording } from '../store/recording-file.ts';
import { withShortCommand, type RunQuery, type RunStore } from '../store/run-store.ts';
import { LiveRun, type LiveRunOptions } from './live-run.ts';

const MAX_LIVE_RUNS = 4096;
/** Stored runs kept unpacked, for the pages that have them open. */
const CACHED_RUNS = 8;
/** After a restart, the runs that were live stay unpacked this long, for their agents to resume. */
const RESUME_WITHIN_MS = 30_000;

export interface RegistryOptions {
  store: RunStore;
  log: Logger;
  onEvent?: LiveRunOptions['onEvent'] | undefined;
}

/** Every run of a hub: the live ones from memory, the others from the store. */
export interface Registry {
  /** Starts a run, or brings back a stored one that its agent resumes. It is open to the agents that it was launched on. */
  open(meta: RunMeta, owner: string, standingHost?: string): Promise<LiveRun>;
  live(id: string): LiveRun | undefined;
  /** The id of the benchmark that the host is running. */
  benchmarkOn(host: string): string | undefined;
  find(id: string): Promise<RunState | undefined>;
  liveStates(): RunState[];
  /** The runs that the host's agent was asked for, and has not ended. */
  launchedOn(host: string): Promise<RunState[]>;
  /** Why the last attempt to store a run failed, until one succeeds. */
  readonly storeProblem: string | undefined;
  /** Newest first. The first page also has every running run, so that newer ones cannot hide a stuck job. */
  list(query: RunQuery): Promise<RunListing[]>;
  /** Stores a recording, unless the hub knows more of that run already. */
  adopt(recorded: RunState): Promise<void>;
  /** A note that the store refuses is not kept, so that its writer knows. */
  addNote(run: RunState, note: Note): Promise<void>;
  tick(elapsedMs: number): void;
  close(): Promise<void>;
}

export async function createRegistry({ store, log, onEvent = () => {} }: RegistryOptions): Promise<Registry> {
  const live = new Map<string, LiveRun>();
  const cache = new Map<string, RunState>();
  let lastFailure: string | undefined;
  const interrupted = await store.runningIds();
  let upMs = 0;

  const inOrder = createQueue();

  function write(state: RunState): Promise<void> {
    const listing = withShortCommand(runListing(state));
    const entry = { listing, searchText: searchTextOf(state, listing), chunk: packRecording(state) };
    return inOrder(async () => {
      await store.write([{ ...entry, steps: [], findings: [], replaces: true }]);
      if (!isLive(listing)) await store.prune();
    });
  }

  async function load(id: string): Promise<RunState | undefined> {
    const bytes = await inOrder(() => store.read(id));
    try {
      return bytes && unpackRecording(bytes);
    } catch (error) {
      if (!(error instanceof RankwatchError)) throw error;
      await store.setAside(id, error.message);
      return undefined;
    }
  }

  async function save(state: RunState): Promise<boolean> {
    try {
      await write(state);
      if (lastFailure !== undefined) log.info('runs are stored again');
      lastFailure = undefined;
    } catch (error) {
      if (lastFailure !== messageOf(error))
        log.error(
          { run: state.meta.id, err: error },
          'cannot store runs, and will keep trying; nothing is lost while the hub runs',
        );
      lastFailure = messageOf(error);
    }
    return lastFailure === undefined;
  }

  async function stored(id: string): Promise<RunState | undefined> {
    const loaded = cache.get(id) ?? (await load(id));
    const state = cache.get(id) ?? loaded;
    cache.delete(id);
    if (state) cache.set(id, state);
    trimCache();
    return state;
  }

  function trimCache(): void {
    const room = CACHED_RUNS + (upMs < RESUME_WITHIN_MS ? interrupted.length : 0);
    for (const id of cache.keys()) if (cache.size > room) cache.delete(id);
  }

  const find = async (id: string): Promise<RunState | undefined> => live.get(id)?.state ?? stored(id);

  /** A recording without an end is news only if it has facts that the hub lacks, and no agent is there to send them. */
  async function isNews({ meta, end, hosts }: RunState): Promise<boolean> {
    if (end !== null) return true;
    if (live.get(meta.id)?.hasAgent) return false;
    const held = (await find(meta.id))?.hostsByName;
    return hosts.some(({ name, seq }) => seq > (held?.get(name)?.seq ?? 0));
  }

  // Saved again as loaded, with their hosts silent: they are not running until an agent says so.
  for (const id of interrupted) {
    const state = await stored(id);
    if (state) await save(state);
  }

  return {
    async open(meta, owner, standingHost) {
      const found = await find(meta.id);
      const state = live.get(meta.id)?.state ?? found ?? createRunState(meta, owner);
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
    async launchedOn(host) {
      const ids = new Set([...live.keys(), ...(await store.idsLaunchedOn(host))]);
      return (await Promise.all([...ids].map(find)))
        .flatMap((run) => run ?? [])
        .filter((run) => launchedOn(run).includes(host));
    },
    get storeProblem() {
      return lastFailure;
    },
    async list(query) {
      const listed = await store.list(query);
      const { owner, before = Infinity, limit, words = [], category } = query;
      const current = [...live.values()]
        .filter(({ state }) => (owner === null || state.owner === owner) && state.meta.startedAt < before)
        .flatMap(({ state }) => {
          const listing = withShortCommand(runListing(state));
          const text = words.length > 0 ? searchTextOf(state, listing) : '';
          const isOfCategory = !category || categoriesOf(listing).includes(category);
          return isOfCategory && words.every((word) => text.includes(word)) ? listing : [];
        });
      const past = listed.filter(({ id }) => !live.has(id));
      return [...current, ...past]
        .toSorted((a, b) => b.startedAt - a.startedAt)
        .filter((run, index) => index < limit || (before === Infinity && isLive(run)));
    },
    async adopt(recorded) {
      const { id } = recorded.meta;
      const known = await inOrder(() => store.listing(id));
      if (known && (known.endedAt !== null || !(await isNews(recorded)))) return;
      const notes = known ? ((await find(id))?.notes ?? []) : recorded.notes;
      await write({ ...recorded, isLaunched: false, owner: known?.owner ?? recorded.owner, notes });
      live.delete(id);
      cache.delete(id);
    },
    async addNote(run, note) {
      const noted = { ...run };
      applyEvent(noted, { type: 'note', note });
      await write(noted);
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
    async close() {
      await Promise.all([...live.values()].map((run) => save(run.state)));
    },
  };
}
