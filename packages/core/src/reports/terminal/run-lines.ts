import { formatHostlist } from '../../formats/hostlist.ts';
import { describeJob, describeOrder } from '../../formats/job.ts';
import { formatTime, tableLines } from '../../formats/table.ts';
import { formatCommand, truncate } from '../../formats/text.ts';
import { formatDuration, formatPercent } from '../../formats/units.ts';
import { packFinding } from '../../model/finding.ts';
import type { RunListing } from '../../views/run-listing.ts';
import type { RunView } from '../../views/run-view.ts';
import { nameState } from '../../views/sleep.ts';
import { mainStepTime, type StepTimeRow } from '../../views/step-times.ts';
import { advisoryLines } from './advisory-lines.ts';
import { findingLines } from './finding-lines.ts';
import { timeLines } from './time-lines.ts';

export function runListLines(runs: RunListing[]): string[] {
  const hasJobs = runs.some(({ job, slurm }) => job ?? slurm);
  const rows = runs.map((run) => [
    run.id,
    formatTime(run.startedAt),
    run.owner,
    ...(hasJobs ? [run.job?.id ?? run.slurm?.jobId ?? '-'] : []),
    run.status,
    formatCoverage(run),
    run.findingKind ?? (run.advisoryKind ? `advisory:${run.advisoryKind}` : '-'),
    run.status === 'running' && !run.efficiency ? 'unknown' : formatEfficiency(run.efficiency?.parallel),
    truncate(formatCommand(run.command), 60),
  ]);
  return tableLines([
    [
      'ID',
      'STARTED',
      'OWNER',
      ...(hasJobs ? ['JOB'] : []),
      'STATUS',
      'RANKS',
      'FINDING',
      'EFFICIENCY',
      'COMMAND',
    ],
    ...rows,
  ]);
}

/** The time that it shows is that of `timedStep`, or else of the step that speaks for the run. */
export function runLines(run: RunView, times: StepTimeRow[], timedStep?: string): string[] {
  const time = timedStep === undefined ? mainStepTime(times) : times.find(({ step }) => step === timedStep);
  return [
    ...(run.findingKind ? [] : [run.verdict.sentence, '']),
    ...run.findings.flatMap((finding) => [...findingLines(packFinding(finding)), '']),
    // An older hub sends none.
    ...(run.advisories ?? []).flatMap((advisory) => [...advisoryLines(advisory), '']),
    ...run.warnings.map(({ text }) => `warning: ${text}`),
    ...run.differences.map(({ text }) => `note: ${text}`),
    ...run.notes.map(({ person, at, text }) => `${person}, ${formatTime(at)}: ${text.replace(/\s+/g, ' ')}`),
    ...tableLines(factRows(run)),
    ...(run.steps.length > 1 ? ['', ...tableLines(stepRows(run, times))] : []),
    ...(run.groups.length > 0 ? ['', ...tableLines(groupRows(run))] : []),
    ...(time ? ['', ...timeLines(time, run.steps.length > 1)] : []),
  ];
}

const formatEfficiency = (share: number | undefined): string =>
  share === undefined ? '-' : formatPercent(share);

function formatCoverage({
  watchedRanks,
  worldSize,
  status,
}: Pick<RunListing, 'watchedRanks' | 'worldSize' | 'status'>): string {
  if (status === 'pending') return '-';
  if (watchedRanks === 0) return 'unwatched';
  return watchedRanks === worldSize ? String(worldSize) : `${watchedRanks} of ${worldSize}`;
}

function factRows(run: RunView): string[][] {
  const ending =
    run.endedAt === null
      ? ''
      : `${run.exitCode === null ? '' : ` with exit status ${run.exitCode}`} after ${formatDuration(Math.max(0, run.endedAt - run.startedAt))}`;
  return [
    ['command', formatCommand(run.command)],
    ['status', run.status + ending],
    ...(run.job ? [['job', describeJob(run.job)]] : []),
    ...run.orders.filter(({ state }) => state !== 'done').map((order) => [order.kind, describeOrder(order)]),
    ...(run.slurm ? [['Slurm', `job ${run.slurm.jobId}, ${run.slurm.state}`]] : []),
    ['hosts', formatHostlist(run.hosts.map(({ name }) => name))],
    ['started', `${formatTime(run.startedAt)} by ${run.owner}`],
    ['ranks', formatCoverage(run)],
    ['library', run.library || 'unknown'],
  ];
}

function stepRows({ steps, step: shown }: RunView, times: StepTimeRow[]): string[][] {
  return [
    ['STEP', 'OUTCOME', 'RANKS', 'EFFICIENCY', 'COMMAND'],
    ...steps.map((step) => [
      step.id + (step.id === shown ? ' (below)' : ''),
      step.outcome ?? 'running',
      formatCoverage({ ...step, status: 'running' }),
      formatEfficiency(times.find((time) => time.step === step.id)?.efficiency?.parallel.value),
      truncate(formatCommand(step.command), 60),
    ]),
  ];
}

function groupRows({ groups }: RunView): string[][] {
  return [
    ['RANKS', 'STATE', 'CALL', 'AT', 'FOR'],
    ...groups.map(({ ranks, state, sleep, call, site, place, longestQuietMs }) => [
      ranks,
      nameState(state, sleep),
      place?.call ?? call ?? '-',
      place?.site ?? site ?? '-',
      longestQuietMs > 0 ? formatDuration(longestQuietMs) : '-',
    ]),
  ];
}
