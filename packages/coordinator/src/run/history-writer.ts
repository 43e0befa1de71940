import { HistoryRecorder, type RunEvent, type StepState } from '@rankwatch/core';

const ENTRY_EVERY_MS = 1000;

/** Many programs fail as they start, so the history takes an entry at every tick until then. */
const START_MS = 10_000;

/** Decides when a step's history gets an entry. */
export class HistoryWriter {
  readonly #step: StepState;
  readonly #recorder: HistoryRecorder;
  #sinceEntryMs = 0;

  constructor(step: StepState) {
    this.#step = step;
    this.#recorder = new HistoryRecorder(step);
  }

  /** `isDue`: something has happened that should have an entry of its own. */
  tick(elapsedMs: number, isDue: boolean, focused?: readonly number[]): RunEvent[] {
    const { id, history } = this.#step;
    this.#sinceEntryMs += elapsedMs;
    const isStarting = (history.at(-1)?.atMs ?? 0) - (history[0]?.atMs ?? 0) < START_MS;
    if (!isDue && !isStarting && this.#sinceEntryMs < ENTRY_EVERY_MS) return [];
    const entry = this.#recorder.next(this.#sinceEntryMs, focused);
    this.#sinceEntryMs = 0;
    return [{ type: 'history', step: id, entry }];
  }
}
