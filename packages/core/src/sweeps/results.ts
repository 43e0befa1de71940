/** What sweeps find. The store keeps these as JSON, and `sweep run --json` writes them, so a new field needs a default. */
import * as z from 'zod';
import { benchmarkNames } from '../bench/benchmarks.ts';
import { limits } from '../model/limits.ts';
import { countSchema, nameSchema, textSchema, wallTimeSchema } from '../model/scalars.ts';

/** Safe in a URL and as a file's name. */
export const sweepNameSchema = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, 'a sweep is named by up to 64 letters, digits and _.-');

export const unitSchema = z.enum(['us', 'MB/s', 'msg/s']);
const valuesSchema = z.record(z.string(), z.string());

/** One launch of one cell. `refused`: no host would start it. */
const trialSchema = z.object({
  run: z.string().nullable(),
  outcome: z.enum(['passed', 'hung', 'failed', 'refused']),
  sentence: z.string(),
  kind: z.string().nullable(),
  layer: z.string().nullable(),
  durationMs: countSchema,
});
export type Trial = z.infer<typeof trialSchema>;

/** What a cell ran on. Only results of equal `hardware` are compared. */
const contextSchema = z.object({
  hardware: z.string(),
  hosts: z.string(),
  library: z.string(),
  kernel: z.string(),
  drivers: z.string(),
  firmware: z.string(),
  settings: z.string(),
});
export type Context = z.infer<typeof contextSchema>;

/** The file that a run was imported from. */
export const sourceSchema = z.object({
  file: textSchema,
  /** The same for any encoding and either line end. */
  textDigest: nameSchema,
  bytesDigest: nameSchema,
  importedAt: wallTimeSchema,
});
export type Source = z.infer<typeof sourceSchema>;

export const seriesSchema = z.object({
  /** Which of the cell's tables. */
  table: nameSchema,
  unit: unitSchema,
  rows: z
    .array(
      z.object({
        sizeBytes: countSchema,
        value: countSchema,
        /** Of each repeat. `value` is their median. */ values: z.array(countSchema).max(limits.sweepRepeats),
      }),
    )
    .max(limits.pointsPerCell),
});
export type Series = z.infer<typeof seriesSchema>;

const narrowingSchema = z.object({
  steps: z.array(
    z.object({
      about: z.enum(['recurrence', 'size', 'hosts', 'ranks', 'cross-check', 'setting']),
      text: textSchema,
      runs: z.array(z.string()),
      /** The trials that show what it says. */
      failingRun: z.string().nullable().default(null),
      passingRun: z.string().nullable().default(null),
    }),
  ),
  /** Over the cases that are known to be able to fail. */
  recurrence: z.object({ failures: countSchema, trials: countSchema }).nullable().default(null),
  size: z.object({ passes: countSchema, fails: countSchema }).nullable(),
  hosts: z.array(z.string()),
  ranks: countSchema.nullable(),
  /** As `name=value`. */
  cures: z.array(z.string()),
  layer: z.enum(['library', 'network']).nullable(),
  /** For a shell: the smallest case that was seen to fail. */
  command: z.string(),
  trials: countSchema,
  isOutOfBudget: z.boolean(),
  isCancelled: z.boolean().default(false),
});
export type Narrowing = z.infer<typeof narrowingSchema>;

export const cellResultSchema = z.object({
  name: z.string(),
  values: valuesSchema,
  trials: z.array(trialSchema),
  /** Of the trials that passed. */
  series: z.array(seriesSchema),
  context: contextSchema.nullable(),
  narrowing: narrowingSchema.nullable(),
  /** Why a cell that did not pass has no narrowing. */
  notNarrowed: z.enum(['pending', 'off', 'refused', 'unmeasured', 'budget', 'cancelled']).optional(),
});
export type CellResult = z.infer<typeof cellResultSchema>;

export const stampSchema = z.object({ run: z.string(), at: wallTimeSchema });
/** The first run at another level, and what was different in it from the run before. */
export const stepSchema = stampSchema.extend({ changes: z.array(z.string()) });
export type Step = z.infer<typeof stepSchema>;

