import { formatHostlist } from '../../formats/hostlist.ts';
import { formatSize } from '../../formats/sizes.ts';
import { printable } from '../../formats/text.ts';
import { formatFigure } from '../../formats/units.ts';
import { comparedSizes, figureAt, type EngineComparison } from '../../views/engine-comparison.ts';

const COLUMN_WIDTH = 13;
const CHART_HEIGHT = 12;
const CHART_WIDTH = 66;
const LABEL_WIDTH = 10;

type Figure = ReturnType<typeof figureAt>;
interface Point {
  size: number;
  mpi: Figure;
  core: Figure;
}

const aligned = (cells: string[]): string => cells.map((cell) => cell.padStart(COLUMN_WIDTH)).join(' ');
const plain = (value: number): string => formatFigure(value).replaceAll(',', '');
const cell = (figure: Figure): string =>
  figure === null ? '-' : figure === 'failed' ? 'FAILED' : plain(figure);
const isDrawn = (figure: Figure): figure is number => typeof figure === 'number' && figure > 0;

/** Both engines' means, as a table and as curves. */
export function comparisonLines(comparison: EngineComparison): string[] {
  const { benchmark, unit, mpi, core } = comparison;
  const points = comparedSizes(comparison).map((size) => ({
    size,
    mpi: figureAt(mpi, size),
    core: figureAt(core, size),
  }));
  return [
    printable(
      `# ${benchmark} on ${formatHostlist(mpi.hosts)}: ${mpi.library || 'MPI'} against the transport core`,
    ),
    `#${aligned(['Size (B)', `MPI (${unit})`, `Core (${unit})`]).slice(1)}`,
    ...points.map((point) => aligned([String(point.size), cell(point.mpi), cell(point.core)])),
    ...chartLines(points, unit),
  ];
}

function chartLines(points: Point[], unit: string): string[] {
  const values = points.flatMap(({ mpi, core }) => [mpi, core].filter(isDrawn));
  if (points.length < 2 || values.length === 0) return [];
  const [lowest, highest] = [Math.min(...values), Math.max(...values)];
  const rowOf = scaleOf(highest, lowest, CHART_HEIGHT);
  // A log axis has no 0, so an empty message stands one doubling before 1 byte.
  const [first = 1, last = 1] = [points[0], points.at(-1)].map((point) => point?.size || 0.5);
  const columnOf = scaleOf(first, last, CHART_WIDTH);

  const grid = Array.from({ length: CHART_HEIGHT + 1 }, () => Array.from({ length: CHART_WIDTH }, () => ' '));
  let sizeLabels = '';
  for (const point of points) {
    const column = columnOf(point.size || 0.5);
    for (const [figure, mark] of [
      [point.mpi, 'm'],
      [point.core, 'c'],
    ] as const) {
      const row =
        figure === 'failed' ? grid[CHART_HEIGHT] : isDrawn(figure) ? grid[rowOf(figure)] : undefined;
      if (row) row[column] = row[column] === ' ' || row[column] === mark ? mark : '*';
    }
    if (column === 0 ? sizeLabels === '' : column > sizeLabels.length + 1)
      sizeLabels = sizeLabels.padEnd(column) + formatSize(point.size);
  }
  const line = (label: string, text: string): string => `${label.padStart(LABEL_WIDTH)} ${text}`.trimEnd();
  const failures = grid.pop()?.join('') ?? '';
  const labels = new Map([
    [CHART_HEIGHT - 1, plain(lowest)],
    [0, plain(highest)],
  ]);
  return [
    '',
    `# ${unit} by message size, on log axes: m is MPI, c the core, * both`,
    ...(failures.trim() ? [line('failed', `|${failures}`)] : []),
    ...grid
      .slice(0, lowest === highest ? 1 : undefined)
      .map((row, index) => line(labels.get(index) ?? '', `|${row.join('')}`)),
    line('', `+${'-'.repeat(CHART_WIDTH)}`),
    line('', ` ${sizeLabels}`),
  ];
}

/** From a value to one of `count` places on a log axis. */
function scaleOf(from: number, to: number, count: number): (value: number) => number {
  return (value) =>
    from === to ? 0 : Math.round(((count - 1) * Math.log(value / from)) / Math.log(to / from));
}
