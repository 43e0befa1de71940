import type { RunState } from '@rankwatch/core';

/** Agents send four times a second. */
const SILENT_AFTER_MS = 3500;
/** Less would not outlast the restart of an agent. */
const LEAST_PATIENCE_MS = 15_000;

/** How long each host of a run has said nothing, in the hub's own ticks. */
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

  heard(host: string): void {
    this.#silentMs.set(host, 0);
  }

  /** Returns the hosts that have now fallen silent. */
  tick(elapsedMs: number): string[] {
    this.#ageMs += elapsedMs;
    return this.#run.hosts.flatMap(({ name, silent }) => {
      const silentMs = (this.#silentMs.get(name) ?? 0) + elapsedMs;
      this.#silentMs.set(name, silentMs);
      return !silent && silentMs >= SILENT_AFTER_MS ? [name] : [];
    });
  }

  /** The silent hosts that alone keep a benchmark from ending, once it is no use waiting for them. */
  hopelessHosts(isDoomed: boolean): string[] {
    const { bench, meta } = this.#run;
    if (!bench || bench.endedHosts.size === 0) return [];
    const patienceMs = isDoomed ? SILENT_AFTER_MS : Math.max(LEAST_PATIENCE_MS, meta.stallAfterMs);
    const left = bench.shares.map(({ host }) => host).filter((host) => !bench.endedHosts.has(host));
    return left.every((host) => (this.#silentMs.get(host) ?? 0) >= patienceMs) ? left : [];
  }
}
