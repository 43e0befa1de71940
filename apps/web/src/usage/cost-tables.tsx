import {
  describeWatchedJobs,
  formatCoreHours,
  formatCount,
  formatWaiting,
  groupName,
  namedGroupings,
  printable,
  capitalize,
  type HangCost,
  type UsageReport,
} from '@rankwatch/core';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { Panel } from '../ui/panel.tsx';

const mostOf = (rows: HangCost[]): number => Math.max(...rows.map(({ stuckCoreHours }) => stuckCoreHours));

function CostHeadings({ name }: { name: string }): ReactNode {
  return (
    <>
      <th>{name}</th>
      <th className="number">Hangs</th>
      <th className="number">Core-hours lost</th>
      <td className="usage-bar" />
    </>
  );
}

/** `most` fills the bar. The sum of all others has none, since it would dwarf the rest. */
function CostCells({ cost, most }: { cost: HangCost; most: number | undefined }): ReactNode {
  return (
    <>
      <td className="number">{formatCount(cost.hangs)}</td>
      <td className="number">{formatCoreHours(cost.stuckCoreHours)}</td>
      <td className="usage-bar">
        {most !== undefined && cost.stuckCoreHours > 0 && (
          <span style={{ width: `${(100 * cost.stuckCoreHours) / most}%` }} />
        )}
      </td>
    </>
  );
}

export function CostTables({ report, since }: { report: UsageReport; since: string }): ReactNode {
  return (
    <div className="usage-groups">
      {namedGroupings(report).map((grouping) => (
        <Panel key={grouping} title={`Hangs by ${grouping}`}>
          <table className="table usage-table">
            <thead>
              <tr>
                <CostHeadings name={capitalize(grouping)} />
              </tr>
            </thead>
            <tbody>
              {report.by[grouping].map(({ name, ...cost }) => (
                <tr key={JSON.stringify(name)}>
                  <th scope="row">
                    {grouping === 'owner' && name ? (
                      <Link to="/usage" search={{ since, owner: name }} className="rank-link">
                        {printable(name)}
                      </Link>
                    ) : (
                      printable(groupName(name))
                    )}
                  </th>
                  <CostCells
                    cost={cost}
                    most={name === null ? undefined : mostOf(report.by[grouping].slice(0, 1))}
                  />
                </tr>
              ))}
            </tbody>
          </table>
        </Panel>
      ))}
    </div>
  );
}

export function WeekTable({ weeks }: Pick<UsageReport, 'weeks'>): ReactNode {
  const most = mostOf(weeks);
  return (
    <Panel title="By week">
      <table className="table usage-table">
        <thead>
          <tr>
            <CostHeadings name="Week of" />
            <th className="number usage-wide">Core-hours waiting</th>
            <th className="number usage-wide">Core-hours watched</th>
            <th className="number usage-wide">Jobs watched</th>
          </tr>
        </thead>
        <tbody>
          {weeks.toReversed().map((week) => (
            <tr key={week.week}>
              <th scope="row">{week.week}</th>
              <CostCells cost={week} most={most} />
              <td className="number usage-wide">{formatWaiting(week)}</td>
              <td className="number usage-wide">{formatCoreHours(week.watchedCoreHours)}</td>
              <td className="number usage-wide">{describeWatchedJobs(week)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Panel>
  );
}
