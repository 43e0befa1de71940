import type { BenchPlan } from '@rankwatch/core';
import type { AgentLink } from '../runs/agent-link.ts';

/** Long enough to compile the benchmarks with a slow mpicc on a shared file system. */
const CHECK_TIMEOUT_MS = 120_000;

/** An agent that has offered to run benchmarks. */
export class BenchHost {
  readonly name: string;
  readonly link: AgentLink;
  readonly #checks = new Map<string, (problem: string | null) => void>();

  constructor(name: string, link: AgentLink) {
    this.name = name;
    this.link = link;
  }

  /** Resolves to why the host cannot run its share, or to null. */
  check(run: string, plan: BenchPlan): Promise<string | null> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.answer(run, 'its agent does not answer'), CHECK_TIMEOUT_MS).unref();
      this.#checks.set(run, (problem) => {
        clearTimeout(timer);
        resolve(problem);
      });
      this.link({ type: 'check', run, plan });
    });
  }

  answer(run: string, problem: string | null): void {
    this.#checks.get(run)?.(problem);
    this.#checks.delete(run);
  }

  disconnected(): void {
    for (const run of this.#checks.keys()) this.answer(run, 'its agent has disconnected');
  }
}
