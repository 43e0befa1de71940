import { limits, type HubMessage } from '@rankwatch/core';
import type { AgentLink } from './agent-link.ts';

/** The agents that report on one run now, and what each has been told. */
export class Links {
  readonly #run: string;
  readonly #links = new Map<string, { send: AgentLink; storedSeq: number | undefined }>();
  readonly #viewers = new Map<number, number>();

  constructor(run: string) {
    this.#run = run;
  }

  get hosts(): string[] {
    return [...this.#links.keys()];
  }

  get size(): number {
    return this.#links.size;
  }

  /** The ranks on somebody's screen. */
  get focused(): number[] {
    return [...this.#viewers.keys()].slice(-limits.focusedRanks);
  }

  add(host: string, send: AgentLink): void {
    this.#links.set(host, { send, storedSeq: undefined });
  }

  remove(host: string, send: AgentLink): void {
    if (this.#links.get(host)?.send === send) this.#links.delete(host);
  }

  /** The host's next confirmation is sent even if it says nothing new. */
  owe(host: string): void {
    Object.assign(this.#links.get(host) ?? {}, { storedSeq: undefined });
  }

  acknowledge(host: string, seq: number): void {
    const link = this.#links.get(host);
    if (!link || link.storedSeq === seq) return;
    link.storedSeq = seq;
    link.send({ type: 'stored', run: this.#run, seq });
  }

  /** Keeps a rank's tables coming until the returned function is called. */
  focus(rank: number): () => void {
    const count = (change: number): void => {
      const viewers = (this.#viewers.get(rank) ?? 0) + change;
      if (viewers > 0) this.#viewers.set(rank, viewers);
      else this.#viewers.delete(rank);
      this.broadcast(this.focusMessage());
    };
    count(1);
    return () => count(-1);
  }

  focusMessage(): HubMessage {
    return { type: 'focus', run: this.#run, ranks: this.focused };
  }

  broadcast(message: HubMessage): void {
    for (const { send } of this.#links.values()) send(message);
  }
}
