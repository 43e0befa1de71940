import type { Logger } from 'pino';
import {
  BenchCoordinator,
  Coordinator,
  Mirror,
  type CoordinatorOptions,
  type DiagnosisPort,
  type LiveRun,
} from '@rankwatch/coordinator';
import {
  applyEvent,
  benchOf,
  bytesOfRun,
  createRunState,
  fromHostTime,
  isHubEvent,
  isLost,
  isOfTime,
  isSiteRun,
  launchedOn,
  limits,
  ranksOfRun,
  RankwatchError,
  readLog,
  readSources,
  sumOf,
  type Note,
  type RunEvent,
  type RunListing,
  type RunState,
} from '@rankwatch/core';
import { unpackRecording } from '../store/recording-file.ts';
import type { RunStore } from '../store/run-store.ts';
import { KeptSources } from './kept-sources.ts';
import { listRuns, type ListQuery } from './run-list.ts';
import { entryOf, RunWriter } from './run-writer.ts';

/** Stored runs kept unpacked, for the pages that have them open. The last is kept whatever its size. */
const CACHE = { runs: 8, bytes: 64 * 2 ** 20, ranks: limits.ranksPerRun };

/** Samples alone are saved this often, or less on a hub with so many runs that it would do little else. */
const SAVE_SAMPLES_EVERY_MS = { atLeast: 5000, forEachRun: 100 };

/** A later one of these soon replaces a lost one. Any other event is saved at the next tick. */
const PASSING_EVENTS: ReadonlySet<RunEvent['type']> = new Set([
  'host',
  'samples',
  'history',
  'time',
  'time-total',
  'output',
  'checkpoint',
]);

/** An advisory of time is reworded whenever its figures move, and a hub that has lost one finds it again. */
const isPassing = (event: RunEvent): boolean =>
  event.type === 'advisory' ? isOfTime(event.advisory) : PASSING_EVENTS.has(event.type);

/** After a restart, the runs that were live stay unpacked this long, for their agents to resume. */
const RESUME_WITHIN_MS = 30_000;

interface Held {
  live: LiveRun;
  /** Until it is next saved. */
  savesInMs: number;
  /** Until it may leave memory with nobody reporting on it. */
  staysForMs: number;
  /** A reporter waits to hear that it is saved. */
  isAwaited: boolean;
}

export interface RegistryOptions {
  store: RunStore;
  log: Logger;
  onEvent: (event: RunEvent, run: RunState) => void;
  diagnosis?: DiagnosisPort;
  coordinateSiteRun: (options: CoordinatorOptions) => LiveRun;
}

/** Every run of a hub: the live ones from memory, the others from the store. */
export class Registry {
  readonly #options: RegistryOptions;
  readonly #writer: RunWriter;
  readonly #held = new Map<string, Held>();
  readonly #cache = new Map<string, RunState>();
  readonly #sources = new KeptSources(limits.keptSourceBytes);
  readonly #recordings = new Map<string, RunState>();

  constructor(options: RegistryOptions) {
    this.#options = options;
    this.#writer = new RunWriter(options.store, options.log);
  }

  /** Why the last attempt to store a run failed, until one succeeds. */
  get storeProblem(): string | undefined {
    return this.#writer.problem;
  }

