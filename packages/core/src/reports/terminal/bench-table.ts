import { failedDirectionOf } from '../../bench/pair-links.ts';
import type { BenchRow, Pair } from '../../bench/results.ts';
import { formatBytes, formatCount, formatFigure } from '../../formats/units.ts';
import { describeRoute, nameOfRank, type BenchResult } from '../../views/bench-result.ts';

const COLUMN_WIDTH = 13;

const aligned = (cells: string[]): string => cells.map((cell) => cell.padStart(COLUMN_WIDTH)).join(' ');
const figure = (value: number | null): string =>
  value === null ? '-' : formatFigure(value).replaceAll(',', '');

/** Returns a function that gives the lines of a growing result that it has not given before. */
export function createBenchTable(): (result: BenchResult) => string[] {
  const shown = new Set<string>();
  return (result) => {
    const isPairs = result.benchmark === 'pairs';
    const lines = isPairs ? result.pairs.map((pair) => pairLine(result, pair)) : result.rows.map(rowLine);
    const head = shown.size === 0 && lines.length > 0 ? heading(result) : [];
    const fresh = lines.filter((line) => !shown.has(line));
    for (const line of fresh) shown.add(line);
    return [...head, ...fresh];
  };
}

function heading(result: BenchResult): string[] {
  const { benchmark, np, unit, library, hosts, spec } = result;
  const where = hosts.length === 1 ? hosts[0]?.host : `${formatCount(hosts.length)} hosts`;
  const route = describeRoute(result) ?? 'a transport that the library chose';
  const columns =
    benchmark === 'pairs'
      ? ['From', 'To', 'Latency (us)', 'MB/s', 'MB/s back']
      : ['Size (B)', `Mean (${unit})`, 'p50', 'p90', 'p99', 'Iterations'];
  const detail = benchmark === 'pairs' ? `, bandwidth at ${formatBytes(spec.sizes[0] ?? 0)}` : '';
  return [
    `# ${benchmark}, ${np} ranks on ${where}, over ${route}${detail}${library ? ` (${library})` : ''}`,
    `#${aligned(columns).slice(1)}`,
  ];
}

function rowLine({ sizeBytes, value, p50, p90, p99, iterations }: BenchRow): string {
  return aligned([String(sizeBytes), ...[value, p50, p90, p99].map(figure), String(iterations)]);
}

function pairLine(result: BenchResult, pair: Pair): string {
  const { from, to, latencyUs, bandwidthMBps, reverseBandwidthMBps = null, measurements = 1, error } = pair;
  const name = (rank: number): string => nameOfRank(result, rank);
  const direction = failedDirectionOf(pair)?.map(name).join(' to ');
  const failure = `  FAILED${direction ? ` from ${direction}` : ''}: ${error}`;
  const remark = error !== null ? failure : measurements > 1 ? `  best of ${measurements}` : '';
  return (
    aligned([name(from), name(to), ...[latencyUs, bandwidthMBps, reverseBandwidthMBps].map(figure)]) + remark
  );
}
