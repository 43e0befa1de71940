import * as z from 'zod';
import { benchNewsSchema } from '../bench/news.ts';
import { benchSpecSchema } from '../bench/spec.ts';
import { jobPlanSchema, outputSchema } from '../jobs/job.ts';
import { queueSchema } from '../jobs/slurm.ts';
import { rankDetailSchema } from './detail.ts';
import { endedBySchema, runEndSchema } from './ending.ts';
import { findingSchema } from './finding.ts';
import { historyStepSchema } from './history.ts';
import { limits } from './limits.ts';
import { machineSchema, stackSchema } from './outside.ts';
import { countSchema, nameSchema, rankSchema, runIdSchema, textSchema, wallTimeSchema } from './scalars.ts';
import { rankSummarySchema } from './summary.ts';

/** What is known of a run when it starts. */
export const runMetaSchema = z.object({
  id: runIdSchema,
  name: nameSchema,
  command: z.array(textSchema).max(limits.commandWords),
  directory: textSchema,
  startedAt: wallTimeSchema,
  stallAfterMs: z.number().positive(),
});
export type RunMeta = z.infer<typeof runMetaSchema>;

const warningSchema = z.object({ rank: rankSchema.nullable(), text: textSchema });
export type Warning = z.infer<typeof warningSchema>;

/** The hosts are the spec's, or else the one that the hub chose. */
export const benchPlanSchema = z.object({
  spec: benchSpecSchema,
  hosts: z.array(nameSchema).min(1).max(limits.hostsPerRun),
});
export type BenchPlan = z.infer<typeof benchPlanSchema>;

/** Facts are never lost: an agent numbers them and resends what the hub has not stored. */
export const factSchema = z.discriminatedUnion('type', [
  /** A command can start several MPI jobs in turn. A higher index replaces the run's ranks. */
  z.object({
    type: z.literal('world'),
    index: z.int().min(1),
    size: z.int().min(1).max(limits.ranks),
    library: nameSchema,
    /** The launcher's name for the job, which joins its ranks across hosts. */
    key: nameSchema.optional(),
  }),
  z.object({ type: z.literal('warning'), warning: warningSchema }),
  /** A finding opened, changed or was withdrawn. */
  z.object({ type: z.literal('finding'), finding: findingSchema }),
  /** The job is being ended from outside. Its findings stay as they are. */
  z.object({ type: z.literal('ending'), by: endedBySchema }),
  z.object({ type: z.literal('ended'), end: runEndSchema }),
  /** The run is a benchmark. Each of its hosts says so first. */
  benchPlanSchema.extend({ type: z.literal('bench') }),
  benchNewsSchema.extend({ type: z.literal('bench-news') }),
  /** A benchmark has ended once all of its hosts have said this. */
  z.object({ type: z.literal('share-ended'), host: nameSchema, endedAt: wallTimeSchema }),
  queueSchema.extend({ type: z.literal('queue') }),
]);
export type Fact = z.infer<typeof factSchema>;

/** Samples may be lost: a later one replaces an earlier one. */
export const samplesSchema = z.object({
  /** The index of the world that these ranks belong to. */
  world: z.int().min(0),
  /** The host's run clock. It stands still while the job is suspended, and is never compared with another host's. */
  clockMs: countSchema,
  /** The latest observation round that this host has answered in full. */
  answered: countSchema,
  summaries: z.array(rankSummarySchema).max(limits.ranks),
  details: z.array(rankDetailSchema).max(limits.storedDetails),
  stacks: z.array(stackSchema).max(limits.storedDetails).default([]),
  machine: machineSchema.nullable().default(null),
});
export type Samples = z.infer<typeof samplesSchema>;

/** What somebody wrote for whoever looks at the run next. */
const noteSchema = z.object({ person: nameSchema, at: wallTimeSchema, text: textSchema });
export type Note = z.infer<typeof noteSchema>;

/** Everything that changes a run. Live runs, stored runs and recordings are all sequences of these. */
export const runEventSchema = z.discriminatedUnion('type', [
  ...factSchema.options,
  samplesSchema.extend({ type: z.literal('samples'), host: nameSchema }),
  z.object({ type: z.literal('host-silent'), host: nameSchema }),
  /** This hub asked its agents for the run, and is not only shown it. */
  z.object({ type: z.literal('launched') }),
  jobPlanSchema.extend({ type: z.literal('job') }),
  outputSchema.extend({ type: z.literal('output') }),
  /** The hub holds this host's facts up to `seq`. */
  z.object({ type: z.literal('cursor'), host: nameSchema, seq: countSchema }),
  /** The hub asked every host for a fresh observation. */
  z.object({ type: z.literal('round') }),
  z.object({ type: z.literal('note'), note: noteSchema }),
  z.object({ type: z.literal('step'), step: historyStepSchema }),
]);
export type RunEvent = z.infer<typeof runEventSchema>;
