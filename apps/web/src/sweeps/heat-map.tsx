import { formatBytes, formatFigure, formatSize, printable } from '@rankwatch/core';
import { slownessOf, stateOfCell, type Series, type SweepRun } from '@rankwatch/core/sweeps';
import type { ComparedCell } from '@rankwatch/hub';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { unitLabel } from '../bench/unit-label.ts';
import { Badge } from '../ui/badge.tsx';
import { cellLooks, IMPORTED } from './sweep-look.ts';

/** A change gets a deeper colour past each of these. */
const SHADES = [0.05, 0.15, 0.5];

/** A row for each table of each cell, and a column for each size. */
export function HeatMap({ cells, run }: { cells: ComparedCell[]; run: SweepRun }): ReactNode {
  const sizes = [
    ...new Set(
      cells.flatMap(({ series }) => series.flatMap(({ rows }) => rows.map(({ sizeBytes }) => sizeBytes))),
    ),
  ].toSorted((a, b) => a - b);
  const changes = [...new Set(cells.flatMap((cell) => cell.changes))];
  return (
    <div className="panel-body heat-map">
      <div className="table-scroll" tabIndex={0}>
        <table aria-label="Results by cell and size">
          <thead>
            <tr>
              <th>Cell</th>
              <th>Outcome</th>
              {sizes.map((size) => (
                <th key={size}>{formatSize(size)}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {cells.flatMap((cell) =>
              (cell.series.length > 0 ? cell.series : [undefined]).map((series) => (
                <tr key={`${cell.name} ${series?.table}`}>
                  <th scope="row">
                    <code>{printable(cell.name)}</code>
                    {series && (
                      <p className="faint">
                        {printable(series.table)}, {unitLabel(series.unit)}
                      </p>
                    )}
                  </th>
                  <td>
                    <Badge look={run.trigger === 'import' ? IMPORTED : cellLooks[stateOfCell(cell)]} />
                  </td>
                  {sizes.map((size) => (
                    <Point key={size} cell={cell} series={series} size={size} run={run} />
                  ))}
                </tr>
              )),
            )}
          </tbody>
        </table>
      </div>
      <ul className="legend" aria-label="Legend">
        <li>
          <span className="heat-swatch" data-hue="red" data-shade={2} /> + takes longer
        </li>
        <li>
          <span className="heat-swatch" data-hue="blue" data-shade={2} /> − takes less
        </li>
        <li>
          <span className="heat-swatch" data-regression="true" /> a regression; colour alone may be noise
        </li>
      </ul>
      {changes.length > 0 && (
        <p className="small" role="note">
          What differs: {printable(changes.slice(0, 6).join('; '))}
        </p>
      )}
    </div>
  );
}

function Point({
  cell,
  series,
  size,
  run,
}: {
  cell: ComparedCell;
  series: Series | undefined;
  size: number;
  run: SweepRun;
}): ReactNode {
  const row = series?.rows.find(({ sizeBytes }) => sizeBytes === size);
  if (!series || !row) return <td className="heat-missing" title="Not measured" />;
  const { table, unit } = series;
  const reference = cell.reference.find((each) => each.table === table && each.sizeBytes === size)?.value;
  const longer =
    reference && row.value
      ? Math.expm1(slownessOf(row.value, unit) - slownessOf(reference, unit))
      : undefined;
  const isRegression = run.regressions.some(
    (each) => each.cell === cell.name && each.table === table && each.sizes.includes(size),
  );
  const percent = longer === undefined ? 0 : Math.round(100 * longer);
  return (
    <td>
      <Link
        from="/sweeps/$name"
        to="."
        search={(search) => ({ ...search, cell: cell.name, table, size })}
        resetScroll={false}
        data-hue={percent > 0 ? 'red' : 'blue'}
        data-shade={SHADES.filter((shade) => Math.abs(longer ?? 0) >= shade).length}
        data-regression={isRegression}
        title={`${formatBytes(size)}: ${formatFigure(row.value)} ${unitLabel(unit)}${reference ? `, against ${formatFigure(reference)}` : ''}${isRegression ? ', a regression' : ''}`}
      >
        {formatFigure(row.value)}{' '}
        <span>{longer === undefined ? 'new' : `${percent < 0 ? '−' : '+'}${Math.abs(percent)}%`}</span>
      </Link>
    </td>
  );
}
