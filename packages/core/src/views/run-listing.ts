import { z } from 'zod';
import { benchmarkNames } from '../bench/benchmarks.ts';
import { findingKinds, isOpen } from '../model/finding.ts';
import { runEndSchema, runMetaSchema } from '../model/run.ts';
import { countWatchedRanks, type RunState } from '../state/run-state.ts';
import { isLost, rankFindings, verdictOf, verdictSchema } from './verdict.ts';

/** One line of the run list. The store keeps it as JSON, so a new field needs a default. */
export const runListingSchema = runMetaSchema.extend({
  owner: z.string(),
  /** `lost`: it never reported an end, and no agent reports on it now. */
  status: z.enum(['running', 'lost', ...runEndSchema.shape.outcome.options]),
  exitCode: z.number().nullable(),
  endedAt: z.number().nullable(),
  worldSize: z.number(),
  watchedRanks: z.number(),
  verdict: verdictSchema,
  /** The kind of the finding that the verdict quotes. */
  findingKind: z.enum(findingKinds).nullable(),
  benchmark: z.enum(benchmarkNames).nullable().default(null),
});
export type RunListing = z.infer<typeof runListingSchema>;

export function runListing(run: RunState): RunListing {
  return {
    ...run.meta,
    owner: run.owner,
    status: run.end?.outcome ?? (isLost(run) ? 'lost' : 'running'),
    exitCode: run.end?.exitCode ?? null,
    endedAt: run.end?.endedAt ?? null,
    worldSize: run.ranks.size,
    watchedRanks: countWatchedRanks(run),
    verdict: verdictOf(run),
    findingKind: rankFindings(run.findings).find(isOpen)?.kind ?? null,
    benchmark: run.bench?.spec.benchmark ?? null,
  };
}
