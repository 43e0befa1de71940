import {
  countOf,
  describeIdling,
  describeJob,
  efficiencyFigures,
  formatCommand,
  formatCount,
  formatPercent,
  printable,
  type Idling,
  type RunListing,
} from '@rankwatch/core';
import type { Overview } from '@rankwatch/hub';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { RunDuration } from '../run/run-duration.tsx';
import { describeCoverage, describeOutcome, jobIdOf } from '../run/run-wording.ts';
import { Badge, type Look } from '../ui/badge.tsx';
import { Icon } from '../ui/icon.tsx';
import { Timestamp } from '../ui/timestamp.tsx';
import { Panel } from '../ui/panel.tsx';
import { useIsOutOfDate, useVerdictLook } from '../verdict/verdict-look.ts';
import { VerdictSentence } from '../verdict/verdict-sentence.tsx';
import { hasFinding, type SectionName, type SectionRow } from './run-sections.ts';

const GONE: Look = { hue: 'grey', icon: 'clock', label: 'Moved' };

interface RunTableProps {
  section: SectionName;
  rows: SectionRow[];
  overview: Overview;
  /** How many rows it may have. */
  limit: number;
}

/** With those that are beyond its rows. */
function countOfSection({ section, rows, overview }: RunTableProps): number {
  const { listedStall, listedCount, suspectCount } = overview;
  const stuck = listedCount - (listedStall === null ? suspectCount : 0);
  return Math.max(rows.length, section === 'Stuck' ? stuck : section === 'Suspect' ? suspectCount : 0);
}

function describeCount(props: RunTableProps): string {
  const { section, rows, overview, limit } = props;
  const count = formatCount(countOfSection(props));
  if (section === 'Suspect') return `${count}, which may yet go on`;
  if (section !== 'Stuck') return rows.length >= limit ? `the newest ${formatCount(limit)}` : count;
  if (overview.listedStall !== null) return `${count} that are stuck together`;
  return overview.stalls.length > 0 ? `${count} besides those that are stuck together` : count;
}

export function RunTable(props: RunTableProps): ReactNode {
  const { section, rows, overview, limit } = props;
  const hasMore = overview.listedCount > limit && countOfSection(props) > rows.length;
  return (
    <Panel title={section} aside={<span className="faint figures">{describeCount(props)}</span>}>
      <table className="table run-table" aria-label={`${section} runs`}>
        <thead>
          <tr>
            <th className="run-table-verdict">Verdict</th>
            <th className="run-table-run">Run</th>
            <th className="run-table-owner">Owner</th>
            <th className="number run-table-ranks">Ranks</th>
            <th className="number">Efficiency</th>
            <th className="number">Started</th>
            <th className="number">Duration</th>
            <th className="run-table-outcome">Outcome</th>
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, limit).map((row) => (
            <RunRow
              key={row.run.id}
              row={row}
              idling={hasFinding(row) ? overview.idling[row.run.id] : undefined}
            />
          ))}
        </tbody>
      </table>
      {hasMore && (
        <p className="run-table-more faint small">
          These {formatCount(rows.length)} idle the most cores. The button at the end of the page shows more.
        </p>
      )}
    </Panel>
  );
}

function RunRow({
  row: { run, isGone },
  idling,
}: {
  row: SectionRow;
  idling: Idling | undefined;
}): ReactNode {
  const job = run.job ? describeJob(run.job) : jobIdOf(run);
  const [look, isOutOfDate] = [useVerdictLook(run), useIsOutOfDate(run)];
  const where = [run.hostlist && `On ${run.hostlist}`, job && `Job ${job}`].filter(Boolean).join(' · ');
  return (
    <tr data-gone={isGone}>
      <td className="run-table-verdict">
        <Badge look={isGone ? GONE : look} />
      </td>
      <th scope="row" className="run-table-run">
        <div className="run-table-name">
          <Link to="/runs/$id" params={{ id: run.id }}>
            {printable(run.name) || run.id}
          </Link>
          {run.noteCount > 0 && (
            <span className="run-table-notes faint small">
              <Icon name="note" />
              {countOf(run.noteCount, 'note')}
            </span>
          )}
          <code className="faint">{printable(formatCommand(run.command))}</code>
        </div>
        <p className="run-table-sentence">
          <VerdictSentence run={run} />
          {idling && <strong className="run-table-idling"> {describeIdling(idling)}.</strong>}
        </p>
        {where && <p className="run-table-where faint small">{printable(where)}</p>}
      </th>
      <td title={printable(run.owner)}>{printable(run.owner)}</td>
      <td className="number run-table-ranks">{describeCoverage(run)}</td>
      <EfficiencyCell run={run} />
      <td className="number run-table-started">
        <Timestamp at={run.startedAt} />
      </td>
      <td className="number">
        <RunDuration run={run} />
      </td>
      <td className="run-table-outcome">{describeOutcome(run, isOutOfDate)}</td>
    </tr>
  );
}

function EfficiencyCell({ run: { efficiency, status } }: { run: RunListing }): ReactNode {
  if (!efficiency)
    return (
      <td className="number run-table-efficiency">
        {status === 'running' && <span className="faint">unknown</span>}
      </td>
    );
  const figures = efficiencyFigures.map(({ key, name }) => `${name} ${formatPercent(efficiency[key])}`);
  return (
    <td className="number run-table-efficiency">
      <span title={`${status === 'running' ? 'Now' : 'In all'}: ${figures.join(', ')}`}>
        {formatPercent(efficiency.parallel)}
      </span>
    </td>
  );
}
