/** The end of `pairs` in a terminal. */
import { tableLines } from '../../formats/table.ts';
import { formatBytes, formatFigure } from '../../formats/units.ts';
import { nameOfRank, type BenchResult } from '../../views/bench-result.ts';
import { pairMatrixOf, type PairCell } from '../../views/pair-matrix.ts';

/** More figures than this do not fit a terminal, so each direction gets one character. */
const RANKS_WITH_FIGURES = 10;

const MARKS: Record<PairCell['state'], string> = {
  passed: '.',
  slow: '!',
  failed: 'X',
  unreachable: 'X',
  unmeasured: '?',
};
const LEGEND = '! is slow, X failed, ? was not measured';
const AXES = 'rows send, columns receive';

export function matrixLines(result: BenchResult): string[] {
  const [latency, bandwidth] = [pairMatrixOf(result, 'latency'), pairMatrixOf(result, 'bandwidth')];
  const names = Array.from({ length: result.np }, (_, rank) => nameOfRank(result, rank));
  const rowsOf = (draw: (row: number, column: number) => string): string[][] =>
    names.map((name, row) => [
      name,
      ...names.map((_, column) => (column === row ? '\\' : draw(row, column))),
    ]);

  if (names.length > RANKS_WITH_FIGURES) {
    const rows = rowsOf((row, column) => {
      const { state } = bandwidth(row, column);
      return state === 'passed' && latency(row, column).state === 'slow' ? 'L' : MARKS[state];
    });
    return [
      `# Each direction: ${AXES}, in the same order`,
      `# . passed, ${LEGEND}, L has a high latency`,
      ...tableLines(rows.map(([name = '', ...marks]) => [name, marks.join('')])),
    ];
  }
  const table = (matrix: typeof latency): string[] =>
    tableLines([['', ...names], ...rowsOf((row, column) => figureOf(matrix(row, column)))]);
  return [
    `# Latency in us; ${LEGEND}`,
    ...table(latency),
    '',
    `# Bandwidth in MB/s at ${formatBytes(result.spec.sizes[0] ?? 0)}: ${AXES}`,
    ...table(bandwidth),
  ];
}

function figureOf({ state, value }: PairCell): string {
  return (value === null ? '' : formatFigure(value)) + (state === 'passed' ? '' : MARKS[state]);
}

export function hostLines(result: BenchResult): string[] {
  const { hostProblems, hostWarnings = [], failingHosts, outcome } = result;
  const warnings = hostWarnings.map(({ host, text }) => `warning: ${host}: ${text}`);
  if (failingHosts === '') return outcome === 'finished' ? [...warnings, 'failing hosts: none'] : [];
  return [
    ...warnings,
    ...tableLines(hostProblems.map(({ host, kind, text }) => [host, kind.toUpperCase(), text])),
    `failing hosts: ${failingHosts}`,
  ];
}
