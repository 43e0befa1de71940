/** Which runs a list shows. The store keeps `searchTextOf` and `categoriesOf` beside each run, and asks the same of them. */
import { advisoryKinds } from '../model/advisory.ts';
import { findingKinds } from '../model/finding.ts';
import type { RunState } from '../state/run-state.ts';
import { statusLabels, verdictLabel } from './run-labels.ts';
import { isLive, type RunListing } from './run-listing.ts';
import { verdictSchema } from './verdict.ts';

export const runCategories = ['live', 'finding', 'advisory', 'failed', 'healthy', 'benchmark'] as const;
export type RunCategory = (typeof runCategories)[number];

/** What a list can be asked for: a verdict's tone, or the kind of the finding or advisory that leads. */
export const verdictChoices = [
  ...verdictSchema.shape.tone.options,
  ...findingKinds,
  ...advisoryKinds,
] as const;
export type VerdictChoice = (typeof verdictChoices)[number];

/** A run must match every part that is given, and names match whole. */
export interface RunFilter {
  /** Also the tasks of that array, and the parts of that heterogeneous job. */
  job?: string | undefined;
  account?: string | undefined;
  partition?: string | undefined;
  host?: string | undefined;
  /** Runs that are live, or that started or ended at this time or later. */
  since?: number | undefined;
  verdict?: VerdictChoice | undefined;
}

const MAX_WORDS = 8;

/** The parts that need no listing, which takes time in proportion to a run's ranks. */
export function isRunOf(run: RunState, { job, account, partition, host }: RunFilter): boolean {
  const id = run.job?.id ?? run.queue?.jobId;
  return (
    (job === undefined || id === job || [`${job}_`, `${job}+`].some((start) => id?.startsWith(start))) &&
    (account === undefined || run.job?.account === account) &&
    (partition === undefined || run.job?.partition === partition) &&
    (host === undefined || run.hostsByName.has(host))
  );
}

/** The other parts. */
export function isListingOf(run: RunListing, { since, verdict }: RunFilter): boolean {
  return (
    (since === undefined || isLive(run) || (run.endedAt ?? run.startedAt) >= since) &&
    (verdict === undefined || [run.verdict.tone, run.findingKind, run.advisoryKind].includes(verdict))
  );
}

export function categoriesOf(run: RunListing): RunCategory[] {
  const holds: Record<RunCategory, boolean> = {
    live: isLive(run),
    finding: run.findingKind !== null,
    advisory: run.advisoryKind !== null,
    failed: run.status === 'failed' || run.verdict.tone === 'failed',
    healthy: run.verdict.tone === 'healthy',
    benchmark: run.benchmark !== null,
  };
  return runCategories.filter((category) => holds[category]);
}

export function searchTextOf({ hosts, notes }: RunState, run: RunListing): string {
  const { id, name, command, owner, findingKind, advisoryKind, verdict, slurm, job } = run;
  return [
    id,
    name,
    ...command,
    owner,
    findingKind,
    advisoryKind,
    verdictLabel(run),
    statusLabels[run.status],
    verdict.sentence,
    slurm?.jobId,
    job?.id,
    job?.name,
    job?.account,
    job?.partition,
  ]
    .concat(
      hosts.map((host) => host.name),
      notes.map(({ text }) => text),
    )
    .join(' ')
    .toLowerCase();
}

/** A run is found if its text has them all. */
export function searchWords(search: string): string[] {
  return search.toLowerCase().split(/\s+/).filter(Boolean).slice(0, MAX_WORDS);
}
