import {
  applyEvent,
  createRunState,
  decodeEvent,
  diagnose,
  RankwatchError,
  type Diagnosis,
  type RunMeta,
  type RunState,
} from '@rankwatch/core';
import type { CopiedEvents, PassRequest } from './diagnosis-port.ts';

/** A run on the thread that diagnoses it. It takes the same events in the same rounds, so it proves what the run itself would. */
export class RunCopy {
  readonly #run: RunState;

  constructor(meta: RunMeta) {
    this.#run = createRunState(meta, '');
  }

  take({ round, events }: CopiedEvents): void {
    this.#run.round = round;
    for (const sent of events) {
      try {
        const event = typeof sent === 'string' ? decodeEvent(JSON.parse(sent), 'a copied event') : sent;
        if (event) applyEvent(this.#run, event);
      } catch (error) {
        // The run has refused it too, after the same part of it.
        if (!(error instanceof RankwatchError)) throw error;
      }
    }
  }

  diagnose({ step: id, round, answered }: PassRequest): Diagnosis {
    const step = this.#run.steps.get(id);
    if (!step) throw new Error(`the copy of run ${this.#run.meta.id} has no step ${id}`);
    this.#run.round = round;
    for (const host of this.#run.hosts) host.answered = answered[host.index] ?? 0;
    return diagnose(step);
  }
}