  get liveRuns(): LiveRun[] {
    return [...this.#held.values()].map(({ live }) => live);
  }

  /** Runs that were live when the last hub stopped are not running until somebody says so. */
  async takeUpInterrupted(): Promise<void> {
    for (const id of await this.#options.store.runningIds()) {
      const run = await this.#load(id);
      if (run) this.#hold(run).staysForMs = RESUME_WITHIN_MS;
    }
  }

  live(id: string): LiveRun | undefined {
    return this.#held.get(id)?.live;
  }

  async find(id: string): Promise<RunState | undefined> {
    const inMemory = (): RunState | undefined =>
      this.live(id)?.run ?? this.#recordings.get(id) ?? this.#cache.get(id);
    const loaded = inMemory() ?? (await this.#load(id));
    const run = inMemory() ?? loaded;
    if (run && !this.#held.has(id)) this.#remember(run);
    return run;
  }

  /** Makes a new run live, or one that `find` has just given. */
  open(run: RunState): LiveRun {
    const known = this.live(run.meta.id);
    if (known) return known;
    if (this.#held.size >= limits.liveRuns)
      throw new RankwatchError('unavailable', `the hub is at its limit of ${limits.liveRuns} live runs`);
    return this.#hold(run).live;
  }

  /** Resolves to whether it is on the disk. If not, it is tried again for as long as the hub runs. */
  save(live: LiveRun): Promise<boolean> {
    return this.#writer.save(live);
  }

  /** For a reporter that waits. A large run that was saved a moment ago is left to a later tick. */
  saveSoon(live: LiveRun): void {
    const held = this.#held.get(live.run.meta.id);
    if (held && this.#writer.isResting(live.run)) held.isAwaited = true;
    else void this.save(live);
  }

  /** For a run that turned out never to have begun. */
  async remove(id: string): Promise<void> {
    this.#release(id);
    await this.#writer.idle();
    await this.#options.store.remove(id);
  }

  /** Shows a recording as it is, and does not store it. */
  show(run: RunState): void {
    this.#recordings.set(run.meta.id, Object.assign(run, { isRecording: true }));
  }

  /** Takes in the log of a run that had no hub, unless this one holds more of it already. */
  async takeIn(recorded: RunState): Promise<void> {
    const known = await this.find(recorded.meta.id);
    const isReported = (this.live(recorded.meta.id)?.reporters.all.length ?? 0) > 0;
    const isNews =
      !known ||
      (known.isMirror &&
        !known.end &&
        (recorded.end || (!isReported && recorded.checkpoint > known.checkpoint)));
    const live =
      this.live(recorded.meta.id) ??
      this.#hold(known ?? createRunState(recorded.meta, recorded.owner, true)).live;
    if (isNews) {
      for (const event of [...readLog(recorded, 0), ...readSources(recorded, 0)])
        if (!isHubEvent(event) || (event.type === 'note' && !known)) live.apply(event);
      live.apply({ type: 'checkpoint', seq: recorded.checkpoint });
      live.apply({ type: 'contact', isLost: recorded.end === null });
    }
    if (!(await this.save(live))) throw new Error(this.storeProblem);
  }

  /** A note that the store refuses is not kept, so that its writer knows. */
  async addNote(run: RunState, note: Note): Promise<void> {
    if (run.notes.length >= limits.notesPerRun)
      throw new RankwatchError('usage', `a run can have at most ${limits.notesPerRun} notes`);
    const live = this.live(run.meta.id) ?? this.#hold(run).live;
    live.apply({ type: 'note', note });
    if (await this.save(live)) {
      if (run.isMirror) live.reporters.broadcast({ type: 'note', run: run.meta.id, note });
      return;
    }
    run.notes = run.notes.filter((each) => each !== note);
    throw new RankwatchError('unavailable', `the hub cannot store the note: ${this.storeProblem}`);
  }

  /** The runs that the host's agent was asked for, and has not ended. */
  async launchedOn(host: string): Promise<RunState[]> {
    const stored = await Promise.all(
      (await this.#options.store.idsLaunchedOn(host)).map((id) => this.find(id)),
    );
    const runs = new Map(
      [...stored.flatMap((run) => run ?? []), ...this.liveRuns.map(({ run }) => run)].map((run) => [
        run.meta.id,
        run,
      ]),
    );
    return [...runs.values()].filter((run) => launchedOn(run).includes(host));
  }

  list(query: ListQuery): Promise<RunListing[]> {
    const inMemory = (): RunState[] => [...this.liveRuns.map(({ run }) => run), ...this.#recordings.values()];
    return listRuns(this.#options.store, inMemory, (id) => this.#held.has(id), query);
  }

  /** Gives a run that an earlier release stored its rows of steps and findings. Its log stays as it is. */
  async fillRows(id: string): Promise<void> {
    const run = this.#held.has(id) ? undefined : await this.#load(id);
    if (run && !this.#held.has(id)) await this.#options.store.write([entryOf(run, 0)]);
  }

  tick(elapsedMs: number, some = this.liveRuns): void {
    const { atLeast, forEachRun } = SAVE_SAMPLES_EVERY_MS;
    for (const live of some) {
      const { run, reporters } = live;
      const { id } = run.meta;
      const held = this.#held.get(id);
      if (held?.live !== live) continue;
      try {
        live.tick(elapsedMs);
      } catch (err) {
        this.#options.log.error({ run: id, err }, `run ${id} is no longer diagnosed`);
        this.#release(id);
      }
      [held.savesInMs, held.staysForMs] = [held.savesInMs - elapsedMs, held.staysForMs - elapsedMs];
      const isDormant = reporters.count === 0 && (run.end !== null || isLost(run));
      const { isAwaited } = held;
      // A run that waits for its agents after a restart would be written whole, only to say what any hub would know of it.
      const isResuming = held.staysForMs > 0 && reporters.count === 0 && run.end === null;
      const isDue =
        !isResuming && (held.savesInMs <= 0 || isDormant || isAwaited || this.storeProblem !== undefined);
      if (this.#writer.isSaved(run) && !isAwaited) {
        // Slurm tells of the end of a site's run, whether or not its agents come back.
        const willEnd = isSiteRun(run) || (live instanceof BenchCoordinator && live.endsWithoutAgents);
        const mayLeave = isDormant && held.staysForMs <= 0 && (run.end !== null || !willEnd);
        if (mayLeave && !live.isDiagnosing && this.#release(id)) this.#remember(run);
      } else if (isDue && !this.#writer.isResting(run)) {
        // Runs that began together are not all saved together ever after.
        held.savesInMs = Math.max(atLeast, forEachRun * this.#held.size * (0.5 + Math.random() / 2));
        held.isAwaited = false;
        void this.save(live);
      }
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.liveRuns.map((live) => this.save(live)), this.#writer.idle()]);
  }

  #hold(run: RunState): Held {
    const onEvent = (event: RunEvent): void => {
      if (!isPassing(event)) held.savesInMs = 0;
      this.#options.onEvent(event, run);
    };
    const Kind = benchOf(run) ? BenchCoordinator : Coordinator;
    const held = { savesInMs: 0, staysForMs: 0, isAwaited: false };
    const coordinate = isSiteRun(run)
      ? this.#options.coordinateSiteRun
      : (options: CoordinatorOptions) => new Kind(options);
    const live = run.isMirror
      ? new Mirror(run, onEvent)
      : coordinate({ run, onEvent, diagnosis: this.#options.diagnosis });
    this.#cache.delete(run.meta.id);
    const entry = Object.assign(held, { live });
    this.#held.set(run.meta.id, entry);
    return entry;
  }

  #release(id: string): boolean {
    this.live(id)?.close?.();
    return this.#held.delete(id);
  }

  #remember(run: RunState): void {
    const wasCached = this.#cache.delete(run.meta.id);
    this.#cache.set(run.meta.id, run);
    const isFull = (): boolean =>
      this.#cache.size > CACHE.runs ||
      sumOf(this.#cache.values(), ranksOfRun) > CACHE.ranks ||
      sumOf(this.#cache.values(), bytesOfRun) > CACHE.bytes;
    for (const [id, other] of wasCached ? [] : this.#cache)
      if (id !== run.meta.id && isFull() && this.#cache.delete(id)) this.#sources.keep(other);
  }

  /** A damaged run is set aside, so that it stops no other. */
  async #load(id: string): Promise<RunState | undefined> {
    const { store } = this.#options;
    const bytes = await store.read(id);
    try {
      const run = bytes && unpackRecording(bytes);
      if (run) this.#sources.restore(run);
      if (run) this.#writer.noteLoaded(run);
      if (run && !run.end && !run.isLost) markLost(run);
      return run;
    } catch (error) {
      if (!(error instanceof RankwatchError)) throw error;
      await store.setAside(id, error.message);
      return undefined;
    }
  }
}

/** Nobody reports on a run that comes from the store. A coordinator must also trust none of its hosts until they are back. */
function markLost(run: RunState): void {
  applyEvent(run, { type: 'contact', isLost: true });
  for (const { name: host, clockMs } of run.isMirror ? [] : run.hosts)
    applyEvent(run, { type: 'host', host, clockMs: fromHostTime(clockMs), silent: true, machine: null });
}
