/** What hangs and waiting have cost over a period. Scripts depend on these fields: add to them, rename nothing. */
import { isHostName } from '../formats/hostlist.ts';
import { formatCommand } from '../formats/text.ts';
import { formatCoreHours } from '../formats/time.ts';
import { countOf, formatCount, formatPercent } from '../formats/units.ts';

const usageGroupings = ['kind', 'account', 'application', 'owner'] as const;
export type UsageGrouping = (typeof usageGroupings)[number];

export interface HangCost {
  stuckCoreHours: number;
  hangs: number;
}

/** Neither includes the time of hangs. */
export interface WaitingCost {
  waitingCoreHours: number;
  /** The time of which the waiting is known. */
  sampledCoreHours: number;
}

/** Its hours are those of the whole job, even if it began before the period. */
export interface WaitingJob extends WaitingCost {
  run: string;
  /** The scheduler's id. */
  job: string | null;
  owner: string;
  /** That of its steps which waited most. */
  application: string;
}

export interface UsageTotals extends HangCost, WaitingCost {
  watchedCoreHours: number;
  /** Those that the scheduler listed, by the day on which they started. */
  jobs: number;
  watchedJobs: number;
  /** Null where the scheduler was not asked, or listed no job. */
  watchedShare: number | null;
}

export interface HostInJobs {
  host: string;
  /** An array, and a job that was requeued, are one each. */
  jobs: number;
  /** How many of them differ in owner or application. */
  unrelatedJobs: number;
  kinds: string[];
  lastAt: number;
  lastRun: string;
}

export interface RepeatedHost extends HostInJobs {
  /** Null for a name that Slurm would not read as one node. */
  drainCommand: string | null;
}

export interface UsageReport extends UsageTotals {
  /** The start of the day, in UTC, in which the period begins. */
  since: number;
  /** Null for the whole site. */
  owner: string | null;
  /** The part of the totals that comes from `watch` commands, and not from the site's agents. */
  selfReported: Pick<UsageTotals, 'watchedCoreHours' | 'stuckCoreHours' | 'waitingCoreHours'>;
  /** Oldest first, from the first that has anything. `week` is the date of its Monday. */
  weeks: (UsageTotals & { week: string })[];
  /** The costliest first. The name is empty where there is none, and null for the sum of those that are not listed. */
  by: Record<UsageGrouping, (HangCost & { name: string | null })[]>;
  /** The costliest first. */
  mostWaiting: { jobs: WaitingJob[]; applications: (WaitingCost & { name: string })[] };
  repeatedHosts: RepeatedHost[];
  /** Advisories blamed these, each by evidence of its own. */
  slowHosts: HostInJobs[];
  /** These only held the slow ranks. */
  hostsOfSlowRanks: HostInJobs[];
  /** Why the totals lack the latest runs. */
  storeProblem: string | null;
}

export function drainCommand({ host, unrelatedJobs, kinds }: HostInJobs): string | null {
  // To scontrol, ALL is every node.
  if (!isHostName(host) || host.toUpperCase() === 'ALL') return null;
  const reason = `rankwatch: ${kinds.join(', ')} in ${countOf(unrelatedJobs, 'unrelated job')}`;
  return `scontrol update NodeName=${host} State=DRAIN Reason=${formatCommand([reason])}`;
}

/** Never rounds to none or to all. */
export function formatShare(share: number): string {
  if (share > 0 && share < 0.001) return '<0.1%';
  return `${Math.floor(share * 1000 + 1e-9) / 10}%`;
}

export function formatWaitingShare({ waitingCoreHours, sampledCoreHours }: WaitingCost): string {
  return formatPercent(waitingCoreHours < sampledCoreHours ? waitingCoreHours / sampledCoreHours : 1);
}

/** Where nothing was sampled, the waiting is not 0. */
export function formatWaiting({ waitingCoreHours, sampledCoreHours }: WaitingCost): string {
  return sampledCoreHours > 0 ? formatCoreHours(waitingCoreHours) : 'unknown';
}

export function describeWatchedJobs({ jobs, watchedJobs, watchedShare }: UsageTotals): string {
  if (watchedShare === null) return 'unknown';
  return `${formatShare(watchedShare)} (${formatCount(watchedJobs)} of ${formatCount(jobs)})`;
}

/** Those worth a table: not accounts where no job has one, nor owners where there is only one. */
export function namedGroupings({ by }: UsageReport): UsageGrouping[] {
  return usageGroupings.filter(
    (each) => by[each].filter(({ name }) => name).length > (each === 'owner' ? 1 : 0),
  );
}

export function groupName(name: string | null): string {
  return name === null ? '(all others)' : name || '(none)';
}

export const formatDay = (ms: number): string => new Date(ms).toISOString().slice(0, 10);
