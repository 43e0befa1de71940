import type { Outcome } from '../outcome.ts';
import { planOf } from '../plan.ts';
import { failureRateOf, type Narrowing, type Trial } from '../results.ts';
import type { Sweep, Values } from '../sweep.ts';

/** The chance that a case which can fail is taken for one that passes, at the rate seen so far. */
const RISK = 0.03;
const MOST_TRIES = 12;

/** Runs one trial. Resolves to nothing once the budget is spent, or the sweep is cancelled. */
export type Attempt = (sweep: Sweep, values: Values) => Promise<Outcome | undefined>;

export class OutOfBudget extends Error {}

/** The trials of one narrowing, and the smallest case that they have seen fail. */
export class Trials {
  readonly sweep: Sweep;
  readonly found: Omit<Narrowing, 'command'> = {
    steps: [],
    size: null,
    hosts: [],
    ranks: null,
    cures: [],
    layer: null,
    trials: 0,
    isOutOfBudget: false,
  };
  smallest: Values;
  /** Of `smallest`. */
  failure: Outcome;
  readonly #attempt: Attempt;
  /** Of cases that are known to be able to fail. */
  readonly #evidence: Trial[];
  #runs: string[] = [];

  constructor(sweep: Sweep, values: Values, seen: { trials: Trial[]; failure: Outcome }, attempt: Attempt) {
    this.sweep = sweep;
    this.smallest = values;
    this.failure = seen.failure;
    this.#evidence = [...seen.trials];
    this.#attempt = attempt;
  }

  /** How many passes in a row clear a case. One success more than was seen is assumed, unless it has failed 7 times out of 7. */
  get tries(): number {
    const { failures, trials } = failureRateOf(this.#evidence);
    if (failures === trials && trials >= 7) return 1;
    return Math.min(MOST_TRIES, Math.ceil(Math.log(RISK) / Math.log(1 - failures / (trials + 1))));
  }

  canRun(changes: Values, sweep = this.sweep): boolean {
    try {
      return Boolean(planOf(sweep, { ...this.smallest, ...changes }));
    } catch {
      return false;
    }
  }

  /** The smallest case with these changes. `refused` says nothing either way. */
  async test(changes: Values, sweep = this.sweep, base = this.smallest): Promise<Outcome> {
    const passed: Trial[] = [];
    for (;;) {
      const outcome = await this.#attempt(sweep, { ...base, ...changes });
      if (!outcome) throw new OutOfBudget();
      const { trial } = outcome;
      this.found.trials++;
      if (trial.run) this.#runs.push(trial.run);
      if (trial.outcome === 'hung' || trial.outcome === 'failed') this.#evidence.push(...passed, trial);
      if (trial.outcome !== 'passed' || passed.push(trial) >= this.tries) return outcome;
    }
  }

  /** Makes it the smallest case if it fails. Returns undefined if it could not be run. */
  async shrink(changes: Values): Promise<boolean | undefined> {
    const outcome = this.canRun(changes) ? await this.test(changes) : undefined;
    if (!outcome || outcome.trial.outcome === 'refused') return undefined;
    if (outcome.trial.outcome === 'passed') return false;
    this.smallest = { ...this.smallest, ...changes };
    this.failure = outcome;
    return true;
  }

  /** With the runs since the last step as its evidence. */
  conclude(about: Narrowing['steps'][number]['about'], text: string): void {
    this.found.steps.push({ about, text, runs: this.#runs });
    this.#runs = [];
  }
}
