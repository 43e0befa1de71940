/** What a trial measured. A trial that measured nothing, or of which figures may be missing, does not pass. */
import * as z from 'zod';
import { benchOf } from '../bench/state.ts';
import { formatBytes, formatCount } from '../formats/units.ts';
import { launchOf } from '../launch/spec.ts';
import type { RunEvent } from '../model/events.ts';
import { limits } from '../model/limits.ts';
import { countSchema } from '../model/scalars.ts';
import type { RunState } from '../state/run-state.ts';
import { mean } from '../statistics/summary.ts';
import { benchResult, type BenchResult } from '../views/bench-result.ts';
import type { Trial } from './results.ts';
import { TableReader } from './tables/read-tables.ts';
import { nameTable } from './tables/series.ts';
import {
  describeWrongData,
  describeZeros,
  hasOnlyZeros,
  tableSchema,
  type Measured,
} from './tables/table.ts';

/** The attachment in which a job's `watch` gives what it has read from the whole output. */
const TABLES = 'tables';
const readingSchema = z.object({
  tables: z.array(tableSchema),
  excess: z.string().nullable(),
  lostBytes: countSchema,
});
type Reading = z.infer<typeof readingSchema>;

/** The kinds of a trial that ended well, and whose results are missing. */
const [NO_RESULTS, LOST_RESULTS] = ['no-results', 'lost-results'];
const NO_SIZE = 'The benchmark ended, but measured no size.';

/** There is no hang and no failure in it to narrow down. */
export const lacksResults = ({ kind }: Pick<Trial, 'kind'>): boolean =>
  kind === NO_RESULTS || kind === LOST_RESULTS;

export interface Measurement {
  /** As far as it got. */
  tables: Measured[];
  /** Why it does not pass even if it ended well. */
  problem: Pick<Trial, 'kind' | 'sentence'> | null;
  /** On rows that could not be read. */
  notes: string[];
}

function finish(reader: TableReader, lostBytes: number): Reading {
  return { tables: reader.end(), excess: reader.excess, lostBytes };
}

export function tablesEvent(reader: TableReader, lostBytes: number): RunEvent {
  const value = finish(reader, lostBytes);
  return { type: 'attachment', attachment: { id: TABLES, kind: TABLES, host: null, value } };
}

export function measurementOf(run: RunState): Measurement {
  const bench = benchOf(run);
  if (bench) {
    const result = benchResult(run, bench);
    const { benchmark, unit, rows } = result;
    const problem = rows.length > 0 ? null : none(NO_SIZE);
    return { tables: [{ benchmark, unit, rows }, ...bandwidthOfPairs(result)], problem, notes: [] };
  }
  const job = launchOf(run)?.spec;
  if (job?.benchmark) return { tables: [], problem: none(NO_SIZE), notes: [] };
  if (!job?.readsTables) return { tables: [], problem: null, notes: [] };
  const reading = readingSchema.safeParse(run.attachments.get(TABLES)?.value).data ?? readTail(run);
  const notes = reading.tables.flatMap((table) =>
    table.warnings.map((warning) => `In ${nameTable(table)}, ${warning}.`),
  );
  return { tables: reading.tables, problem: problemOf(reading), notes: notes.slice(0, 3) };
}

/** The mean over both directions of the pairs that worked. */
function bandwidthOfPairs({ pairs, spec }: BenchResult): Measured[] {
  const bandwidths = pairs
    .flatMap((pair) => (pair.error === null ? [pair.bandwidthMBps, pair.reverseBandwidthMBps] : []))
    .flatMap((value) => value ?? []);
  if (bandwidths.length === 0) return [];
  const rows = [{ sizeBytes: spec.sizes[0] ?? 0, value: mean(bandwidths) }];
  return [{ benchmark: 'pairs bandwidth', unit: 'MB/s', rows }];
}

/** A `watch` that was killed, or is of an older release, has left only the end of the output. */
function readTail({ output }: RunState): Reading {
  const [reader, { text, end }] = [new TableReader(), output ?? { text: '', end: 0 }];
  reader.write(text);
  return finish(reader, end - text.length);
}

const lost = (sentence: string): Measurement['problem'] => ({ kind: LOST_RESULTS, sentence });
const none = (sentence: string): Measurement['problem'] => ({ kind: NO_RESULTS, sentence });

function problemOf({ tables, excess, lostBytes }: Reading): Measurement['problem'] {
  const wrong = tables.find(({ hasWrongData }) => hasWrongData);
  const empty = tables.find(({ rows }) => rows.length === 0);
  const zeros = tables.find(hasOnlyZeros);
  const rowCount = tables.reduce((sum, { rows }) => sum + rows.length, 0);
  const tooMany =
    excess ?? (rowCount > limits.pointsPerCell && `more than ${formatCount(limits.pointsPerCell)} rows`);
  if (wrong) return { kind: null, sentence: describeWrongData(wrong) };
  if (lostBytes > 0)
    return lost(
      `${formatBytes(lostBytes)} of the command's output were lost before they were read, so results may be missing. Its watch was held up, or its agent is of an older release.`,
    );
  if (tooMany) return lost(`The command printed ${tooMany}, which is more than a cell keeps.`);
  if (empty)
    return none(`The command printed the header of ${nameTable(empty)}, but no row that can be read.`);
  if (zeros) return none(describeZeros(nameTable(zeros)));
  if (tables.length > 0) return null;
  return none(
    'The command ended well, but printed no table of OSU, IMB or nccl-tests. To check only that it ends, put "measure: false" in the sweep file.',
  );
}
