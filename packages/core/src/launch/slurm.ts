import * as z from 'zod';
import { parseDuration } from '../formats/units.ts';
import { RankwatchError } from '../model/error.ts';
import { limits } from '../model/limits.ts';
import { nameSchema } from '../model/scalars.ts';

const MINUTES_A_YEAR = 525_600;

const named = (what: string): z.ZodDefault<z.ZodNullable<z.ZodString>> =>
  nameSchema
    .regex(/^[\w.,@+-]+$/, `the ${what} must be a name of letters, digits and _.,@+-`)
    .nullable()
    .default(null);

function counted(what: string, highest: number): z.ZodDefault<z.ZodNullable<z.ZodInt>> {
  const error = `the ${what} must be a whole number from 1 to ${highest}`;
  return z.int({ error }).min(1, { error }).max(highest, { error }).nullable().default(null);
}

/** Null leaves a choice to Slurm. */
export const slurmOptionsSchema = z.strictObject({
  partition: named('partition'),
  account: named('account'),
  nodes: counted('number of nodes', limits.hostsPerRun),
  tasks: counted('number of tasks', limits.ranks),
  timeLimitMinutes: counted('time limit in minutes', MINUTES_A_YEAR),
  constraint: nameSchema
    .regex(/^[\w.,:=!&|*()[\]+-]+$/, 'the constraint must be features joined by & or |')
    .nullable()
    .default(null),
  reservation: named('reservation'),
  qos: named('QOS'),
  /** Whole nodes. Null: only for a benchmark. */
  exclusive: z.boolean().nullable().default(null),
});
export type SlurmOptions = z.infer<typeof slurmOptionsSchema>;

/** Reads `30m` or `2h`, and Slurm's `M`, `M:S`, `H:M:S`, `D-H`, `D-H:M` and `D-H:M:S`. Rounds up to minutes, as Slurm does. */
export function parseTimeLimit(text: string): number {
  const [, days, clock] = /^(?:(\d+)-)?(\d+(?::\d+){0,2})$/.exec(text.trim()) ?? [];
  if (clock === undefined) {
    if (/^[\d.]+\s*(ms|s|m|h)$/i.test(text.trim())) return Math.ceil(parseDuration(text) / 60_000);
    throw new RankwatchError('usage', `"${text}" is not a time limit; write it as 30m, 2h or 01:30:00`);
  }
  const fields = clock.split(':').map(Number);
  const [hours = 0, minutes = 0, seconds = 0] =
    days === undefined && fields.length < 3 ? [0, ...fields] : fields;
  return (Number(days ?? 0) * 24 + hours) * 60 + minutes + Math.ceil(seconds / 60);
}
