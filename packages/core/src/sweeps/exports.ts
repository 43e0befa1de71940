import { printable } from '../formats/text.ts';
import type { SweepResult } from './results.ts';
import { describeChanges, describeFailures, describeRegression, stateOfCell } from './wording.ts';

/** A spreadsheet would run text that starts like a formula. */
function csvField(value: string | number | undefined): string {
  const text =
    typeof value === 'string' ? printable(value).replace(/^(?=\s*[=+@-])/, "'") : String(value ?? '');
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** A line for each size, and one for a cell that measured nothing. */
function asCsv({ sweep, id, cells, regressions }: SweepResult): string {
  const axes = [...new Set(cells.flatMap(({ values }) => Object.keys(values)))];
  const lines = cells.flatMap((cell) => {
    const lead = [
      sweep,
      id,
      ...axes.map((axis) => cell.values[axis]),
      stateOfCell(cell),
      cell.failureRate.failures,
      cell.failureRate.trials,
    ];
    const rows = cell.series.flatMap(({ table, unit, rows: sizes }) => {
      const slower = regressions.find((each) => each.cell === cell.name && each.table === table)?.sizes;
      return sizes.map(({ sizeBytes, value }) => [
        table,
        sizeBytes,
        value,
        unit,
        String(slower?.includes(sizeBytes) ?? false),
      ]);
    });
    return (rows.length > 0 ? rows : [Array.from({ length: 5 }, () => undefined)]).map((row) => [
      ...lead,
      ...row,
    ]);
  });
  const header = [
    'sweep',
    'run',
    ...axes,
    'outcome',
    'failures',
    'trials',
    'table',
    'sizeBytes',
    'value',
    'unit',
    'regression',
  ];
  return [header, ...lines].map((line) => `${line.map(csvField).join()}\r\n`).join('');
}

const xml = (text: string): string =>
  printable(text)
    .replace(/[\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD')
    .replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** A test case for each cell. */
function asJunit({ sweep, cells, regressions, startedAt }: SweepResult): string {
  const cases = cells.map((cell) => {
    const bad = cell.trials.find(({ outcome }) => outcome !== 'passed');
    const slower = regressions.filter((each) => each.cell === cell.name);
    const lines = [
      ...(bad ? [bad.sentence, `It ${describeFailures(cell)}.`] : []),
      ...slower.map((each) => `${describeRegression(each)}. ${describeChanges(each)}`),
      ...(cell.narrowing ? [...cell.narrowing.steps.map(({ text }) => text), cell.narrowing.command] : []),
    ];
    const failure =
      lines[0] &&
      `<failure type="${bad ? stateOfCell(cell) : 'regression'}" message="${xml(lines[0])}">${lines.map(xml).join('\n')}</failure>`;
    const seconds = cell.trials.reduce((sum, { durationMs }) => sum + durationMs, 0) / 1000;
    const isSkipped = cell.trials.length + cell.series.length === 0;
    return {
      failure,
      isSkipped,
      text: `  <testcase classname="${xml(sweep)}" name="${xml(cell.name)}" time="${seconds}">${failure ?? (isSkipped ? '<skipped/>' : '')}</testcase>\n`,
    };
  });
  const counts = `tests="${cases.length}" failures="${cases.filter(({ failure }) => failure).length}" errors="0" skipped="${cases.filter(({ isSkipped }) => isSkipped).length}"`;
  const suite = `<testsuite name="${xml(sweep)}" ${counts} timestamp="${new Date(startedAt).toISOString().slice(0, 19)}">`;
  return `<?xml version="1.0" encoding="UTF-8"?>\n${suite}\n${cases.map(({ text }) => text).join('')}</testsuite>\n`;
}

export const resultFormats = {
  json: {
    extension: '.json',
    write: (result: SweepResult): string => `${JSON.stringify(result, null, 2)}\n`,
  },
  csv: { extension: '.csv', write: asCsv },
  junit: { extension: '.xml', write: asJunit },
};
