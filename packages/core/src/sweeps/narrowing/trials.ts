import type { EngineTrial } from '../../views/cross-check.ts';
import { lacksResults } from '../measurement.ts';
import type { Outcome } from '../outcome.ts';
import { planOf } from '../plan.ts';
import { failureRateOf, type Narrowing, type Trial } from '../results.ts';
import type { Sweep, Values } from '../sweep.ts';

/** The chance that a case which can fail is taken for one that passes, at the rate seen so far. */
const RISK = 0.03;
export const MOST_TRIES = 12;

export interface TrialResult extends Outcome {
  /** Null for a trial that was refused. */
  engine: EngineTrial | null;
  /** It was launched, and ended before all of its ranks had started. */
  isUnstarted: boolean;
}

export type StopReason = 'budget' | 'cancelled';

/** Runs one trial, or says why there will be no more. */
export type Attempt = (sweep: Sweep, values: Values) => Promise<TrialResult | StopReason>;

export class Stopped extends Error {
  readonly reason: StopReason;

  constructor(reason: StopReason) {
    super(reason);
    this.reason = reason;
  }
}

/** `unknown`: it could not be run, or ended before it had tested anything. */
export type Answer = 'fails' | 'passes' | 'unknown';

export interface Case {
  values: Values;
  answer: Answer;
  /** Its last trial. Nothing if its values are impossible. */
  result?: TrialResult;
}

type Step = Narrowing['steps'][number];

export const hasFailed = (trial: Trial): boolean =>
  trial.outcome === 'hung' || (trial.outcome === 'failed' && !lacksResults(trial));

/** A command without any may be no MPI program, or its launcher may have failed. */
export const hasRanks = ({ engine }: TrialResult): boolean => (engine?.hosts.length ?? 0) > 0;

/** The trials of one narrowing, and the smallest case that they have seen fail. */
export class Trials {
  readonly sweep: Sweep;
  readonly found: Omit<Narrowing, 'command'> = {
    steps: [],
    recurrence: null,
    size: null,
    hosts: [],
    ranks: null,
    cures: [],
    layer: null,
    trials: 0,
    isOutOfBudget: false,
    isCancelled: false,
  };
  smallest: Values;
  /** Of `smallest`. */
  failure: TrialResult;
  /** Of every case that has been the smallest. */
  readonly failures: TrialResult[];
  readonly #attempt: Attempt;
  /** Of cases that are known to be able to fail. */
  readonly #evidence: Trial[];
  #runs: string[] = [];

  constructor(
    sweep: Sweep,
    values: Values,
    seen: { results: TrialResult[]; failure: TrialResult },
    attempt: Attempt,
  ) {
    const started = seen.results.filter(({ isUnstarted }) => !isUnstarted);
    const failure = started.find(({ trial }) => hasFailed(trial)) ?? seen.failure;
    // A failure that came before any table is gone once the command ends well, whether or not it prints one.
    this.sweep = { ...sweep, measures: sweep.measures && failure.tables.length > 0 };
    this.smallest = values;
    this.failure = failure;
    this.failures = [failure];
    this.#evidence = started.map(({ trial }) => trial).filter(({ outcome }) => outcome !== 'refused');
    this.#attempt = attempt;
  }

  get rate(): { failures: number; trials: number } {
    const { failures, trials } = failureRateOf(this.#evidence);
    return { failures, trials };
  }

  /** How many passes in a row clear a case. One success more than was seen is assumed, unless it has failed 7 times out of 7. */
  get tries(): number {
    const { failures, trials } = this.rate;
    if (failures === trials && trials >= 7) return 1;
    return Math.min(MOST_TRIES, Math.ceil(Math.log(RISK) / Math.log(1 - failures / (trials + 1))));
  }

  /** The smallest case with these changes. */
  async test(changes: Values, tries = this.tries): Promise<Case> {
    const values = { ...this.smallest, ...changes };
    try {
      planOf(this.sweep, values);
    } catch {
      return { values, answer: 'unknown' };
    }
    // The smallest case can fail, so its passes count at once. Another's count only if it then fails.
    const passed: Trial[] = [];
    const isSmallest = Object.keys(changes).length === 0;
    const result = await this.#repeat(this.sweep, values, tries, isSmallest ? this.#evidence : passed);
    const answer = this.#answerOf(result);
    if (answer === 'fails') this.#evidence.push(...passed, result.trial);
    return { values, answer, result };
  }

  /** Another test altogether, which says nothing of how often this one fails. */
  testOther(sweep: Sweep, values: Values): Promise<TrialResult> {
    return this.#repeat(sweep, values, this.tries, []);
  }

  /** Makes it the smallest case if it fails. */
  async shrink(changes: Values, tries = this.tries): Promise<Case> {
    const tested = await this.test(changes, tries);
    this.adopt(tested);
    return tested;
  }

  adopt({ values, answer, result }: Case): void {
    if (answer !== 'fails' || !result) return;
    this.smallest = values;
    this.failure = result;
    this.failures.push(result);
  }

  /** With the runs since the last step as its evidence, and of those the two that show it best. */
  conclude(
    about: Step['about'],
    text: string,
    { fails, passes }: Partial<Record<'fails' | 'passes', TrialResult | undefined>> = {},
  ): Step {
    const [failingRun, passingRun] = [fails?.trial.run ?? null, passes?.trial.run ?? null];
    const step = { about, text, runs: this.#runs, failingRun, passingRun };
    this.found.steps.push(step);
    this.#runs = [];
    return step;
  }

  async #repeat(sweep: Sweep, values: Values, tries: number, passed: Trial[]): Promise<TrialResult> {
    for (let count = 1; ; count++) {
      const result = await this.#attempt(sweep, values);
      if (typeof result === 'string') throw new Stopped(result);
      const { trial } = result;
      this.found.trials++;
      if (trial.run) this.#runs.push(trial.run);
      if (trial.outcome === 'passed') passed.push(trial);
      if (trial.outcome !== 'passed' || count >= tries) return result;
    }
  }

  /** A change that keeps the ranks from starting does not show the fault of ranks that ran. */
  #answerOf(result: TrialResult): Answer {
    if (result.trial.outcome === 'passed') return 'passes';
    if (result.isUnstarted || (hasRanks(this.failure) && !hasRanks(result))) return 'unknown';
    return hasFailed(result.trial) && (hasRun(result) || !hasRun(this.failure)) ? 'fails' : 'unknown';
  }
}

const hasRun = ({ trial, engine }: TrialResult): boolean =>
  trial.outcome === 'hung' || engine?.outcome !== 'unfinished';
