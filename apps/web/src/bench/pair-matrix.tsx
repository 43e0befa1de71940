import {
  formatBytes,
  formatFigure,
  nameOfRank,
  printable,
  slownessOf,
  type BenchResult,
  type BenchSpec,
  type Pair,
} from '@rankwatch/core';
import type { ReactNode } from 'react';
import { Icon } from '../ui/icon.tsx';

/** A larger matrix cannot be read, so it shows only this many ranks: those with the most failures. */
const SHOWN_RANKS = 32;
const SHOWN_FAILURES = 20;

export function PairMatrix({ result }: { result: BenchResult }): ReactNode {
  const { np, pairs, spec } = result;
  const byKey = new Map(pairs.map((pair) => [pair.from * np + pair.to, pair]));
  const failed = pairs.filter(({ error }) => error !== null);
  const ranks = ranksToShow(np, failed);
  const name = (rank: number): string => printable(nameOfRank(result, rank));
  return (
    <>
      <p className="panel-body faint small">
        Above the diagonal, latency in µs. Below it, MB/s at {formatBytes(spec.sizes[0] ?? 0)}.
        {ranks.length < np &&
          ` These are ${ranks.length} of the ${np} ranks, failing ones first; the results file has all.`}
      </p>
      <div className="table-scroll">
        <table className="table pair-matrix" aria-label="Pairs">
          <thead>
            <tr>
              <th>{result.hosts.length > 1 ? 'Host' : 'Rank'}</th>
              {ranks.map((rank) => (
                <th key={rank} className="number">
                  {name(rank)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {ranks.map((row) => (
              <tr key={row}>
                <th>{name(row)}</th>
                {ranks.map((column) =>
                  row === column ? (
                    <td key={column} className="pair-self" aria-label="itself" />
                  ) : (
                    <PairCell
                      key={column}
                      pair={byKey.get(Math.min(row, column) * np + Math.max(row, column))}
                      isLatency={row < column}
                      spec={spec}
                    />
                  ),
                )}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {failed.length > 0 && (
        <ul className="pair-failures" aria-label="Failed pairs">
          {failed.slice(0, SHOWN_FAILURES).map(({ from, to, error }) => (
            <li key={from * np + to}>
              <strong>
                {name(from)} and {name(to)}:
              </strong>{' '}
              {printable(error ?? '')}
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

function ranksToShow(np: number, failed: Pair[]): number[] {
  const failures = Array.from({ length: np }, () => 0);
  for (const rank of failed.flatMap(({ from, to }) => [from, to])) failures[rank] = (failures[rank] ?? 0) + 1;
  return [...failures.keys()]
    .toSorted((a, b) => (failures[b] ?? 0) - (failures[a] ?? 0))
    .slice(0, SHOWN_RANKS)
    .toSorted((a, b) => a - b);
}

function PairCell({
  pair,
  isLatency,
  spec,
}: {
  pair: Pair | undefined;
  isLatency: boolean;
  spec: BenchSpec;
}): ReactNode {
  if (!pair)
    return (
      <td className="number faint" aria-label="not measured">
        –
      </td>
    );
  const value = isLatency ? pair.latencyUs : pair.bandwidthMBps;
  const isBad = pair.error !== null && (value === null || !isLatency);
  const slowness = slownessOf(pair, spec, isLatency ? 'latency' : 'bandwidth');
  return (
    <td className="number" data-hue={isBad ? 'red' : slowness && 'amber'} title={slowness}>
      {slowness && !isBad && <Icon name="warning" />}
      {isBad || value === null ? (pair.reachable ? 'failed' : 'unreachable') : formatFigure(value)}
    </td>
  );
}
