import type { AgentLink } from './agent-link.ts';

/** The addresses of one benchmark's ranks. It lives in memory only: agents give them again when they reconnect. */
export class Directory {
  readonly #run: string;
  readonly #addresses = new Map<number, string>();
  readonly #waiting = new Map<number, Set<AgentLink>>();

  constructor(run: string) {
    this.#run = run;
  }

  publish(rank: number, address: string): void {
    this.#addresses.set(rank, address);
    for (const link of this.#waiting.get(rank) ?? []) this.lookUp(rank, link);
    this.#waiting.delete(rank);
  }

  /** Answers now, or when the address comes. */
  lookUp(rank: number, link: AgentLink): void {
    const address = this.#addresses.get(rank);
    if (address === undefined) this.#waiting.set(rank, (this.#waiting.get(rank) ?? new Set()).add(link));
    else link({ type: 'address', run: this.#run, rank, address });
  }
}
