import { isDeepStrictEqual } from 'node:util';
import { limits, RankwatchError } from '@rankwatch/core';
import { nextTime, parseSweep, type Sweep } from '@rankwatch/core/sweeps';
import type { StoredSweep, SweepStore } from '../store/sweep-store.ts';

/** How many of its earlier names a sweep remembers. */
const FORMER_NAMES = 20;

export interface Definition {
  text: string;
  /** For a command whose file names none. */
  directory?: string | null | undefined;
}

/** A schedule that names no time zone goes by the hub's. */
export function readDefinition({ text, directory = null }: Definition, isStored = false): Sweep {
  const sweep = parseSweep(text, Intl.DateTimeFormat().resolvedOptions().timeZone, isStored);
  return { ...sweep, directory: sweep.directory ?? directory };
}

/** The sweeps that a hub knows. A change is stored before it shows, so changes must not overlap: `Sweeps` queues them. */
export class Catalog {
  readonly #store: SweepStore;
  readonly #sweeps: Map<string, StoredSweep>;
  readonly #read = new Map<string, { text: string; directory: string | null; sweep: Sweep }>();

  constructor(store: SweepStore, stored: StoredSweep[]) {
    this.#store = store;
    this.#sweeps = new Map(stored.map((sweep) => [sweep.name, sweep]));
  }

  all(): StoredSweep[] {
    return [...this.#sweeps.values()].toSorted((a, b) => a.name.localeCompare(b.name));
  }

  find(name: string): StoredSweep | undefined {
    return this.#sweeps.get(name);
  }

  get(name: string): StoredSweep {
    const sweep = this.find(name);
    if (sweep) return sweep;
    const renamed = this.#renamedFrom(name)[0];
    const hint = renamed ? `; it has been renamed to ${renamed.name}` : '';
    throw new RankwatchError('not-found', `there is no sweep ${name}${hint}`);
  }

  /** The sweep that a link means. It may have been renamed since, and its name given to another, so the link's run decides. */
  async linkedTo(name: string, run?: string): Promise<StoredSweep> {
    const renamed = this.#renamedFrom(name);
    const holder = renamed.length > 0 && run !== undefined && (await this.#store.run(run))?.sweep;
    return renamed.find((each) => each.name === holder) ?? this.find(name) ?? renamed[0] ?? this.get(name);
  }

  /** Nothing for one that holds only what was imported. */
  definitionOf({ name, text, directory }: StoredSweep): Sweep | undefined {
    if (text === null) return undefined;
    const known = this.#read.get(name);
    const sweep =
      known?.text === text && known.directory === directory
        ? known.sweep
        : readDefinition({ text, directory }, true);
    this.#read.set(name, { text, directory, sweep });
    return sweep;
  }

  async ensure(name: string, owner: string): Promise<StoredSweep> {
    if (!this.find(name) && this.#sweeps.size >= limits.sweeps)
      throw new RankwatchError('unavailable', `the hub is at its limit of ${limits.sweeps} sweeps`);
    const blank = {
      formerNames: [],
      text: null,
      directory: null,
      isAdded: false,
      isPaused: false,
      dueAt: null,
      acceptances: [],
      carried: [],
      announced: [],
      earlierText: null,
      earlierRegressions: null,
    };
    return this.find(name) ?? this.#put({ name, owner, ...blank });
  }

  change(name: string, changes: Partial<StoredSweep>): Promise<StoredSweep> {
    return this.#put({ ...this.get(name), ...changes });
  }

  /** Makes the changes, and has the schedule go on from now. */
  reschedule(name: string, changes: Partial<StoredSweep> = {}): Promise<StoredSweep> {
    return this.#put(this.#scheduled({ ...this.get(name), ...changes }));
  }

  /** A run that is due stays due, unless the changes bring another schedule. */
  async rename(from: string, name: string, changes: Partial<StoredSweep>): Promise<StoredSweep> {
    const old = this.get(from);
    if (this.find(name))
      throw new RankwatchError('usage', `there is a sweep ${name} already; choose another name`);
    const formerNames = [...old.formerNames.filter((each) => each !== name), from].slice(-FORMER_NAMES);
    const changed = { ...old, ...changes, name, formerNames };
    const isAsDue =
      old.dueAt !== null &&
      isDeepStrictEqual(this.definitionOf(old)?.schedule, this.definitionOf(changed)?.schedule);
    const sweep = isAsDue ? changed : this.#scheduled(changed);
    await this.#store.rename(from, sweep);
    this.#sweeps.delete(from);
    this.#read.delete(from);
    this.#sweeps.set(name, sweep);
    return sweep;
  }

  async remove(name: string): Promise<void> {
    await this.#store.remove(this.get(name).name);
    this.#sweeps.delete(name);
    this.#read.delete(name);
  }

  #renamedFrom(name: string): StoredSweep[] {
    return this.all().filter(({ formerNames }) => formerNames.includes(name));
  }

  #scheduled(sweep: StoredSweep): StoredSweep {
    const schedule = sweep.isAdded && !sweep.isPaused && this.definitionOf(sweep)?.schedule;
    return { ...sweep, dueAt: schedule ? nextTime(schedule, Date.now()) : null };
  }

  async #put(sweep: StoredSweep): Promise<StoredSweep> {
    await this.#store.save(sweep);
    this.#sweeps.set(sweep.name, sweep);
    return sweep;
  }
}
