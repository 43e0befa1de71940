import {
  HistoryRecorder,
  isSiteRun,
  type HistoryEntry,
  type RunEvent,
  type StepState,
} from '@rankwatch/core';

const ENTRY_EVERY_MS = 1000;

/** Many programs fail as they start, so the history takes an entry at every tick until then. */
const START_MS = 10_000;

/** A hub has thousands of a site's runs. Of those, an entry with nothing new but the rate of calls is kept only this often. */
const UNEVENTFUL_EVERY_MS = 5000;

const isUneventful = ({
  changes,
  placed,
  tables,
  counters,
  stacks,
  eventCount,
  findings,
}: HistoryEntry): boolean =>
  eventCount === 0 &&
  [changes, placed, tables, counters, stacks, findings].every(({ length }) => length === 0);

/** Decides when a step's history gets an entry. */
export class HistoryWriter {
  readonly #step: StepState;
  readonly #recorder: HistoryRecorder;
  #sinceEntryMs = 0;
  #sinceLookMs = 0;
  #lookedAtSeq = -1;

  constructor(step: StepState) {
    this.#step = step;
    this.#recorder = new HistoryRecorder(step);
  }

  /** `isDue`: something has happened that should have an entry of its own. */
  tick(elapsedMs: number, isDue: boolean, focused?: readonly number[]): RunEvent[] {
    const { id, history, run } = this.#step;
    this.#sinceEntryMs += elapsedMs;
    this.#sinceLookMs += elapsedMs;
    const isStarting = (history.at(-1)?.atMs ?? 0) - (history[0]?.atMs ?? 0) < START_MS;
    if (!isDue && !isStarting && this.#sinceLookMs < ENTRY_EVERY_MS) return [];
    const needsNews =
      !isDue && history.length > 0 && this.#sinceEntryMs < UNEVENTFUL_EVERY_MS && isSiteRun(run);
    if (needsNews && run.seq === this.#lookedAtSeq) return [];
    const entry = this.#recorder.next(this.#sinceEntryMs, focused);
    this.#sinceLookMs = 0;
    this.#lookedAtSeq = run.seq;
    if (needsNews && isUneventful(entry)) return [];
    this.#sinceEntryMs = 0;
    return [{ type: 'history', step: id, entry }];
  }
}
