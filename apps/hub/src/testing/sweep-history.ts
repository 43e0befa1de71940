/** A real hub whose sweeps measure what a test says, one run a night. */
import {
  regressionSchema,
  resultFormats,
  resultLines,
  type CellResult,
  type Context,
  type Regression,
  type SweepResult,
  type Values,
} from '@rankwatch/core/sweeps';
import { onTestFinished, vi } from 'vitest';
import { Execution } from '../sweeps/execution.ts';
import type { Trend } from '../sweeps/trend.ts';
import { sweepView, trendView, type SweepListing, type SweepView } from '../sweeps/views.ts';
import { startHub, type ServedHub } from './served-hub.ts';
import { PATIENCE } from './sockets.ts';

export const NAME = 'nightly';
export const DAY_MS = 86_400_000;
export const SIZES = [8, 1024, 65_536];
export const timeOfNight = (night: number): number => Date.UTC(2025, 0, 1) + night * DAY_MS;
export const CONTEXT = {
  hardware: 'old',
  hosts: 'n1',
  library: 'MPI 4',
  kernel: '6',
  drivers: '',
  firmware: '',
  settings: '',
};

export interface Night {
  /** Over the sweep's file. */
  file?: object;
  /** How much longer than usual it takes. With nothing, that size is not measured. */
  factor?: number | ((size: number, cell: Values) => number | undefined);
  context?: Partial<Context>;
  end?: 'failed' | 'cancelled';
  /** The run goes on until this has resolved. */
  meanwhile?: () => Promise<void>;
}

/** With 1% of noise that depends only on the night. */
export function seriesOfNight(
  night: number,
  factorOf: (size: number) => number | undefined,
): CellResult['series'][number] {
  const rows = SIZES.flatMap((sizeBytes, index) => {
    const value =
      (factorOf(sizeBytes) ?? NaN) * 10 ** index * (1 + 0.01 * Math.sin(night * (2 + index * 0.7) + index));
    return Number.isNaN(value) ? [] : { sizeBytes, value, values: [value] };
  });
  return { table: 'latency', unit: 'us', rows };
}

export interface Surfaces extends Record<'text' | 'csv' | 'junit', string> {
  result: SweepResult;
  page: SweepView;
  list: SweepListing[];
  trends: (Trend | null)[];
}

export class SweepHistory {
  readonly served: ServedHub;
  readonly sweeps: ReturnType<ServedHub['client']>['sweeps'];
  /** What the webhook has been told of regressions. */
  readonly told: { lines: string[]; path: string; regressions: Regression[] }[] = [];
  /** The ids of the nights' runs. */
  readonly runs: string[] = [];

  static async start(folder?: string): Promise<SweepHistory> {
    return new SweepHistory(await startHub(folder));
  }

  private constructor(served: ServedHub) {
    this.served = served;
    this.sweeps = served.client().sweeps;
    // The outbox would hide an alert that is told twice under one key.
    served.hub.alerts.webhook.tell = (_, { event, lines, path, details }) => {
      if (event === 'regression')
        this.told.push({ lines, path, regressions: regressionSchema.array().parse(details['regressions']) });
      return Promise.resolve();
    };
  }

  async restart(): Promise<SweepHistory> {
    await this.served.stop();
    const again = await SweepHistory.start(this.served.folder);
    again.runs.push(...this.runs);
    return again;
  }

  async nights(count: number, night: Night = {}): Promise<void> {
    const { sweeps } = this.served.hub;
    const text = JSON.stringify({ name: NAME, benchmark: 'bandwidth', narrow: false, ...night.file });
    const { runs } = this;
    const measure = vi.spyOn(Execution.prototype, 'measure').mockImplementation(function (this: Execution) {
      return measureNight(this, runs.length, night);
    });
    onTestFinished(() => measure.mockRestore());
    for (let left = count; left > 0; left--) {
      const { id, sweep } = await sweeps.runFile({ text }, 'ada');
      await vi.waitUntil(() => !sweeps.isRunning(sweep), { ...PATIENCE, interval: 1 });
      runs.push(id);
    }
  }

  /** They are judged only at their end, which saves time. */
  async goodNights(count: number): Promise<void> {
    const update = vi.spyOn(this.served.hub.sweeps.history, 'update').mockResolvedValue();
    await this.nights(count - 1);
    update.mockRestore();
    await this.nights(1);
  }

  /** All that a user can see of a run, or of the latest. */
  async surfaces(run?: string, name = NAME): Promise<Surfaces> {
    const { sweeps } = this.served.hub;
    const result = await this.sweeps.result.query({ name, run });
    const page = await sweepView(sweeps, { name, run, page: 0 });
    const points = result.cells.flatMap((cell) =>
      cell.series.flatMap(({ table, rows }) =>
        rows.map(({ sizeBytes }) => ({ cell: cell.name, table, sizeBytes })),
      ),
    );
    return {
      result,
      page,
      list: await this.sweeps.list.query(),
      text: resultLines(result).join('\n'),
      csv: resultFormats.csv.write(result),
      junit: resultFormats.junit.write(result),
      trends: await Promise.all(points.map((point) => trendView(sweeps, { name, run, ...point }))),
    };
  }
}

async function measureNight(
  execution: Execution,
  index: number,
  { factor = 1, context, end, meanwhile }: Night,
): Promise<void> {
  const { run, cells } = execution;
  run.status = 'running';
  run.startedAt = timeOfNight(index);
  if (end === 'cancelled') return execution.cancel();
  for (const cell of cells) {
    const series = seriesOfNight(index, (size) =>
      typeof factor === 'number' ? factor : factor(size, cell.values),
    );
    cell.trials.push({
      run: null,
      outcome: end ?? 'passed',
      sentence: 'It ended.',
      kind: null,
      layer: null,
      durationMs: 1,
    });
    Object.assign(cell, { series: end ? [] : [series], context: { ...CONTEXT, ...context } });
  }
  run.progress.done = run.progress.total;
  run.failingCells = end ? cells.length : 0;
  await execution.save(cells);
  await meanwhile?.();
}
