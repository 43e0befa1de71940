import {
  describeChanges,
  describeFailures,
  describeRegression,
  failureRateOf,
  type CellResult,
  type Regression,
  type SweepRun,
} from '@rankwatch/core/sweeps';
import type { Webhook } from '../alerts/webhook.ts';

const MAX_TOLD = 10;

export const isSameRegression = (
  a: Pick<Regression, 'cell' | 'table'>,
  b: Pick<Regression, 'cell' | 'table'>,
): boolean => a.cell === b.cell && a.table === b.table;

const some = (lines: string[]): string[] =>
  lines.length > MAX_TOLD ? [...lines.slice(0, MAX_TOLD), `And ${lines.length - MAX_TOLD} more.`] : lines;

/** At most two alerts for a run: its new regressions, and its cells that hung or failed. `known` stood before it. */
export async function tellOfRun(
  webhook: Webhook,
  { id, sweep, regressions: all }: SweepRun,
  cells: CellResult[],
  known: Regression[],
): Promise<void> {
  const path = `/sweeps/${sweep}?run=${id}`;
  const regressions = all.filter((each) => !known.some((other) => isSameRegression(each, other)));
  const failures = cells
    .filter(({ trials }) => failureRateOf(trials).failures > 0)
    .map((cell) => {
      const found = cell.narrowing?.steps.map(({ text }) => text) ?? [];
      return [
        `${cell.name} ${describeFailures(cell)}:`,
        cell.trials.find(({ outcome }) => outcome !== 'passed')?.sentence,
        ...found,
      ].join(' ');
    });
  if (regressions.length > 0) {
    const lines = regressions.map(
      (each) => `${each.cell}: ${describeRegression(each)}. ${describeChanges(each)}`,
    );
    await webhook.tell(`regression ${id}`, {
      event: 'regression',
      lines: [`The sweep ${sweep} has got slower.`, ...some(lines)],
      path,
      details: { sweep, run: id, regressions: regressions.slice(0, 100) },
    });
  }
  if (failures.length > 0)
    await webhook.tell(`failure ${id}`, {
      event: 'sweep-failure',
      lines: [`Cells of the sweep ${sweep} hung or failed.`, ...some(failures)],
      path,
      details: { sweep, run: id },
    });
}
