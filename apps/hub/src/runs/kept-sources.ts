import { applyEvent, bytesOfEvent, readSources, sumOf, type RunEvent, type RunState } from '@rankwatch/core';

/** The source lines of runs that have left memory. They are never stored, so they last until the hub stops or needs the room. */
export class KeptSources {
  readonly #maxBytes: number;
  readonly #byRun = new Map<string, { events: RunEvent[]; bytes: number }>();
  #bytes = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  keep(run: RunState): void {
    if (run.sources.size === 0) return;
    const events = readSources(run, 0);
    const bytes = sumOf(events, bytesOfEvent);
    this.#forget(keyOf(run));
    this.#byRun.set(keyOf(run), { events, bytes });
    this.#bytes += bytes;
    for (const oldest of this.#byRun.keys()) {
      if (this.#bytes <= this.#maxBytes) break;
      this.#forget(oldest);
    }
  }

  restore(run: RunState): void {
    for (const event of this.#byRun.get(keyOf(run))?.events ?? []) applyEvent(run, event);
  }

  #forget(key: string): void {
    this.#bytes -= this.#byRun.get(key)?.bytes ?? 0;
    this.#byRun.delete(key);
  }
}

/** Once a run has been deleted, somebody else can use its id. */
const keyOf = ({ meta, owner }: RunState): string => `${meta.id} ${owner}`;
