import { createHash } from 'node:crypto';
import {
  describeChanges,
  describeFailures,
  describeRegression,
  failureRateOf,
  lastRunOf,
  narrowingSentences,
  regressionOf,
  type CellResult,
  type RunRecord,
  type Standing,
} from '@rankwatch/core/sweeps';
import type { Webhook } from '../alerts/webhook.ts';

const MAX_TOLD = 10;
const MAX_DETAILED = 100;

const some = (lines: string[]): string[] =>
  lines.length > MAX_TOLD ? [...lines.slice(0, MAX_TOLD), `And ${lines.length - MAX_TOLD} more.`] : lines;

/** One alert for all. It leads to the latest run that measured any of them, whose page shows them all and opens on the worst. */
export async function tellOfRegressions(webhook: Webhook, sweep: string, news: Standing[]): Promise<void> {
  if (news.length === 0) return;
  const { run } = lastRunOf({ sizes: news.flatMap(({ sizes }) => sizes) });
  const regressions = news.flatMap((each) => regressionOf(each) ?? []);
  const lines = regressions.map(
    (each) => `${each.cell}: ${describeRegression(each)}. ${describeChanges(each)}`,
  );
  const [worst] = regressions.toSorted((a, b) => b.slowdown - a.slowdown);
  const point = worst && { cell: worst.cell, table: worst.table, size: String(worst.sizeBytes) };
  const digest = createHash('sha256').update(JSON.stringify(regressions)).digest('hex');
  await webhook.tell(`regression ${run} ${digest}`, {
    event: 'regression',
    lines: [`The sweep ${sweep} has got slower.`, ...some(lines)],
    path: `/sweeps/${sweep}?${new URLSearchParams({ run, ...point }).toString()}`,
    details: { sweep, run, regressions: regressions.slice(0, MAX_DETAILED) },
  });
}

export async function tellOfFailures(
  webhook: Webhook,
  { id, sweep }: RunRecord,
  cells: CellResult[],
): Promise<void> {
  const failures = cells
    .filter(({ trials }) => failureRateOf(trials).failures > 0)
    .map((cell) => {
      const found = narrowingSentences(cell);
      return [
        `${cell.name} ${describeFailures(cell)}:`,
        cell.trials.find(({ outcome }) => outcome !== 'passed')?.sentence,
        ...found,
      ].join(' ');
    });
  if (failures.length > 0)
    await webhook.tell(`failure ${id}`, {
      event: 'sweep-failure',
      lines: [`Cells of the sweep ${sweep} hung or failed.`, ...some(failures)],
      path: `/sweeps/${sweep}?run=${id}`,
      details: { sweep, run: id },
    });
}
