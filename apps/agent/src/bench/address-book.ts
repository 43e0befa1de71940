import type { BenchMessage, HostRanks } from '@rankwatch/core';

/** Gets each of this host's ranks the addresses that it asks for: at once for a neighbour, and otherwise from the coordinator. */
export class AddressBook {
  readonly #hostRanks: HostRanks;
  readonly #send: (message: BenchMessage) => void;
  readonly #addresses = new Map<number, string>();
  readonly #waiting = new Map<number, ((address: string) => void)[]>();

  constructor(hostRanks: HostRanks, send: (message: BenchMessage) => void) {
    this.#hostRanks = hostRanks;
    this.#send = send;
  }

  put(rank: number, address: string): void {
    this.#addresses.set(rank, address);
    for (const answer of this.#waiting.get(rank) ?? []) answer(address);
    this.#waiting.delete(rank);
    if (this.#isHere(rank)) this.#send({ type: 'address', rank, address });
  }

  lookUp(rank: number, answer: (address: string) => void): void {
    const address = this.#addresses.get(rank);
    if (address !== undefined) return answer(address);
    const others = this.#waiting.get(rank);
    this.#waiting.set(rank, [...(others ?? []), answer]);
    if (!others) this.#ask(rank);
  }

  /** For a new connection, since a hub keeps no address across a restart. */
  repeat(): void {
    for (const [rank, address] of this.#addresses) this.put(rank, address);
    for (const rank of this.#waiting.keys()) this.#ask(rank);
  }

  #ask(rank: number): void {
    if (!this.#isHere(rank)) this.#send({ type: 'lookup', rank });
  }

  #isHere(rank: number): boolean {
    return rank >= this.#hostRanks.firstRank && rank < this.#hostRanks.firstRank + this.#hostRanks.rankCount;
  }
}
