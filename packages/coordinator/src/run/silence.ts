import type { HostState, RunState } from '@rankwatch/core';

/** Agents send at least once a second. */
export const SILENT_AFTER_MS = 3500;

/** How long each host of a run has said nothing. */
export class Silence {
  readonly #run: RunState;
  readonly #heardAtMs = new Map<string, number>();
  #ageMs = 0;
  #dueAtMs = 0;
  #counted = 0;

  constructor(run: RunState) {
    this.#run = run;
  }

  /** A run that was just loaded has only silent hosts, which have yet to get their chance to reconnect. */
  get isSettled(): boolean {
    return this.#ageMs >= SILENT_AFTER_MS || !this.#run.hosts.some(({ silent }) => silent);
  }

  msOf(host: string): number {
    return this.#ageMs - (this.#heardAtMs.get(host) ?? this.#ageMs);
  }

  heard(host: string): void {
    this.#heardAtMs.set(host, this.#ageMs);
  }

  /** Returns the hosts that have now fallen silent. It looks at them only once the one heard longest ago may have. */
  tick(elapsedMs: number): HostState[] {
    const { hosts } = this.#run;
    for (const { name } of hosts.slice(this.#counted)) if (!this.#heardAtMs.has(name)) this.heard(name);
    if (this.#counted < hosts.length) this.#dueAtMs = 0;
    this.#counted = hosts.length;
    this.#ageMs += elapsedMs;
    if (this.#ageMs < this.#dueAtMs) return [];
    const fallen: HostState[] = [];
    let longestMs = 0;
    for (const host of hosts) {
      const ms = this.msOf(host.name);
      if (ms < SILENT_AFTER_MS) longestMs = Math.max(longestMs, ms);
      else if (!host.silent) fallen.push(host);
    }
    this.#dueAtMs = this.#ageMs + SILENT_AFTER_MS - longestMs;
    return fallen;
  }
}
