import { formatBytes, formatFigure, formatSize, printable } from '@rankwatch/core';
import type { Series, SweepRun } from '@rankwatch/core/sweeps';
import type { ComparedCell } from '@rankwatch/hub';
import { Link } from '@tanstack/react-router';
import { useEffect, useRef, type ReactNode } from 'react';
import { unitLabel } from '../bench/unit-label.ts';
import { Badge } from '../ui/badge.tsx';
import { isInTable, type Point } from './chosen-point.ts';
import { heatLookOf } from './heat-look.ts';
import { rowLook } from './sweep-look.ts';

/** A row for each table of each cell, and a column for each size. */
export function HeatMap({
  cells,
  run,
  chosen,
}: {
  cells: ComparedCell[];
  run: SweepRun;
  chosen: Point | undefined;
}): ReactNode {
  const sizes = [
    ...new Set(
      cells.flatMap(({ series }) => series.flatMap(({ rows }) => rows.map(({ sizeBytes }) => sizeBytes))),
    ),
  ].toSorted((a, b) => a - b);
  const changes = [...new Set(cells.flatMap((cell) => cell.changes))];
  const scroller = useRef<HTMLDivElement>(null);
  const chosenSize = chosen?.size;
  // Sideways only: scrollIntoView would move the page away from the trend.
  useEffect(() => {
    const [box, column] = [
      scroller.current,
      scroller.current?.querySelector(`th[data-size="${chosenSize}"]`),
    ];
    if (!box || !column) return;
    const beyond = column.getBoundingClientRect().right - box.getBoundingClientRect().right;
    if (beyond > 0) box.scrollLeft += beyond + box.clientWidth / 4;
  }, [chosenSize]);
  return (
    <div className="panel-body heat-map">
      <div ref={scroller} className="table-scroll" tabIndex={0}>
        <table aria-label="Results by cell and size">
          <thead>
            <tr>
              <th>Cell</th>
              <th>Outcome</th>
              {sizes.map((size) => (
                <th key={size} data-size={size}>
                  {formatSize(size)}
                </th>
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
                    <Badge look={rowLook(run, cell, series)} />
                  </td>
                  {sizes.map((size) => (
                    <Figure key={size} cell={cell} series={series} size={size} chosen={chosen} />
                  ))}
                </tr>
              )),
            )}
          </tbody>
        </table>
      </div>
      <ul className="legend" aria-label="Legend">
        <li>
          <span className="heat-swatch" data-hue="red" data-shade={2} data-regression="true" /> a regression
        </li>
        <li>
          <span className="heat-swatch" data-hue="amber" data-shade={2} /> slower in this run, which may be
          noise
        </li>
        <li>
          <span className="heat-swatch" data-hue="blue" data-shade={2} /> faster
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

function Figure({
  cell,
  series,
  size,
  chosen,
}: {
  cell: ComparedCell;
  series: Series | undefined;
  size: number;
  chosen: Point | undefined;
}): ReactNode {
  const row = series?.rows.find(({ sizeBytes }) => sizeBytes === size);
  if (!series || !row) return <td className="heat-missing" title="Not measured" />;
  const { table, unit } = series;
  const reference = cell.reference.find((each) => each.table === table && each.sizeBytes === size)?.value;
  const isRegression = cell.slower.some((each) => each.table === table && each.sizeBytes === size);
  const { text, hue, shade } = heatLookOf(row.value, reference, unit, isRegression);
  return (
    <td>
      <Link
        from="/sweeps/$name"
        to="."
        search={(search) => ({ ...search, cell: cell.name, table, size })}
        resetScroll={false}
        data-chosen={isInTable(chosen, { cell: cell.name, table }) && chosen?.size === size}
        data-hue={hue}
        data-shade={shade}
        data-regression={isRegression}
        title={`${formatBytes(size)}: ${formatFigure(row.value)} ${unitLabel(unit)}${reference ? `, against ${formatFigure(reference)}` : ''}${isRegression ? ', a regression' : ''}`}
      >
        {formatFigure(row.value)} <span>{text}</span>
      </Link>
    </td>
  );
}
