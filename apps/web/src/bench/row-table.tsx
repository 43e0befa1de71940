import { formatBytes, formatCount, formatFigure, type BenchResult } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { NumberHeadings } from './number-headings.tsx';
import { unitLabel } from './unit-label.ts';

const FIGURES = ['value', 'best', 'p50', 'p90', 'p99', 'worst'] as const;

export function RowTable({ result: { rows, unit, benchmark } }: { result: BenchResult }): ReactNode {
  const count = benchmark === 'connect' ? 'Ranks' : 'Iterations';
  const headings = ['Size', `Mean, ${unitLabel(unit)}`, 'Best', 'Median', 'p90', 'p99', 'Worst', count];
  return (
    <div className="table-scroll bench-rows" tabIndex={0}>
      <table className="table" aria-label="Rows">
        <NumberHeadings headings={headings} />
        <tbody>
          {rows.map((row) => (
            <tr key={row.sizeBytes}>
              <th className="number">{formatBytes(row.sizeBytes)}</th>
              {FIGURES.map((figure) => (
                <td key={figure} className="number">
                  {formatFigure(row[figure])}
                </td>
              ))}
              <td className="number">{formatCount(row.iterations)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
