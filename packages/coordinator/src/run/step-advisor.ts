import {
  activityRestMs,
  ActivityWatch,
  advise,
  isMoving,
  isOfTime,
  isOpen,
  openAdvisories,
  packAdvisory,
  reconcileAdvisories,
  UNASKED,
  type Activity,
  type ActivityRequest,
  type Advice,
  type Advisory,
  type Round,
  type RunEvent,
  type StepState,
} from '@rankwatch/core';

/** A request or its answer is lost with a connection. */
const ASK_AGAIN_MS = 30_000;
/** An advisory from before a hub's restart stands for as many rounds as it takes to find it again. */
const ROUNDS_TO_FIND = 8;
const TIME_TO_FIND_MS = 120_000;
const REWORD_EVERY_MS = 10_000;

const gistOf = ({ status, culprits, hosts, nextStep }: Advisory): string =>
  JSON.stringify([status, culprits, hosts, nextStep]);

export interface StepAdvisorOptions {
  apply: (event: RunEvent) => void;
  ask: (host: string, request: ActivityRequest) => void;
}

/** Keeps one live step's advisories up to date. While a host does not answer, they stay as they are. */
export class StepAdvisor {
  readonly #step: StepState;
  readonly #options: StepAdvisorOptions;
  readonly #watch: ActivityWatch;
  readonly #inherited: ReadonlySet<number>;
  #round: Round | undefined;
  #clockMs = 0;
  #askedAtMs = 0;
  #rewordedAtMs = 0;
  /** Never, for a quiet step, until a host has something to tell. */
  #dueAtMs: number;

  constructor(step: StepState, options: StepAdvisorOptions) {
    this.#step = step;
    this.#options = options;
    this.#watch = new ActivityWatch(step);
    this.#inherited = new Set(openAdvisories(step).map(({ id }) => id));
    this.#dueAtMs = this.#restMs;
  }

  tick(elapsedMs: number): void {
    this.#clockMs += elapsedMs;
    if (this.#clockMs < this.#dueAtMs || this.#isEnding) return;
    const step = this.#step;
    if (!this.#round && !step.ranks.reported.some((rank) => isMoving(step, rank))) {
      this.#dueAtMs = this.#clockMs + this.#restMs;
      // A step that stands still is left to the findings.
      if (step.findings.some(isOpen)) this.#publish([]);
      return;
    }
    if (!this.#round) [this.#round, this.#askedAtMs] = [this.#watch.begin(), this.#clockMs];
    const { awaited, request } = this.#round;
    this.#dueAtMs = this.#clockMs + ASK_AGAIN_MS;
    for (const host of awaited) this.#options.ask(host, request);
  }

  take(host: string, activity: Activity): void {
    if (activity.round === UNASKED && this.#dueAtMs === Infinity) this.#dueAtMs = this.#clockMs;
    const round = this.#round;
    round?.add(host, activity);
    if (round?.awaited.size !== 0 || this.#isEnding) return;
    this.#round = undefined;
    this.#dueAtMs = this.#clockMs + this.#restMs;
    const advice = advise(this.#step, this.#watch.finish(round, this.#askedAtMs, this.#clockMs));
    this.#publish(advice, round.request.round <= ROUNDS_TO_FIND ? this.#inherited : undefined);
    if (round.isQuiet && !this.#watch.followsMessages && openAdvisories(this.#step).every(isOfTime))
      this.#dueAtMs = Infinity;
  }

  /** The figures in its words change with every reading, and are not worth an event each time. */
  takeTimeAdvice(advice: Advice[]): void {
    const isRewordDue = this.#clockMs - this.#rewordedAtMs >= REWORD_EVERY_MS;
    if (isRewordDue) this.#rewordedAtMs = this.#clockMs;
    const isFindingAgain = this.#clockMs < TIME_TO_FIND_MS;
    for (const advisory of reconcileAdvisories(this.#step, advice, Date.now(), isOfTime)) {
      const known = this.#step.run.advisories.find(({ id }) => id === advisory.id);
      if (!isOpen(advisory) && isFindingAgain && this.#inherited.has(advisory.id)) continue;
      if (isRewordDue || !known || gistOf(known) !== gistOf(advisory))
        this.#options.apply({ type: 'advisory', advisory: packAdvisory(advisory) });
    }
  }

  /** For a step that has finished cleanly. */
  finish(): void {
    this.#publish([]);
  }

  /** Ranks that are killed have not moved on. */
  get #isEnding(): boolean {
    return this.#step.ranks.count('died') > 0;
  }

  get #restMs(): number {
    return activityRestMs(this.#step.run.meta.stallAfterMs);
  }

  #publish(advice: Advice[], kept?: ReadonlySet<number>): void {
    for (const advisory of reconcileAdvisories(this.#step, advice, Date.now(), (each) => !isOfTime(each)))
      if (advisory.status === 'open' || !kept?.has(advisory.id))
        this.#options.apply({ type: 'advisory', advisory: packAdvisory(advisory) });
  }
}
