import { isSiteRun, siteSilenceMs, type HostState, type RunState } from '@rankwatch/core';

/** Agents send at least once a second, but for a site's. */
export const SILENT_AFTER_MS = 3500;
/** A whole site's agents come back to a restarted hub over this time. */
const SITE_RETURNS_WITHIN_MS = 30_000;

/** How long each host of a run has said nothing. */
export class Silence {
  /** After this long, a host is silent. */
  readonly #limitMs: number;
  readonly #returnsWithinMs: number;
  readonly #run: RunState;
  readonly #heardAtMs = new Map<string, number>();
  #ageMs = 0;
  #dueAtMs = 0;
  #counted = 0;

  constructor(run: RunState) {
    this.#run = run;
    this.#limitMs = isSiteRun(run) ? siteSilenceMs(run.meta) : SILENT_AFTER_MS;
    this.#returnsWithinMs = isSiteRun(run) && run.isLost ? SITE_RETURNS_WITHIN_MS : SILENT_AFTER_MS;
  }

  /** A run that was just loaded has only silent hosts, which have yet to get their chance to reconnect. */
  get isSettled(): boolean {
    return this.#ageMs >= this.#returnsWithinMs || !this.#run.hosts.some(({ silent }) => silent);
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
      if (ms < this.#limitMs) longestMs = Math.max(longestMs, ms);
      else if (!host.silent) fallen.push(host);
    }
    this.#dueAtMs = this.#ageMs + this.#limitMs - longestMs;
    return fallen;
  }
}
