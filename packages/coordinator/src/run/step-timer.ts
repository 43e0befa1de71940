import {
  adviseOnTime,
  entryEvents,
  finish,
  isSteady,
  messageOf,
  StepTime,
  totalEvents,
  untimedWarning,
  type Advice,
  type FoldedReading,
  type RunEvent,
  type StepState,
  type Work,
} from '@rankwatch/core';

const SHORTEST_REST_MS = 1500;
/** A round takes under a microsecond a rank, so this holds the largest steps to a small part of the process's time. */
const REST_MS_PER_RANK = 0.02;
/** For the readings of hosts that are behind the first. */
const LONGEST_WAIT_MS = 12_000;
/** The round of a larger step goes on in the next tick once it has taken so long. */
const IN_PIECES = { fromRanks: 4096, forMs: 15 };
/** Rounds that are this far apart are a site's, or a large step's. Not all of them are summed, and fewer still with the whole step. */
const RARE_MS = { entries: 8000, totals: 4000 };
/** The whole step is then summed again when it has grown by a share, or after a while. */
const TOTAL = { growth: 0.2, longestMs: 60_000 };

export interface StepTimerOptions {
  apply: (event: RunEvent) => void;
  /** With all that holds now. */
  advise: (advice: Advice[]) => void;
}

/** Turns one live step's time readings into the log's entries, and into advice. */
export class StepTimer {
  readonly #time: StepTime;
  readonly #options: StepTimerOptions;
  /** The hosts that have sent a reading since the last entry, and those that had by then and have not since. */
  #heard = new Set<string>();
  #awaited = new Set<string>();
  #sinceEntryMs = 0;
  #sinceHeardMs = 0;
  #sinceTotalMs = 0;
  #isTotalBehind = false;
  #hasSkipped = false;
  #round: Work<void> | undefined;
  #hasGivenUp = false;

  constructor(step: StepState, options: StepTimerOptions) {
    this.#time = new StepTime(step);
    this.#options = options;
  }

  take(host: string, reading: FoldedReading): void {
    if (this.#hasGivenUp) return;
    this.#time.take(host, reading);
    if (this.#heard.size === 0) this.#sinceHeardMs = 0;
    this.#heard.add(host);
    this.#awaited.delete(host);
  }

  tick(elapsedMs: number, givesAdvice: boolean): void {
    const { size, ranks } = this.#time.step;
    this.#sinceEntryMs += elapsedMs;
    this.#sinceHeardMs += elapsedMs;
    this.#sinceTotalMs += elapsedMs;
    if (this.#round) return this.#goOn();
    if (this.#heard.size === 0 || this.#sinceEntryMs < Math.max(SHORTEST_REST_MS, size * REST_MS_PER_RANK))
      return;
    if (this.#awaited.size > 0 && this.#sinceHeardMs < LONGEST_WAIT_MS) return;
    if (
      !this.#hasSkipped &&
      this.#sinceEntryMs >= RARE_MS.entries &&
      isSteady(this.#time, this.#sinceEntryMs)
    ) {
      [this.#awaited, this.#heard, this.#hasSkipped] = [this.#heard, new Set(), true];
      return this.#time.release();
    }
    // What held while the step ran is what its owner wants to read afterwards.
    const isEnding = ranks.count('died') > 0 || 2 * ranks.count('finalizing', 'finished') >= size;
    this.#round = this.#sum(givesAdvice && !isEnding && !this.#time.hasSilentHost, this.#isTotalDue);
    this.#goOn();
  }

  /** Logs all that has come since the last entry. */
  write(): void {
    if (this.#round) finish(this.#round);
    if (this.#hasNews || this.#isTotalBehind) finish(this.#sum(false, true));
  }

  get #hasNews(): boolean {
    return this.#heard.size > 0 || this.#hasSkipped;
  }

  get #isTotalDue(): boolean {
    const elapsedMs = this.#time.step.timeTotal?.elapsedMs ?? 0;
    const restMs = Math.min(TOTAL.longestMs, TOTAL.growth * elapsedMs);
    return this.#sinceEntryMs < RARE_MS.totals || this.#sinceTotalMs >= restMs;
  }

  #goOn(): void {
    const round = this.#round;
    if (round && this.#time.step.size < IN_PIECES.fromRanks) return finish(round);
    const endsAt = performance.now() + IN_PIECES.forMs;
    while (round?.next().done === false && performance.now() < endsAt);
  }

  *#sum(givesAdvice: boolean, withTotal: boolean): Work<void> {
    const [time, { advise, apply }] = [this.#time, this.#options];
    const [hasNews, sinceEntryMs] = [this.#hasNews, this.#sinceEntryMs];
    [this.#awaited, this.#heard, this.#sinceEntryMs] = [this.#heard, new Set(), 0];
    [this.#isTotalBehind, this.#hasSkipped] = [!withTotal, false];
    if (withTotal) this.#sinceTotalMs = 0;
    time.hold();
    try {
      if (givesAdvice) advise(yield* adviseOnTime(time));
      if (hasNews) (yield* entryEvents(time, sinceEntryMs)).forEach(apply);
      if (withTotal) (yield* totalEvents(time)).forEach(apply);
    } catch (error) {
      this.#giveUp(messageOf(error));
    }
    time.release();
    this.#round = undefined;
  }

  /** The step is still diagnosed. */
  #giveUp(reason: string): void {
    if (this.#hasGivenUp) return;
    this.#hasGivenUp = true;
    this.#options.apply({ type: 'warning', warning: untimedWarning(this.#time.step.id, reason) });
  }
}
