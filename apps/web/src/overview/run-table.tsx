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
import { Badge } from '../ui/badge.tsx';
import { Icon } from '../ui/icon.tsx';
import { Timestamp } from '../ui/timestamp.tsx';
import { Panel } from '../ui/panel.tsx';
import { Prose } from '../verdict/prose.tsx';
import { verdictLook } from '../verdict/verdict-look.ts';
import type { SectionName } from './run-sections.ts';

interface RunTableProps {
  section: SectionName;
  runs: RunListing[];
  overview: Overview;
  /** How many rows it may have. */
  limit: number;
}

function describeCount({ section, runs, overview, limit }: RunTableProps): string {
  const { stalls, listedStall, listedCount } = overview;
  if (section === 'Live' && runs.length >= limit) return `the newest ${formatCount(limit)}`;
  if (section !== 'Stuck') return formatCount(runs.length);
  const which =
    listedStall !== null
      ? ' that are stuck together'
      : stalls.length > 0
        ? ' besides those that are stuck together'
        : '';
  return formatCount(listedCount) + which;
}

export function RunTable(props: RunTableProps): ReactNode {
  const {
    section,
    runs,
    overview: { idling, listedCount },
    limit,
  } = props;
  return (
    <Panel title={section} aside={<span className="faint figures">{describeCount(props)}</span>}>
      <table className="table run-table" aria-label={`${section} runs`}>
        <thead>
          <tr>
            <th className="run-table-verdict">Verdict</th>
            <th className="run-table-run">Run</th>
            <th>Owner</th>
            <th>Hosts</th>
            <th className="number run-table-ranks">Ranks</th>
            <th className="number">Efficiency</th>
            <th className="number">Started</th>
            <th className="number">Duration</th>
            <th className="run-table-outcome">Outcome</th>
          </tr>
        </thead>
        <tbody>
          {runs.slice(0, limit).map((run) => (
            <RunRow key={run.id} run={run} idling={section === 'Stuck' ? idling[run.id] : undefined} />
          ))}
        </tbody>
      </table>
      {section === 'Stuck' && listedCount > limit && (
        <p className="run-table-more faint small">These {formatCount(limit)} idle the most cores.</p>
      )}
    </Panel>
  );
}

function RunRow({ run, idling }: { run: RunListing; idling: Idling | undefined }): ReactNode {
  const job = run.job ? describeJob(run.job) : jobIdOf(run);
  return (
    <tr>
      <td className="run-table-verdict">
        <Badge look={verdictLook(run)} />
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
          <Prose text={run.verdict.sentence} />
        </p>
        {idling && <p className="run-table-job run-table-idling">{describeIdling(idling)}.</p>}
        {job && <p className="run-table-job small">Job {printable(job)}</p>}
      </th>
      <td>{printable(run.owner)}</td>
      <td title={printable(run.hostlist)}>{printable(run.hostlist)}</td>
      <td className="number run-table-ranks">{describeCoverage(run)}</td>
      <EfficiencyCell run={run} />
      <td className="number">
        <Timestamp at={run.startedAt} />
      </td>
      <td className="number">
        <RunDuration run={run} />
      </td>
      <td className="run-table-outcome">{describeOutcome(run)}</td>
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