export const regressionSchema = z.object({
  cell: z.string(),
  table: z.string(),
  unit: unitSchema,
  /** Every size that is slower. The other fields are of the worst. */
  sizes: z.array(countSchema),
  sizeBytes: countSchema,
  before: countSchema,
  after: countSchema,
  /** 0.1 takes 10% longer, or for a rate, would. */
  slowdown: z.number(),
  /** The first slow run of the sweep. */
  since: stampSchema,
  /** What was different in that run from the one before. */
  changes: z.array(z.string()),
  /** Its latest further slowdown. `before` is still the baseline. */
  worsened: stepSchema.nullable().default(null),
  /** Of its cell. */
  values: valuesSchema.default({}),
  /** These tell it from a regression of a cell that had the same name. */
  test: z.string().default(''),
  hardware: z.string().default(''),
  /** Why the sweep's latest run says nothing of it. */
  caveat: z.string().nullable().default(null),
  /** Whether the run that shows it measured that table. */
  isInRun: z.boolean().default(true),
});
export type Regression = z.infer<typeof regressionSchema>;

/** As much of the sweep's file as says which tests a run held. */
const runDefinitionSchema = z.object({
  benchmark: z.enum(benchmarkNames).nullable(),
  command: z.array(z.string()),
  fixed: valuesSchema,
  /** Asked of Slurm. */
  nodes: countSchema.nullable(),
});
export type RunDefinition = z.infer<typeof runDefinitionSchema>;

export const runRecordSchema = z.object({
  id: z.string(),
  sweep: z.string(),
  /** `make-up`: it stands for a scheduled run that was missed or interrupted. */
  trigger: z.enum(['request', 'schedule', 'make-up', 'import']),
  source: sourceSchema.optional(),
  status: z.enum(['queued', 'running', 'narrowing', 'finished', 'cancelled', 'interrupted']),
  startedAt: wallTimeSchema,
  endedAt: wallTimeSchema.nullable(),
  /** In trials, without those of narrowing. */
  progress: z.object({ done: countSchema, total: countSchema }),
  /** The run of the trial under way. */
  current: z.string().nullable(),
  /** What keeps its next trial from running, in words that follow "Waits for". */
  waitsFor: z.string().optional(),
  /** Cells in which some trial did not pass. */
  failingCells: countSchema,
  /** An import has none, and nor has a run of an earlier release. */
  definition: runDefinitionSchema.optional(),
});
export type RunRecord = z.infer<typeof runRecordSchema>;

/** With today's judgement of it, which is never stored in it. */
export interface SweepRun extends RunRecord {
  regressions: Regression[];
  /** Series that could be judged, and those with too little history. */
  judged: number;
  unjudged: number;
}

export interface SweepResult extends SweepRun {
  schemaVersion: 1;
  /** What was last accepted of each table. Who and when are null where an earlier release did not record them. */
  accepted: { cell: string; table: string; sizes: number[]; by: string | null; at: number | null }[];
  cells: (CellResult & { failureRate: FailureRate })[];
}

export interface FailureRate {
  failures: number;
  trials: number;
  /** Wilson's 95% interval. */
  low: number;
  high: number;
}

export function isUnderWay({ status }: Pick<SweepRun, 'status'>): boolean {
  return status === 'queued' || status === 'running' || status === 'narrowing';
}

export function failureRateOf(all: readonly Trial[]): FailureRate {
  const [trials, failures] = [all.length, all.filter(({ outcome }) => outcome !== 'passed').length];
  if (trials === 0) return { failures, trials, low: 0, high: 1 };
  const zSquared = 1.96 ** 2;
  const middle = (failures + zSquared / 2) / (trials + zSquared);
  const reach =
    Math.sqrt(zSquared * ((failures * (trials - failures)) / trials + zSquared / 4)) / (trials + zSquared);
  return {
    failures,
    trials,
    low: failures === 0 ? 0 : middle - reach,
    high: failures === trials ? 1 : middle + reach,
  };
}
