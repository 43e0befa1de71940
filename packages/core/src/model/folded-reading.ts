/**
 * A time reading as a host sends it: a column in which its ranks are alike is one number. A reading is not logged: the
 * coordinator logs its sums.
 */
import * as z from 'zod';
import { limits } from './limits.ts';
import { portTimeSchema, socketTimeSchema } from './link-time.ts';
import { countRanks, rankRunsSchema } from './rank-runs.ts';
import { countSchema, listOf } from './scalars.ts';
import { placeTimeSchema, processorsSchema } from './time-reading.ts';

/** A value for each rank, or one that stands for each of them. */
export type Column<Value = number> = Value | readonly Value[];

/** Those that the whole step's figures need. The two that are no counters of a reading are sums of its sampled states. */
export const totalColumns = [
  'samples',
  'usefulSamples',
  'local',
  'changed',
  'runningMs',
  'startUpMs',
  'finalizeMs',
  'procMs',
  'cpuMs',
  'runQueueMs',
] as const;
/** Their order is part of the protocol. */
export const timeColumns = [
  ...totalColumns,
  'afterPoll',
  'calls',
  'throttledMs',
  'stolenMs',
  'ioMs',
  'majorFaults',
] as const;
export type TimeColumn = (typeof timeColumns)[number];

const isCount = (value: unknown): boolean =>
  typeof value === 'number' && value >= 0 && value <= Number.MAX_SAFE_INTEGER;
const isName = (value: unknown): boolean => typeof value === 'string' && value.length <= limits.nameLength;

/** A schema for each value would take most of a large hub's time for readings. */
const isColumnOf =
  (isValue: (value: unknown) => boolean) =>
  (column: unknown): boolean =>
    Array.isArray(column) ? column.every(isValue) : isValue(column);

const columnSchema = z.custom<Column>(isColumnOf(isCount), 'it must be a count, or a list of counts');
const columnsSchema = ({ length }: readonly string[]): z.ZodType<readonly Column[]> =>
  z.custom<Column[]>(
    (columns) => Array.isArray(columns) && columns.length === length && columns.every(isColumnOf(isCount)),
    `it must be ${length} columns, each a count or a list of counts`,
  );

const counted = countSchema.max(Number.MAX_SAFE_INTEGER);

export const foldedReadingSchema = z
  .object({
    /** The sum of the spans of this agent's earlier readings. It shows one that was lost, and an agent that has restarted. */
    startMs: counted,
    spanMs: counted,
    ranks: rankRunsSchema,
    /** In the order of `timeColumns`: what the span has added. */
    gains: columnsSchema(timeColumns),
    /** In the order of `totalColumns`: since the agent first saw the ranks, so a reading that is lost takes nothing away. */
    totals: columnsSchema(totalColumns),
    gauges: z.object({
      mpiThreads: columnSchema,
      busyThreads: columnSchema,
      cpus: z.custom<Column<string>>(isColumnOf(isName), 'it must be a name, or a list of names'),
      residentKiB: columnSchema,
    }),
    processors: processorsSchema.optional(),
    places: listOf(placeTimeSchema, limits.time.readPlaces),
    sockets: socketTimeSchema.optional(),
    ports: listOf(portTimeSchema, limits.time.readPorts).optional(),
  })
  .refine(({ ranks }) => {
    const count = countRanks(ranks);
    return count > 0 && count <= limits.time.ranksPerHost;
  }, `it must be of 1 to ${limits.time.ranksPerHost} ranks`)
  .refine(({ ranks, gains, totals, gauges }) => {
    const count = countRanks(ranks);
    const fits = (column: Column<unknown>): boolean => !Array.isArray(column) || column.length === count;
    return gains.every(fits) && totals.every(fits) && Object.values(gauges).every(fits);
  }, 'every column must have one value, or one for each rank');
export type FoldedReading = z.infer<typeof foldedReadingSchema>;
