/** A launch is what a hub has one agent start under a `watch`: a command, or anything that goes through Slurm. */
import * as z from 'zod';
import {
  benchRequestSchema,
  benchSpecSchema,
  completeSpec,
  hostsSchema,
  type BenchSpec,
} from '../bench/spec.ts';
import { requireComparable } from '../bench/comparison.ts';
import { RankwatchError } from '../model/error.ts';
import { limits } from '../model/limits.ts';
import { codeRuleSchema } from '../model/run.ts';
import { nameSchema, textSchema } from '../model/scalars.ts';
import type { RunState } from '../state/run-state.ts';
import { slurmOptionsSchema, type SlurmOptions } from './slurm.ts';

/** For a benchmark that names no number of them. */
export const USUAL_NODES = 2;

export const abortChoices = ['never', 'proven', 'any'] as const;

/** No program can be given a NUL. */
const wordSchema = textSchema.regex(/^[^\0]*$/, 'a word cannot hold a NUL');

/** Stored with every run, so a new field needs a default. */
export const launchSpecSchema = z.object({
  /** Empty for a benchmark. `{hosts}` in a word becomes the hosts, separated by commas. */
  command: z.array(wordSchema).max(limits.commandWords).default([]),
  benchmark: benchSpecSchema.nullable().default(null),
  /** The benchmark, which is on MPI, is followed by the same on the core. The job's run is the core's. */
  comparesEngines: z.boolean().default(false),
  name: nameSchema
    .regex(/^\P{Cc}*$/u, 'a name cannot hold control characters')
    .nullable()
    .default(null),
  /** A command starts on the first. Slurm is asked for these nodes. */
  hosts: hostsSchema,
  /** Null for the agent's own. */
  directory: wordSchema.regex(/^\//, 'the directory must be an absolute path').nullable().default(null),
  /** As `NAME=value`. */
  environment: z
    .array(wordSchema.regex(/^[A-Za-z_]\w*=/, 'a setting must read NAME=value'))
    .max(limits.commandWords)
    .default([]),
  stallAfterMs: z.number().min(100, 'the stall limit must be at least 100 ms').default(60_000),
  abortOn: z.enum(abortChoices).default('never'),
  codeRule: codeRuleSchema.optional(),
  /** Its `watch` reads benchmark tables from the whole output, which then flows no faster than that. */
  readsTables: z.boolean().default(false),
  slurm: slurmOptionsSchema.nullable().default(null),
});
export type LaunchSpec = z.infer<typeof launchSpecSchema>;

export const launchRequestSchema = launchSpecSchema
  .extend({ benchmark: benchRequestSchema.nullable().default(null) })
  .strict();
export type LaunchRequest = z.input<typeof launchRequestSchema>;

/** `host` is the agent that starts the job. */
export const launchPlanSchema = z.object({ spec: launchSpecSchema, host: nameSchema });
export type LaunchPlan = z.infer<typeof launchPlanSchema>;

export const LAUNCH_PLAN = 'launch';

/** What the hub was asked to launch, if this run is that. */
export function launchOf({ attachments }: RunState): LaunchPlan | null {
  return launchPlanSchema.safeParse(attachments.get(LAUNCH_PLAN)?.value).data ?? null;
}

/** Fills in the defaults. Throws a usage error, with the cause, for what no host could run. */
export function completeLaunch(input: unknown): LaunchSpec {
  const { data: request, error } = launchRequestSchema.safeParse(input);
  if (!request) throw new RankwatchError('usage', error.issues[0]?.message ?? error.message);
  const { benchmark, command, slurm, directory, environment } = request;
  if (benchmark === null) {
    if (!command[0]) throw new RankwatchError('usage', 'there must be a command');
    return { ...request, benchmark, slurm: slurm && withNodes(slurm, request.hosts, 1) };
  }
  if (slurm === null || command.length > 0 || directory !== null || environment.length > 0) {
    throw new RankwatchError(
      'usage',
      'as a job, a benchmark needs Slurm, and has no command, directory or settings',
    );
  }
  const hosts = benchmark.hosts.length > 0 ? benchmark.hosts : request.hosts;
  if (request.comparesEngines) requireComparable(benchmark.benchmark);
  if (request.comparesEngines && benchmark.engine !== 'mpi')
    throw new RankwatchError('usage', 'a comparison of the engines starts with the mpi engine');
  // MPI's ranks get as many nodes as they need, as an application's would.
  const options = withNodes(
    slurm,
    hosts,
    benchmark.engine === 'mpi' && !request.comparesEngines ? null : USUAL_NODES,
  );
  const spec = specForNodes(
    benchmark,
    options.nodes ?? (benchmark.engine === 'mpi' && benchmark.transport !== 'shm' ? USUAL_NODES : 1),
  );
  return { ...request, hosts, benchmark: spec, slurm: options, stallAfterMs: spec.stallAfterMs };
}

function withNodes(slurm: SlurmOptions, hosts: string[], usual: number | null): SlurmOptions {
  if ((slurm.nodes ?? Infinity) < hosts.length)
    throw new RankwatchError('usage', `${hosts.length} hosts are named, but ${slurm.nodes} nodes asked for`);
  return { ...slurm, nodes: slurm.nodes ?? (hosts.length || (slurm.tasks === null ? usual : null)) };
}

/** Slurm has yet to name the hosts, but their number decides the ranks and the transports. */
function specForNodes(request: object, nodes: number): BenchSpec {
  const hosts = Array.from({ length: nodes }, (_, index) => `node${index}`);
  return { ...completeSpec({ ...request, hosts }), hosts: [] };
}
