import {
  capitalize,
  describeJob,
  formatCommand,
  formatCount,
  formatDuration,
  printable,
  type EndedBy,
  type RunPageView,
} from '@rankwatch/core';
import type { ReactNode } from 'react';
import { LaunchFacts } from '../settings/launch-facts.tsx';
import { Fact } from '../ui/fact.tsx';
import { Timestamp } from '../ui/timestamp.tsx';
import { Panel } from '../ui/panel.tsx';
import { nameHosts } from './host-names.ts';
import { describeOrders } from './orders.ts';
import { shownStepOf } from '../steps/shown-step.ts';
import { describeCoverage } from './run-wording.ts';

const ENDED_BY: Record<EndedBy, string> = {
  'abort-on': 'by --abort-on',
  signal: 'by a signal',
  stop: 'on request',
  policy: "by the site's policy",
};

export function RunFacts({ run }: { run: RunPageView }): ReactNode {
  const ofStep = run.stepCount > 1 ? `, in step ${run.step}` : '';
  return (
    <Panel title="About this run">
      <dl className="panel-body facts">
        <Fact name="Command">
          <code>{printable(formatCommand(run.command))}</code>
        </Fact>
        {run.directory && (
          <Fact name="Directory">
            <code>{printable(run.directory)}</code>
          </Fact>
        )}
        <LaunchFacts run={run} />
        {run.job && (
          <Fact name="Job">
            {printable(describeJob(run.job))}
            {run.job.arrayIndex !== null && `, array index ${run.job.arrayIndex}`}
          </Fact>
        )}
        {run.slurm && (
          <Fact name="Slurm">
            job {printable(run.slurm.jobId)}, {printable(run.slurm.state.toLowerCase())}
          </Fact>
        )}
        <Fact name="Library">{printable(run.library) || 'not seen'}</Fact>
        <Fact name="Ranks">
          {describeCoverage(shownStepOf(run) ?? run)}
          {ofStep}
        </Fact>
        <Fact name={run.hosts.length > 1 ? `${formatCount(run.hosts.length)} hosts` : 'Host'}>
          {nameHosts(
            run.hosts.map(({ name }) => name),
            run,
          ) || 'none has reported'}
        </Fact>
        <Fact name="Owner">{printable(run.owner)}</Fact>
        {describeOrders(run.orders).map(({ id, kind, text }) => (
          <Fact key={id} name={printable(capitalize(kind))}>
            {printable(text)}
          </Fact>
        ))}
        <Fact name="Started">
          <Timestamp at={run.startedAt} />
        </Fact>
        {run.endedAt !== null && (
          <Fact name="Ended">
            <Timestamp at={run.endedAt} />
            {run.endedBy && `, ${ENDED_BY[run.endedBy]}`}
          </Fact>
        )}
        <Fact name="Stall after">{formatDuration(run.stallAfterMs)}</Fact>
        <Fact name="Run id">
          <code>{run.id}</code>
        </Fact>
      </dl>
    </Panel>
  );
}
