import {
  failedDirectionOf,
  formatBytes,
  formatFigure,
  nameOfRank,
  pairMatrixOf,
  printable,
  type BenchResult,
  type Pair,
  type PairCell,
  type PairMatrix,
} from '@rankwatch/core';
import { useMemo, type ReactNode } from 'react';
import { Icon } from '../ui/icon.tsx';

/** A larger matrix cannot be read. It shows the failing hosts' ranks, and some others to compare them with. */
const MOST_RANKS = 32;
const OTHER_RANKS = 6;
const SHOWN_FAILURES = 20;

export function PairMatrices({ result }: { result: BenchResult }): ReactNode {
  const { np, spec } = result;
  const { bandwidth, latency, ranks } = useMemo(() => {
    const matrices = {
      bandwidth: pairMatrixOf(result, 'bandwidth'),
      latency: pairMatrixOf(result, 'latency'),
    };
    return { ...matrices, ranks: ranksToShow(result, Object.values(matrices)) };
  }, [result]);
  const shown = { result, ranks };
  return (
    <>
      <section>
        <p className="panel-body faint small">
          <strong>Bandwidth</strong> in MB/s at {formatBytes(spec.sizes[0] ?? 0)}. Rows send, columns receive.
          {ranks.length < np &&
            ` These are ${ranks.length} of the ${np} ranks, chosen from the worst; the results file has all.`}
        </p>
        <Matrix {...shown} label="Pairs" corner="From \ to" cellAt={bandwidth} />
      </section>
      <section>
        <p className="panel-body faint small">
          <strong>Latency</strong> in µs: half of a round trip, and so the same both ways.
        </p>
        <Matrix
          {...shown}
          label="Latency"
          corner={result.hosts.length > 1 ? 'Host' : 'Rank'}
          cellAt={latency}
        />
      </section>
      <Failures result={result} />
    </>
  );
}

function ranksToShow({ np, hosts, hostProblems }: BenchResult, matrices: PairMatrix[]): number[] {
  const ranks = Array.from({ length: np }, (_, rank) => rank);
  if (np <= MOST_RANKS) return ranks;
  const failing = new Set(hostProblems.map(({ host }) => host));
  const isFailing = hosts.flatMap(({ host, rankCount }) =>
    Array.from({ length: rankCount }, () => failing.has(host)),
  );
  const isBad = ({ state }: PairCell): boolean => state !== 'passed' && state !== 'unmeasured';
  const badness = ranks.map((rank) => {
    const cells = matrices.flatMap((at) => ranks.flatMap((peer) => [at(rank, peer), at(peer, rank)]));
    return (isFailing[rank] ? cells.length : 0) + cells.filter(isBad).length;
  });
  return ranks
    .toSorted((a, b) => (badness[b] ?? 0) - (badness[a] ?? 0))
    .slice(0, Math.min(MOST_RANKS, isFailing.filter(Boolean).length + OTHER_RANKS))
    .toSorted((a, b) => a - b);
}

interface MatrixProps {
  result: BenchResult;
  ranks: number[];
  label: string;
  corner: string;
  cellAt: PairMatrix;
}

function Matrix({ result, ranks, label, corner, cellAt }: MatrixProps): ReactNode {
  const name = (rank: number): string => printable(nameOfRank(result, rank));
  return (
    <div className="table-scroll" tabIndex={0}>
      <table className="table pair-matrix" aria-label={label}>
        <thead>
          <tr>
            <th>{corner}</th>
            {ranks.map((rank) => (
              <th key={rank} scope="col" className="number">
                {name(rank)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {ranks.map((row) => (
            <tr key={row}>
              <th scope="row">{name(row)}</th>
              {ranks.map((column) =>
                row === column ? (
                  <td key={column} className="pair-self" aria-label="itself" />
                ) : (
                  <Cell key={column} cell={cellAt(row, column)} />
                ),
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Cell({ cell: { state, value, reason } }: { cell: PairCell }): ReactNode {
  if (state === 'unmeasured')
    return (
      <td className="number faint" aria-label="not measured" title="Not measured">
        –
      </td>
    );
  const hue = state === 'passed' ? undefined : state === 'slow' ? 'amber' : 'red';
  const title = reason === null ? undefined : printable(state === 'slow' ? `Slow, ${reason}` : reason);
  return (
    <td className="number" data-hue={hue} title={title}>
      {state === 'slow' && <Icon name="warning" />}
      {value === null ? state : formatFigure(value)}
    </td>
  );
}

function Failures({ result }: { result: BenchResult }): ReactNode {
  const failed = result.pairs.filter(({ error }) => error !== null);
  if (failed.length === 0) return null;
  const name = (rank: number): string => printable(nameOfRank(result, rank));
  const namePair = (pair: Pair): string =>
    failedDirectionOf(pair)?.map(name).join(' to ') ?? `${name(pair.from)} and ${name(pair.to)}`;
  return (
    <ul className="pair-failures" aria-label="Failed pairs">
      {failed.slice(0, SHOWN_FAILURES).map((pair) => (
        <li key={`${pair.from} ${pair.to}`}>
          <strong>{namePair(pair)}:</strong> {printable(pair.error ?? '')}
        </li>
      ))}
      {failed.length > SHOWN_FAILURES && (
        <li className="faint">And {failed.length - SHOWN_FAILURES} more.</li>
      )}
    </ul>
  );
}
