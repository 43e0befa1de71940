import type { AgentMessage, Order } from '@rankwatch/core';
import type { AgentLink } from '../runs/agent-link.ts';

/** Long enough to compile the benchmarks with a slow mpicc on a shared file system. */
const ANSWER_TIMEOUT_MS = 120_000;

export type Offer = Extract<AgentMessage, { type: 'offer' }>;

/** An agent that has offered to launch what this hub asks for. */
export class StandingAgent {
  readonly name: string;
  readonly link: AgentLink;
  readonly offer: Offer;
  readonly #questions = new Map<string, (problem: string | null) => void>();

  constructor(name: string, link: AgentLink, offer: Offer) {
    this.name = name;
    this.link = link;
    this.offer = offer;
  }

  /** Resolves to why the host cannot do it, or to null. */
  ask(order: Order<'check' | 'submit'>): Promise<string | null> {
    const run = order.type === 'check' ? order.run : order.meta.id;
    return new Promise((resolve) => {
      const timer = setTimeout(
        () => this.answer(run, 'its agent does not answer'),
        ANSWER_TIMEOUT_MS,
      ).unref();
      this.#questions.set(run, (problem) => {
        clearTimeout(timer);
        resolve(problem);
      });
      this.link(order);
    });
  }

  answer(run: string, problem: string | null): void {
    this.#questions.get(run)?.(problem);
    this.#questions.delete(run);
  }

  disconnected(): void {
    for (const run of this.#questions.keys()) this.answer(run, 'its agent has disconnected');
  }
}
