import { formatTime, tableLines } from '../formats/table.ts';
import { countOf, formatBytes, formatFigure } from '../formats/units.ts';
import { narrowingSentences } from './narrowing/sentences.ts';
import type { CellResult, Regression, SweepResult } from './results.ts';
import {
  describeChanges,
  describeFailures,
  describeRegression,
  describeSweepRun,
  stateOfCell,
} from './wording.ts';

export function resultLines(result: SweepResult): string[] {
  const rows = result.cells.map((cell) => [
    cell.name,
    result.trigger === 'import' && cell.trials.length === 0 ? 'imported' : stateOfCell(cell),
    describeEnds(cell),
  ]);
  return [
    ...tableLines([['CELL', 'OUTCOME', 'RESULTS'], ...rows]),
    ...result.cells.flatMap(failureLines),
    ...result.regressions.flatMap(regressionLines),
    ...acceptedLines(result),
    '',
    describeSweepRun(result),
  ];
}

/** Only the latest, of all that were ever accepted. */
function acceptedLines({ accepted }: SweepResult): string[] {
  const last = accepted.at(-1);
  if (!last?.at) return [];
  const count = accepted.filter(({ at }) => at === last.at).length;
  const what = count > 1 ? countOf(count, 'regression') : `${last.table} in ${last.cell}`;
  return ['', `${last.by} accepted ${what} as the baseline at ${formatTime(last.at)}.`];
}

/** The smallest and the largest size of its first table. */
function describeEnds({ series: [first] }: CellResult): string {
  const ends = [...new Set([first?.rows[0], first?.rows.at(-1)])].flatMap((row) =>
    row ? `${formatFigure(row.value)} ${first?.unit} at ${formatBytes(row.sizeBytes)}` : [],
  );
  return ends.join(', ') || '-';
}

function failureLines(cell: CellResult): string[] {
  const bad = cell.trials.find(({ outcome }) => outcome !== 'passed');
  const { narrowing } = cell;
  if (!bad) return [];
  return [
    '',
    `${cell.name} ${describeFailures(cell)}${bad.run ? `, as in run ${bad.run}` : ''}:`,
    `  ${bad.sentence}`,
    ...narrowingSentences(cell).map((text) => `  - ${text}`),
    ...(narrowing ? [`  reproduce it with: ${narrowing.command}`] : []),
  ];
}

export function regressionLines(regression: Regression): string[] {
  return [
    '',
    `REGRESSION in ${regression.cell}, since ${formatTime(regression.since.at)}:`,
    `  ${describeRegression(regression)}.`,
    `  ${describeChanges(regression)}`,
  ];
}
