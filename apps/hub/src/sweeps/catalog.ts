import { limits, RankwatchError } from '@rankwatch/core';
import { companyOf, nextTime, parseSweep, type Sweep } from '@rankwatch/core/sweeps';
import type { StoredSweep, SweepStore } from '../store/sweep-store.ts';

export interface Definition {
  text: string;
  /** For a command whose file names none. */
  directory?: string | null | undefined;
}

/** A schedule that names no time zone goes by the hub's. */
export function readDefinition({ text, directory = null }: Definition): Sweep {
  const sweep = parseSweep(text, Intl.DateTimeFormat().resolvedOptions().timeZone);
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
    throw new RankwatchError('not-found', `there is no sweep ${name}`);
  }

  /** Nothing for one that holds only what was imported. */
  definitionOf({ name, text, directory }: StoredSweep): Sweep | undefined {
    if (text === null) return undefined;
    const known = this.#read.get(name);
    const sweep =
      known?.text === text && known.directory === directory
        ? known.sweep
        : readDefinition({ text, directory });
    this.#read.set(name, { text, directory, sweep });
    return sweep;
  }

  async ensure(name: string, owner: string): Promise<StoredSweep> {
    if (!this.find(name) && this.#sweeps.size >= limits.sweeps)
      throw new RankwatchError('unavailable', `the hub is at its limit of ${limits.sweeps} sweeps`);
    const blank = {
      text: null,
      directory: null,
      isAdded: false,
      isPaused: false,
      dueAt: null,
      regressions: [],
      company: companyOf([]),
      baselines: [],
    };
    return this.find(name) ?? this.#put({ name, owner, ...blank });
  }

  change(name: string, changes: Partial<StoredSweep>): Promise<StoredSweep> {
    return this.#put({ ...this.get(name), ...changes });
  }

  /** Makes the changes, and has the schedule go on from now. */
  reschedule(name: string, changes: Partial<StoredSweep> = {}): Promise<StoredSweep> {
    const changed = { ...this.get(name), ...changes };
    const schedule = changed.isAdded && !changed.isPaused && this.definitionOf(changed)?.schedule;
    return this.#put({ ...changed, dueAt: schedule ? nextTime(schedule, Date.now()) : null });
  }

  async remove(name: string): Promise<void> {
    await this.#store.remove(this.get(name).name);
    this.#sweeps.delete(name);
    this.#read.delete(name);
  }

  async #put(sweep: StoredSweep): Promise<StoredSweep> {
    await this.#store.save(sweep);
    this.#sweeps.set(sweep.name, sweep);
    return sweep;
  }
}
