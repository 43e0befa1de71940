import type { HostState, RunState } from '@rankwatch/core';

/** Agents send four times a second. */
export const SILENT_AFTER_MS = 3500;

/** How long each host of a run has said nothing. */
export class Silence {
  readonly #run: RunState;
  readonly #silentMs = new Map<string, number>();
  #ageMs = 0;

  constructor(run: RunState) {
    this.#run = run;
  }

  /** A run that was just loaded has only silent hosts, which have yet to get their chance to reconnect. */
  get isSettled(): boolean {
    return this.#ageMs >= SILENT_AFTER_MS || !this.#run.hosts.some(({ silent }) => silent);
  }

  msOf(host: string): number {
    return this.#silentMs.get(host) ?? 0;
  }

  heard(host: string): void {
    this.#silentMs.set(host, 0);
  }

  /** Returns the hosts that have now fallen silent. */
  tick(elapsedMs: number): HostState[] {
    this.#ageMs += elapsedMs;
    for (const { name } of this.#run.hosts) this.#silentMs.set(name, this.msOf(name) + elapsedMs);
    return this.#run.hosts.filter(({ name, silent }) => !silent && this.msOf(name) >= SILENT_AFTER_MS);
  }
}
