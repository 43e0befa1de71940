/** The end of `pairs` in a terminal. */
import { slownessOf } from '../../bench/acceptance.ts';
import type { Pair } from '../../bench/results.ts';
import { tableLines } from '../../formats/table.ts';
import { formatFigure } from '../../formats/units.ts';
import { nameOfRank, type BenchResult } from '../../views/bench-result.ts';

/** More figures than this do not fit a terminal, so each pair gets one character. */
const RANKS_WITH_FIGURES = 10;

export function matrixLines(result: BenchResult): string[] {
  const { np, spec } = result;
  const byKey = new Map(result.pairs.map((pair) => [pair.from * np + pair.to, pair]));
  const ranks = Array.from({ length: np }, (_, rank) => rank);
  const names = ranks.map((rank) => nameOfRank(result, rank));
  const markOf = (pair: Pair | undefined, only?: 'latency' | 'bandwidth'): string =>
    !pair ? '?' : pair.error !== null ? 'X' : slownessOf(pair, spec, only) ? '!' : '.';
  const cells = (row: number, draw: (pair: Pair | undefined, column: number) => string): string[] =>
    ranks.map((column) =>
      column === row ? '\\' : draw(byKey.get(Math.min(row, column) * np + Math.max(row, column)), column),
    );
  const legend = '! is past a limit, X failed, ? was not measured';

  if (np > RANKS_WITH_FIGURES)
    return [
      `# Each pair: . passed, ${legend}`,
      ...tableLines(ranks.map((row) => [names[row] ?? '', cells(row, (pair) => markOf(pair)).join('')])),
    ];
  const rows = ranks.map((row) => [
    names[row] ?? '',
    ...cells(row, (pair, column) => {
      const value = (row < column ? pair?.latencyUs : pair?.bandwidthMBps) ?? null;
      return (
        (value === null ? '' : formatFigure(value)) +
        markOf(pair, row < column ? 'latency' : 'bandwidth').replace('.', '')
      );
    }),
  ]);
  return [`# Above the diagonal us, below it MB/s; ${legend}`, ...tableLines([['', ...names], ...rows])];
}

export function hostLines({ hostProblems, failingHosts, outcome }: BenchResult): string[] {
  if (failingHosts === '') return outcome === 'finished' ? ['failing hosts: none'] : [];
  return [
    ...tableLines(hostProblems.map(({ host, kind, text }) => [host, kind.toUpperCase(), text])),
    `failing hosts: ${failingHosts}`,
  ];
}
