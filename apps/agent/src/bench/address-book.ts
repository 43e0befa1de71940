import type { AgentMessage, Share } from '@rankwatch/core';

/** Gets each of this host's ranks the addresses that it asks for: at once for a neighbour, and otherwise from the hub. */
export class AddressBook {
  readonly #run: string;
  readonly #share: Share;
  readonly #tellHub: (message: AgentMessage) => void;
  readonly #addresses = new Map<number, string>();
  readonly #waiting = new Map<number, ((address: string) => void)[]>();

  constructor(run: string, share: Share, tellHub: (message: AgentMessage) => void) {
    this.#run = run;
    this.#share = share;
    this.#tellHub = tellHub;
  }

  put(rank: number, address: string): void {
    this.#addresses.set(rank, address);
    for (const answer of this.#waiting.get(rank) ?? []) answer(address);
    this.#waiting.delete(rank);
    if (this.#isHere(rank)) this.#tellHub({ type: 'address', run: this.#run, rank, address });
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
    if (!this.#isHere(rank)) this.#tellHub({ type: 'lookup', run: this.#run, rank });
  }

  #isHere(rank: number): boolean {
    return rank >= this.#share.firstRank && rank < this.#share.firstRank + this.#share.rankCount;
  }
}
