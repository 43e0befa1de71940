import * as z from 'zod';
import { benchmarkNames } from '../bench/benchmarks.ts';
import { benchOf } from '../bench/state.ts';
import { keptWhile } from '../collections/memo.ts';
import { formatHostlist } from '../formats/hostlist.ts';
import { truncate } from '../formats/text.ts';
import { runEndSchema } from '../model/ending.ts';
import { isOpen } from '../model/finding.ts';
import { jobSchema, queueSchema } from '../model/job.ts';
import { limits } from '../model/limits.ts';
import { runMetaSchema } from '../model/run.ts';
import { isLost, type RunState } from '../state/run-state.ts';
import { countWatchedRanks, openAdvisories } from '../state/step-state.ts';
import { recentEfficiency, wholeEfficiency } from './step-times.ts';
import { leadingStep, reportedStep } from './steps.ts';
import { isPending, rankFindings, verdictOf, verdictSchema } from './verdict.ts';

/** One line of the run list. The store keeps it as JSON, so a new field needs a default. */
export const runListingSchema = runMetaSchema.extend({
  owner: z.string(),
  /** `pending`: in Slurm's queue. `lost`: it never reported an end, and no agent reports on it now. */
  status: z.enum(['pending', 'running', 'lost', ...runEndSchema.shape.outcome.options]),
  exitCode: z.number().nullable(),
  endedAt: z.number().nullable(),
  worldSize: z.number(),
  watchedRanks: z.number(),
  verdict: verdictSchema,
  /** The kind of the finding that the verdict quotes. */
  findingKind: z.string().nullable(),
  /** When that finding opened. */
  foundAt: z.number().nullable().default(null),
  /** The kind of the open advisory that leads, whether or not the verdict quotes it. */
  advisoryKind: z.string().nullable().default(null),
  /** Until it ends, of its last seconds. After that, as in its report. Null where that is unknown. */
  efficiency: z
    .object({ loadBalance: z.number(), communication: z.number(), parallel: z.number() })
    .nullable()
    .default(null),
  benchmark: z.enum(benchmarkNames).nullable().default(null),
  /** The hosts whose agents the hub has asked to run it, until it ends. */
  launchedOn: z.array(z.string()).default([]),
  slurm: queueSchema.nullable().default(null),
  job: jobSchema.nullable().default(null),
  /** Of those that the run still lists. */
  stepCount: z.number().default(1),
  /** It is shown from a file, so it stays as it is, though it may not have ended. */
  isRecording: z.boolean().default(false),
  hasOutput: z.boolean().default(false),
  /** Its hosts, cut short where the list is long. */
  hostlist: z.string().default(''),
  noteCount: z.number().default(0),
});
export type RunListing = z.infer<typeof runListingSchema>;

export function runListing(run: RunState): RunListing {
  const [step, leading] = [reportedStep(run), leadingStep(run)];
  const finding = rankFindings(leading.findings).find(isOpen);
  return {
    owner: run.owner,
    status: statusOf(run),
    exitCode: run.end?.exitCode ?? null,
    endedAt: run.end?.endedAt ?? null,
    worldSize: step.size,
    watchedRanks: countWatchedRanks(step),
    verdict: verdictOf(run),
    findingKind: finding?.kind ?? null,
    foundAt: finding?.openedAt ?? null,
    advisoryKind: (openAdvisories(leading)[0] ?? run.advisories.find(isOpen))?.kind ?? null,
    efficiency: run.end || run.isRecording ? wholeEfficiency(run) : recentEfficiency(run),
    benchmark: benchOf(run)?.spec.benchmark ?? null,
    launchedOn: launchedOn(run),
    slurm: run.queue,
    job: run.job,
    stepCount: run.steps.size,
    isRecording: run.isRecording,
    hasOutput: run.output !== null,
    hostlist: hostlistOf(run),
    noteCount: run.notes.length,
    // Last, since V8 takes a microsecond for each field that is added to a copy.
    ...run.meta,
  };
}

export function statusOf(run: RunState): RunListing['status'] {
  return run.end?.outcome ?? (isLost(run) ? 'lost' : isPending(run) ? 'pending' : 'running');
}

/** A run only ever gains hosts. */
export const hostlistOf = keptWhile(
  ({ hosts }: RunState) => truncate(formatHostlist(hosts.map(({ name }) => name)), limits.nameLength),
  ({ hosts }) => hosts.length,
);

export function isLive({ status }: Pick<RunListing, 'status'>): boolean {
  return status === 'running' || status === 'pending';
}

export function launchedOn(run: RunState): string[] {
  const ended = benchOf(run)?.endedHosts;
  const orders = run.end ? [] : [...run.orders.values()];
  return orders.flatMap(({ kind, host }) =>
    kind === 'launch' && host !== null && (run.isMirror || !ended?.has(host)) ? host : [],
  );
}
