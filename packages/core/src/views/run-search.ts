/** Which runs a list shows. The store keeps `searchTextOf` and `categoriesOf` beside each run, and asks the same of them. */
import type { RunState } from '../state/run-state.ts';
import { isLive, type RunListing } from './run-listing.ts';

export const runCategories = ['live', 'finding', 'failed', 'healthy', 'benchmark'] as const;
export type RunCategory = (typeof runCategories)[number];

const MAX_WORDS = 8;

export function categoriesOf(run: RunListing): RunCategory[] {
  const holds: Record<RunCategory, boolean> = {
    live: isLive(run),
    finding: run.findingKind !== null,
    failed: run.status === 'failed' || run.verdict.tone === 'failed',
    healthy: run.verdict.tone === 'healthy',
    benchmark: run.benchmark !== null,
  };
  return runCategories.filter((category) => holds[category]);
}

export function searchTextOf({ hosts, notes }: RunState, run: RunListing): string {
  const { id, name, command, owner, findingKind, verdict, slurm, job } = run;
  return [
    id,
    name,
    ...command,
    owner,
    findingKind,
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
