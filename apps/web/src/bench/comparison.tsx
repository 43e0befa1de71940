import {
  comparedSizes,
  comparisonOf,
  describeComparison,
  figureAt,
  formatBytes,
  formatFigure,
  mayLaunch,
  printable,
  type BenchResult,
} from '@rankwatch/core';
import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useLaunch } from '../launch/use-launch.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Badge } from '../ui/badge.tsx';
import { Problem } from '../ui/problem.tsx';
import { NumberHeadings } from './number-headings.tsx';
import { unitLabel } from './unit-label.ts';

/** In the core's run of a comparison, what both prove. In a run on MPI, the way to start one. */
export function Comparison({ result }: { result: BenchResult }): ReactNode {
  const comparison = comparisonOf(result);
  if (!comparison) return <CompareButton result={result} />;
  const { layer, mpi } = comparison;
  const label = layer === 'library' ? 'Library' : mpi.hosts.length > 1 ? 'Network' : 'Host';
  return (
    <div className="bench-comparison">
      {layer !== null && result.outcome !== null && <Badge look={{ hue: 'red', icon: 'warning', label }} />}
      <output aria-label="Comparison">
        {result.outcome === null
          ? 'MPI has run, and the core is running.'
          : printable(describeComparison(comparison))}
      </output>
      <Link to="/runs/$id" params={{ id: mpi.run }} className="rank-link">
        The run on {printable(mpi.library) || 'MPI'}
      </Link>
    </div>
  );
}

function CompareButton({
  result: { run: id, engine, benchmark, outcome, hosts },
}: {
  result: BenchResult;
}): ReactNode {
  const { trpc, principal } = useSignedIn();
  const { launch, isLaunching, problem } = useLaunch();
  const isComparable = engine === 'mpi' && benchmark !== 'pairs' && outcome !== null && mayLaunch(principal);
  const { data: agents } = useQuery({ ...trpc.bench.hosts.queryOptions(), enabled: isComparable });
  if (!isComparable || !hosts.every(({ host }) => agents?.includes(host))) return null;
  return (
    <div className="bench-comparison">
      <button
        type="button"
        className="button"
        disabled={isLaunching}
        onClick={() => launch((api) => api.bench.compare.mutate({ id }))}
      >
        Compare with the core
      </button>
      <span className="faint">Runs the same on these hosts with no MPI, and draws both curves.</span>
      <Problem text={problem} />
    </div>
  );
}

export function ComparisonTable({ result }: { result: BenchResult }): ReactNode {
  const comparison = comparisonOf(result);
  if (!comparison) return null;
  const unit = unitLabel(result.unit);
  return (
    <div className="table-scroll bench-rows bench-compared" tabIndex={0}>
      <table className="table" aria-label="Both engines">
        <NumberHeadings headings={['Size', `MPI, ${unit}`, `Transport core, ${unit}`]} />
        <tbody>
          {comparedSizes(comparison).map((size) => (
            <tr key={size}>
              <th className="number">{formatBytes(size)}</th>
              <Figure figure={figureAt(comparison.mpi, size)} />
              <Figure figure={figureAt(comparison.core, size)} />
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Figure({ figure }: { figure: ReturnType<typeof figureAt> }): ReactNode {
  return (
    <td className="number">
      {typeof figure === 'number' ? (
        formatFigure(figure)
      ) : figure === 'failed' ? (
        <Badge look={{ hue: 'red', icon: 'warning', label: 'Failed' }} />
      ) : (
        <span className="faint">not measured</span>
      )}
    </td>
  );
}
