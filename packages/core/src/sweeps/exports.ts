import { groupBy } from '../collections/memo.ts';
import { printable } from '../formats/text.ts';
import { narrowingSentences } from './narrowing/sentences.ts';
import type { Regression, SweepResult } from './results.ts';
import type { Values } from './sweep.ts';
import { describeChanges, describeFailures, describeRegression, stateOfCell } from './wording.ts';

type Field = string | number | undefined;

/** A spreadsheet would run text that starts like a formula. */
function csvField(value: Field): string {
  const text =
    typeof value === 'string' ? printable(value).replace(/^(?=\s*[=+@-])/, "'") : String(value ?? '');
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const LEADING = ['sweep', 'run'];
const TRAILING = ['outcome', 'failures', 'trials', 'table', 'sizeBytes', 'value', 'unit', 'regression'];

/** An axis may have the name of one of the other columns. */
function columnOf(axis: string, axes: string[]): string {
  if (![...LEADING, ...TRAILING].includes(axis)) return axis;
  let column = `matrix.${axis}`;
  while (axes.includes(column)) column = `matrix.${column}`;
  return column;
}

/** A line for each size, one for a cell that measured nothing, and one for each size of a regression that this run lacks. */
function asCsv({ sweep, id, trigger, cells, regressions }: SweepResult): string {
  const axes = [...new Set([...cells, ...regressions].flatMap(({ values }) => Object.keys(values)))];
  const leadOf = (values: Values): Field[] => [sweep, id, ...axes.map((axis) => values[axis])];
  const inRun = groupBy(
    regressions.filter(({ isInRun }) => isInRun),
    ({ cell }) => cell,
  );
  const lacking = ({ table, unit, sizes }: Regression, measured: number[] = []): Field[][] =>
    sizes.filter((size) => !measured.includes(size)).map((size) => [table, size, undefined, unit, 'true']);
  const lines = cells.flatMap((cell) => {
    const outcome = trigger === 'import' ? 'imported' : stateOfCell(cell);
    const lead = [...leadOf(cell.values), outcome, cell.failureRate.failures, cell.failureRate.trials];
    const rows = cell.series.flatMap(({ table, unit, rows: sizes }) => {
      const slower = inRun.get(cell.name)?.find((each) => each.table === table);
      const isSlower = (size: number): string => String(slower?.sizes.includes(size) ?? false);
      return [
        ...sizes.map(({ sizeBytes, value }) => [table, sizeBytes, value, unit, isSlower(sizeBytes)]),
        ...(slower
          ? lacking(
              slower,
              sizes.map(({ sizeBytes }) => sizeBytes),
            )
          : []),
      ];
    });
    return (rows.length > 0 ? rows : [Array.from({ length: 5 }, () => undefined)]).map((row) => [
      ...lead,
      ...row,
    ]);
  });
  const others = regressions
    .filter(({ isInRun }) => !isInRun)
    .flatMap((each) => lacking(each).map((row) => [...leadOf(each.values), 'unmeasured', 0, 0, ...row]));
  const header = [...LEADING, ...axes.map((axis) => columnOf(axis, axes)), ...TRAILING];
  return [header, ...lines, ...others].map((line) => `${line.map(csvField).join()}\r\n`).join('');
}

const xml = (text: string): string =>
  printable(text)
    .replace(/[\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD')
    .replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** A test case for each cell, with its measurements as its output, and one for each other cell whose regression stands. */
function asJunit({ sweep, cells, regressions, startedAt }: SweepResult): string {
  const slower = groupBy(regressions, ({ cell }) => cell);
  const names = new Set(cells.map(({ name }) => name));
  const others = [...slower.keys()]
    .filter((name) => !names.has(name))
    .map((name) => ({ name, trials: [], series: [], narrowing: null }));
  const cases = [...cells, ...others].map((cell) => {
    const bad = cell.trials.find(({ outcome }) => outcome !== 'passed');
    const lines = [
      ...(bad ? [bad.sentence, `It ${describeFailures(cell)}.`] : []),
      ...(slower.get(cell.name) ?? []).map((each) => `${describeRegression(each)}. ${describeChanges(each)}`),
      ...narrowingSentences(cell),
      ...(cell.narrowing ? [cell.narrowing.command] : []),
    ];
    const failure =
      lines[0] &&
      `<failure type="${bad ? stateOfCell(cell) : 'regression'}" message="${xml(lines[0])}">${lines.map(xml).join('\n')}</failure>`;
    const measurements = cell.series.flatMap(({ table, unit, rows }) =>
      rows.map(({ sizeBytes, value }) => xml(`${table} at ${sizeBytes} B: ${value} ${unit}`)),
    );
    const output = measurements.length > 0 ? `<system-out>${measurements.join('\n')}</system-out>` : '';
    const seconds = cell.trials.reduce((sum, { durationMs }) => sum + durationMs, 0) / 1000;
    const isSkipped = !failure && cell.trials.length + cell.series.length === 0;
    return {
      failure,
      isSkipped,
      text: `  <testcase classname="${xml(sweep)}" name="${xml(cell.name)}" time="${seconds}">${failure ?? (isSkipped ? '<skipped/>' : '')}${output}</testcase>\n`,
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
