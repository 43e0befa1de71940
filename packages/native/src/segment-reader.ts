import { RankwatchError } from '@rankwatch/core';
import type * as z from 'zod';
import { loadLibrary } from './library.ts';
import { nativePath } from './paths.ts';
import {
  segmentCollectivesSchema,
  segmentCountsSchema,
  segmentProgressSchema,
  segmentSummarySchema,
  segmentTablesSchema,
  type SegmentCollectives,
  type SegmentCounts,
  type SegmentProgress,
  type SegmentSummary,
  type SegmentTables,
} from './segment-schema.ts';

/** Room for every table when full. Pages that are never written cost nothing. */
const OUTPUT_BYTES = 12 * 1024 * 1024;
/** A value that was torn by a write in flight is whole on the next look. Damage is not. */
const ATTEMPTS = 3;

/** As in telemetry/reader/reader.h. */
const SCOPE = { summary: 0, tables: 1, progress: 2, collectives: 3, counts: 4 };
const READ_TORN = -2;

/** Each throws a `malformed` error for a damaged segment, whose message completes "the segment ...". */
export interface SegmentReader {
  summary(fd: number): SegmentSummary;
  /** Undefined if the rank kept changing them. */
  tables(fd: number): SegmentTables | undefined;
  /** Only the queues and the callbacks, which is far less to read. */
  progress(fd: number): SegmentProgress | undefined;
  collectives(fd: number): SegmentCollectives | undefined;
  /** Only the channels' counts, which can be read while the rank moves. */
  counts(fd: number): SegmentCounts | undefined;
}

export function loadSegmentReader(nativeFolder: string): SegmentReader {
  const readSegment = loadLibrary(nativePath(nativeFolder, 'librankwatch-reader.so'))(
    'int32_t rw_segment_read(int fd, int scope, void *output, size_t output_bytes)',
  );
  const output = Buffer.allocUnsafeSlow(OUTPUT_BYTES);

  function attempt<Value>(
    fd: number,
    scope: number,
    schema: z.ZodType<Value>,
  ): { value?: Value; fault?: string } {
    const length = Number(readSegment(fd, scope, output, output.length));
    if (length === READ_TORN) return {};
    if (length < 0) return { fault: output.toString('utf8', 0, output.indexOf(0)) };
    const parsed = schema.safeParse(JSON.parse(output.toString('utf8', 0, length)));
    return parsed.success
      ? { value: parsed.data }
      : { fault: 'is garbled: its fields contradict each other' };
  }

  function read<Value>(fd: number, scope: number, schema: z.ZodType<Value>): Value | undefined {
    let result = attempt(fd, scope, schema);
    for (let attempts = 1; result.value === undefined && attempts < ATTEMPTS; attempts++) {
      result = attempt(fd, scope, schema);
    }
    if (result.fault !== undefined) throw new RankwatchError('malformed', result.fault);
    return result.value;
  }

  return {
    summary(fd) {
      const summary = read(fd, SCOPE.summary, segmentSummarySchema);
      if (summary) return summary;
      throw new RankwatchError('malformed', 'cannot be read');
    },
    tables: (fd) => read(fd, SCOPE.tables, segmentTablesSchema),
    progress: (fd) => read(fd, SCOPE.progress, segmentProgressSchema),
    collectives: (fd) => read(fd, SCOPE.collectives, segmentCollectivesSchema),
    counts: (fd) => read(fd, SCOPE.counts, segmentCountsSchema),
  };
}
