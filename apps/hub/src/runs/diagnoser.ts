import {
  diagnose,
  postMortem,
  reconcileFindings,
  isOpen,
  type Conclusion,
  type RunEvent,
  type RunState,
} from '@rankwatch/core';
import type { Links } from './links.ts';
import type { StackRequests } from './stack-requests.ts';

export interface DiagnoserOptions {
  state: RunState;
  links: Links;
  stacks: StackRequests;
  /** For what is not worth storing, and for what is. */
  apply: (event: RunEvent) => void;
  record: (event: RunEvent) => void;
}

/** Keeps a live run's findings up to date, and asks its agents for the second look that a proof needs. */
export class Diagnoser {
  readonly #options: DiagnoserOptions;

  constructor(options: DiagnoserOptions) {
    this.#options = options;
  }

  /** Every host that still reports has answered the last request for a look. */
  get isRoundAnswered(): boolean {
    const { hosts, round } = this.#options.state;
    return hosts.every((host) => host.silent || host.answered === round);
  }

  diagnose(): void {
    const { conclusions, wantsObservation } = diagnose(this.#options.state);
    this.#publish(conclusions);
    if (wantsObservation && this.isRoundAnswered) this.askForLook();
  }

  askForLook(): void {
    const { state, links, apply } = this.#options;
    apply({ type: 'round' });
    links.broadcast({ type: 'observe', run: state.meta.id, round: state.round });
  }

  /** A clean finish withdraws everything. A failure withdraws nothing, and may have a finding of its own. */
  conclude(): void {
    const { state, record } = this.#options;
    if (state.end?.outcome === 'finished') return this.#publish([]);
    for (const finding of reconcileFindings(state, postMortem(state), Date.now()).filter(isOpen))
      record({ type: 'finding', finding });
  }

  #publish(conclusions: Conclusion[]): void {
    const { state, stacks, record } = this.#options;
    for (const finding of reconcileFindings(state, conclusions, Date.now())) {
      stacks.follow(finding);
      record({ type: 'finding', finding });
    }
  }
}
