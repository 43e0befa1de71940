import { groupBy } from '@rankwatch/core';
import {
  cellsOf,
  definitionOf,
  failureRateOf,
  hasFailed,
  lacksResults,
  nameCell,
  narrow,
  seriesOf,
  Trials,
  type Attempt,
  type CellResult,
  type RunRecord,
  type StopReason,
  type Sweep,
  type TrialResult,
  type Values,
} from '@rankwatch/core/sweeps';
import type { SweepStore } from '../store/sweep-store.ts';
import { runTrial, SUBMISSION, type Launchers } from './trial.ts';

interface Cell {
  result: CellResult;
  outcomes: TrialResult[];
}

const whyNotNarrowed = ({ trials }: CellResult): CellResult['notNarrowed'] =>
  trials.some(hasFailed) ? 'pending' : trials.some(lacksResults) ? 'unmeasured' : 'refused';

export interface ExecutionOptions extends Launchers {
  store: SweepStore;
  sweep: Sweep;
  person: string;
  closing: AbortSignal;
}

/** One run of a sweep: its trials, and then the narrowing. Each result is stored as it comes. */
export class Execution {
  readonly run: RunRecord;
  readonly sweep: Sweep;
  readonly #options: ExecutionOptions;
  readonly #cells: Cell[];
  readonly #cancelling = new AbortController();

  constructor(options: ExecutionOptions, start: Pick<RunRecord, 'id' | 'trigger'>) {
    const { sweep } = options;
    this.#options = options;
    this.sweep = sweep;
    this.#cells = cellsOf(sweep).map((values) => ({
      result: { name: nameCell(values), values, trials: [], series: [], context: null, narrowing: null },
      outcomes: [],
    }));
    const progress = { done: 0, total: this.#cells.length * sweep.repeats };
    this.run = {
      ...start,
      sweep: sweep.name,
      status: 'queued',
      startedAt: Date.now(),
      endedAt: null,
      progress,
      current: null,
      failingCells: 0,
      definition: definitionOf(sweep),
    };
  }

  get cells(): CellResult[] {
    return this.#cells.map(({ result }) => result);
  }

  get isCancelled(): boolean {
    return this.#cancelling.signal.aborted;
  }

  cancel(): void {
    this.#cancelling.abort();
  }

  /** Repeats go round all cells in turn, so that a bad few minutes do not fall on one cell alone. */
  async measure(): Promise<void> {
    const { sweep, run } = this;
    run.status = 'running';
    await this.waitFor(sweep.slurm ? SUBMISSION : undefined);
    for (let repeat = 0; repeat < sweep.repeats; repeat++) {
      for (const { result, outcomes } of this.#cells) {
        const outcome = await this.#attempt(
          sweep,
          { ...sweep.fixed, ...result.values },
          `${sweep.name}: ${result.name}`,
        );
        if (!outcome) return;
        outcomes.push(outcome);
        const passed = outcomes.filter(({ trial }) => trial.outcome === 'passed');
        result.trials.push(outcome.trial);
        result.series = seriesOf(passed.map(({ tables }) => tables));
        result.context = (passed.at(-1) ?? outcome).context;
        if (outcome.trial.outcome !== 'passed')
          result.notNarrowed = sweep.budget.trials === 0 ? 'off' : whyNotNarrowed(result);
        run.progress.done++;
        run.failingCells = this.cells.filter(({ trials }) => failureRateOf(trials).failures > 0).length;
        await this.save([result]);
      }
    }
  }

  /** Every failing cell, for as long as the budget lasts. One of each kind of failure goes first. */
  async narrow(): Promise<void> {
    const { sweep, run } = this;
    const left = { ...sweep.budget };
    const whyStop = (): StopReason | undefined =>
      this.isCancelled ? 'cancelled' : left.trials > 0 && left.timeMs > 0 ? undefined : 'budget';
    const failing = this.#cells.flatMap(({ result, outcomes }) => {
      const failure = outcomes.find(({ trial }) => hasFailed(trial));
      return failure && result.notNarrowed === 'pending' ? { result, outcomes, failure } : [];
    });
    const alike = [
      ...groupBy(failing, ({ failure: { trial } }) => `${trial.outcome} ${trial.kind}`).values(),
    ];
    for (const { result, outcomes, failure } of [
      ...alike.flatMap((cells) => cells.slice(0, 1)),
      ...alike.flatMap((cells) => cells.slice(1)),
    ]) {
      const attempt: Attempt = async (variant, values) => {
        const outcome =
          whyStop() ?? (await this.#attempt(variant, values, `${sweep.name}: narrowing ${result.name}`));
        if (typeof outcome !== 'object') return outcome ?? 'cancelled';
        left.trials--;
        left.timeMs -= outcome.runningMs;
        return outcome;
      };
      const stop = whyStop();
      result.notNarrowed = stop ?? 'pending';
      if (stop) continue;
      run.status = 'narrowing';
      const values = { ...sweep.fixed, ...result.values };
      result.narrowing = await narrow(new Trials(sweep, values, { results: outcomes, failure }, attempt));
      delete result.notNarrowed;
      await this.save([result]);
    }
    const passedOver = failing.flatMap(({ result }) => (result.narrowing ? [] : result));
    if (passedOver.length > 0) await this.save(passedOver);
  }

  async waitFor(what: string | undefined): Promise<void> {
    if (what === this.run.waitsFor) return;
    this.run.waitsFor = what;
    await this.save();
  }

  async save(cells: CellResult[] = []): Promise<void> {
    this.#options.closing.throwIfAborted();
    await this.#options.store.saveRun(this.run, cells);
  }

  async #attempt(sweep: Sweep, values: Values, name: string): ReturnType<typeof runTrial> {
    const { person, closing } = this.#options;
    const onLaunched = (id: string): Promise<void> => {
      this.run.current = id;
      return this.save();
    };
    const outcome = await runTrial(this.#options, {
      sweep,
      values,
      name,
      person,
      awaitsStacks: this.run.status !== 'narrowing',
      onLaunched,
      onWait: (what) => this.waitFor(what),
      signals: { cancel: this.#cancelling.signal, close: closing },
    });
    this.run.current = null;
    this.run.waitsFor = undefined;
    return outcome;
  }
}
