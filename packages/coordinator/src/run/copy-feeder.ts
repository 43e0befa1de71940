import {
  encodeEvent,
  limits,
  readLog,
  type Diagnosis,
  type RunEvent,
  type RunState,
  type StepState,
} from '@rankwatch/core';
import type { CopiedEvents, DiagnosisPort, RemoteCopy } from './diagnosis-port.ts';

const EVENTS_PER_BATCH = 64;
/** No diagnosis reads these. */
const NOT_COPIED: ReadonlySet<RunEvent['type']> = new Set(['history', 'time', 'time-total', 'source']);
/** After a copy is lost. It doubles each time, since the run itself may be what ends the thread. */
const RETRY_MS = { first: 1000, longest: 300_000 };

/** Keeps a copy of a run on another thread, for as long as the run has a large step. Linked steps are judged together, so it has all. */
export class CopyFeeder {
  readonly #run: RunState;
  readonly #open: DiagnosisPort['openCopy'];
  #copy: RemoteCopy | undefined;
  #batch: CopiedEvents = { round: 0, events: [] };
  #lastError: unknown;
  #failures = 0;
  #retryInMs = 0;

  constructor(run: RunState, open: DiagnosisPort['openCopy']) {
    this.#run = run;
    this.#open = open;
  }

  isFor({ size }: StepState): boolean {
    return this.#open !== undefined && size > limits.diagnosis.inlineRanks;
  }

  /** Call it before the run takes the event. */
  forward(event: RunEvent): void {
    if (!this.#copy || NOT_COPIED.has(event.type)) return;
    if (this.#batch.round !== this.#run.round || this.#batch.events.length >= EVENTS_PER_BATCH) this.#flush();
    this.#batch.events.push(event.type === 'outlines' ? JSON.stringify(encodeEvent(event)) : event);
  }

  tick(elapsedMs: number, liveSteps: Iterable<StepState>): void {
    this.#retryInMs -= elapsedMs;
    for (const step of liveSteps) if (this.isFor(step)) return this.#update();
    this.close();
  }

  /** Of the step as it is now. While a lost copy waits to be made again, it rejects as that did. */
  async diagnose(step: StepState): Promise<Diagnosis> {
    this.#update();
    const [copy, { round, hosts }] = [this.#copy, this.#run];
    if (!copy) throw this.#lastError;
    try {
      const diagnosis = await copy.diagnose({
        step: step.id,
        round,
        answered: hosts.map(({ answered }) => answered),
      });
      this.#failures = 0;
      return diagnosis;
    } catch (error) {
      this.#lastError = error;
      if (copy === this.#copy) this.#retryLater();
      throw error;
    }
  }

  close(): void {
    if (!this.#copy) return;
    this.#copy.close();
    this.#copy = undefined;
    this.#batch.events = [];
  }

  /**
   * A copy that begins late starts from the log. Its tables then count as having come in the present round, which is no earlier
   * than they did. So a proof may need one more round, and never rests on too few.
   */
  #update(): void {
    if (!this.#copy && this.#retryInMs <= 0) {
      this.#copy = this.#open?.(this.#run.meta);
      for (const event of readLog(this.#run, 0)) this.forward(event);
    }
    this.#flush();
  }

  /** At random, so that the other runs of a thread that has ended do not come back together with the one that ended it. */
  #retryLater(): void {
    this.close();
    this.#retryInMs =
      Math.min(RETRY_MS.first * 2 ** this.#failures++, RETRY_MS.longest) * (0.5 + Math.random() / 2);
  }

  #flush(): void {
    if (this.#batch.events.length > 0) this.#copy?.take(this.#batch);
    this.#batch = { round: this.#run.round, events: [] };
  }
}
