import {
  benchEndOf,
  BENCH_ENDED,
  BENCH_RESULTS,
  benchMessageSchema,
  benchOf,
  emptyBatch,
  hostOfRank,
  isTimed,
  pairsTimeoutOf,
  RankwatchError,
  type BenchMessage,
  type BenchState,
  type HostRanks,
  type ResultBatch,
  type RunReport,
} from '@rankwatch/core';
import { Coordinator } from '../run/coordinator.ts';
import type { Reporter } from '../run/reporters.ts';
import { SILENT_AFTER_MS } from '../run/silence.ts';

/** Less would not outlast the restart of an agent. */
const SHORTEST_TIMEOUT_MS = 15_000;
/** A rank of `pairs` whose peers have gone may wait for a transfer, for a new connection, and for its pings. */
const TIMEOUTS_OF_LAST_RANK = 3;

/**
 * A benchmark's coordinator also passes on its ranks' addresses, stops it at the first failure, and ends it with its last
 * host. `pairs` goes on past a failure, to measure the other hosts.
 */
export class BenchCoordinator extends Coordinator {
  /** In memory only: agents give them again when they reconnect. */
  readonly #addresses = new Map<number, string>();
  readonly #awaitingAddress = new Map<number, Set<Reporter>>();
  /** How long a single rank has been all that is left of `pairs`. */
  #aloneMs = 0;

  /** Whether it will end the run, naming the silent hosts, even if no agent comes back. */
  get endsWithoutAgents(): boolean {
    return pairsTimeoutOf(this.#bench.spec) !== null;
  }

  /** Whether its ranks are known to be running on the host. */
  occupies(host: string): boolean {
    const { end, hostsByName } = this.run;
    const { endedHosts } = this.#bench;
    return end === null && !endedHosts.has(host) && hostsByName.get(host)?.silent === false;
  }

  override take(reporter: Reporter, message: RunReport): void {
    if (message.type === 'extension')
      return this.#takeMessage(reporter, benchMessageSchema.safeParse(message.body).data);
    super.take(reporter, message);
    if (message.type === 'events' && message.end) this.#review();
  }

  /** Its agents end their ranks once the run is frozen. */
  override stop(): void {
    this.freeze('stop');
  }

  override tick(elapsedMs: number): void {
    super.tick(elapsedMs);
    if (!this.run.end) {
      for (const host of this.#timedOutHosts())
        this.#giveUp(host, `The agent on ${host} stopped reporting`, 'its agent stopped reporting');
      this.#awaitLastRank(elapsedMs);
    }
    this.#review();
  }

  protected override get endsStepsWithRun(): boolean {
    return true;
  }

  protected override get wantsAdvisories(): boolean {
    const bench = benchOf(this.run);
    return bench !== null && isTimed(bench.spec);
  }

  /** The peers of a rank that `pairs` has lost cannot reach it, which is no fault of the network. */
  protected override get isExplained(): boolean {
    return this.endsWithoutAgents && this.#bench.failures.length > 0;
  }

  get #bench(): BenchState {
    const bench = benchOf(this.run);
    if (!bench) throw new RankwatchError('malformed', `run ${this.run.meta.id} is not a benchmark`);
    return bench;
  }

  get #hostsLeft(): HostRanks[] {
    const { placement, endedHosts } = this.#bench;
    return placement.filter(({ host }) => !endedHosts.has(host));
  }

  #review(): void {
    const { failures, spec } = this.#bench;
    if (
      failures.length > 0 &&
      !this.isFrozen &&
      (pairsTimeoutOf(spec) === null || this.#hostsLeft.length === 0)
    )
      this.freeze(null);
    const end = benchEndOf(this.run, Date.now());
    if (end) this.end(end);
  }

  /** The silent hosts that alone keep it from ending, once it is no use waiting for them. */
  #timedOutHosts(): string[] {
    if (this.#bench.endedHosts.size === 0 && !this.endsWithoutAgents) return [];
    const timeoutMs = this.isFrozen
      ? SILENT_AFTER_MS
      : Math.max(SHORTEST_TIMEOUT_MS, this.endsWithoutAgents ? 0 : this.run.meta.stallAfterMs);
    const left = this.#hostsLeft.map(({ host }) => host);
    return left.every((host) => this.silence.msOf(host) >= timeoutMs) ? left : [];
  }

  /** A rank that hangs, as in a driver, keeps no deadline of its own. */
  #awaitLastRank(elapsedMs: number): void {
    const timeoutMs = pairsTimeoutOf(this.#bench.spec);
    const [last, ...others] = this.#hostsLeft;
    if (timeoutMs === null || last?.rankCount !== 1 || others.length > 0) return;
    this.#aloneMs += elapsedMs;
    if (this.#aloneMs < SHORTEST_TIMEOUT_MS + TIMEOUTS_OF_LAST_RANK * timeoutMs) return;
    this.#giveUp(
      last.host,
      `The rank on ${last.host} did not end`,
      'its rank hung, and did not end with the others',
    );
  }

  #giveUp(host: string, message: string, text: string): void {
    const value: ResultBatch = {
      ...emptyBatch(),
      failures: [{ rank: null, peer: null, died: false, message }],
      hostFaults: [{ host, kind: 'absent', text }],
    };
    this.apply({
      type: 'attachment',
      attachment: { id: `timeout ${host}`, kind: BENCH_RESULTS, host, value },
    });
    this.apply({
      type: 'attachment',
      attachment: { id: `ended ${host}`, kind: BENCH_ENDED, host, value: null },
    });
  }

  #takeMessage(reporter: Reporter, message: BenchMessage | undefined): void {
    if (!message) return;
    if (message.type === 'interrupted') return this.freeze('signal');
    const { rank } = message;
    const home = hostOfRank(this.#bench, rank);
    if (home === undefined || (message.type === 'address' && home !== reporter.host))
      throw new RankwatchError(
        'forbidden',
        `${reporter.host} has no business with rank ${rank} of run ${this.run.meta.id}`,
      );

    const waiting = this.#awaitingAddress.get(rank) ?? new Set();
    if (message.type === 'address') this.#addresses.set(rank, message.address);
    else this.#awaitingAddress.set(rank, waiting.add(reporter));
    const address = this.#addresses.get(rank);
    if (address === undefined) return;
    for (const each of waiting)
      each.send({ type: 'extension', run: this.run.meta.id, body: { type: 'address', rank, address } });
    this.#awaitingAddress.delete(rank);
  }
}
