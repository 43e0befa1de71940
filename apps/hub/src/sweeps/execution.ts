import {
  cellsOf,
  definitionOf,
  failureRateOf,
  nameCell,
  narrow,
  seriesOf,
  Trials,
  type CellResult,
  type Outcome,
  type RunRecord,
  type Sweep,
  type Values,
} from '@rankwatch/core/sweeps';
import type { SweepStore } from '../store/sweep-store.ts';
import { runTrial, type Launchers } from './trial.ts';

/** Cells that fail alike are narrowed down once, and of those that differ only this many. */
const NARROWED_CELLS = 3;

interface Cell {
  result: CellResult;
  outcomes: Outcome[];
}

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
        run.progress.done++;
        run.failingCells = this.cells.filter(({ trials }) => failureRateOf(trials).failures > 0).length;
        await this.save([result]);
      }
    }
  }

  async narrow(): Promise<void> {
    const { sweep, run } = this;
    const left = { ...sweep.budget };
    const kinds = new Set<string>();
    for (const { result, outcomes } of this.#cells) {
      const failure = outcomes.find(({ trial }) => trial.outcome === 'hung' || trial.outcome === 'failed');
      const kind = `${failure?.trial.outcome} ${failure?.trial.kind}`;
      if (
        !failure ||
        kinds.has(kind) ||
        kinds.size === NARROWED_CELLS ||
        left.trials === 0 ||
        this.isCancelled
      )
        continue;
      kinds.add(kind);
      run.status = 'narrowing';
      const trials = new Trials(
        sweep,
        { ...sweep.fixed, ...result.values },
        { trials: result.trials, failure },
        async (variant, values) => {
          const outcome =
            left.trials > 0 && left.timeMs > 0
              ? await this.#attempt(variant, values, `${sweep.name}: narrowing ${result.name}`)
              : undefined;
          Object.assign(
            left,
            outcome && { trials: left.trials - 1, timeMs: left.timeMs - outcome.runningMs },
          );
          return outcome;
        },
      );
      result.narrowing = await narrow(trials);
      await this.save([result]);
    }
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
      onLaunched,
      signals: { cancel: this.#cancelling.signal, close: closing },
    });
    this.run.current = null;
    return outcome;
  }
}
