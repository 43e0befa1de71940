/** A comparison is two runs of one benchmark: MPI's, and then the core's, which carries what MPI's came to. */
import * as z from 'zod';
import { RankwatchError } from '../model/error.ts';
import { limits } from '../model/limits.ts';
import { countSchema, listOf, nameSchema, textSchema } from '../model/scalars.ts';
import { benchRowSchema } from './results.ts';

export const BENCH_ON_MPI = 'bench-on-mpi';

const sizesSchema = listOf(countSchema, limits.benchSizes);

/** What one engine's run came to. Scripts depend on it: add fields, never rename one. */
export const engineRunSchema = z.object({
  run: nameSchema,
  library: textSchema,
  outcome: z.enum(['passed', 'failed', 'crashed', 'unfinished']),
  /** Its finding, or why else it failed. */
  failure: textSchema.nullable(),
  hosts: listOf(nameSchema, limits.hostsPerRun),
  rows: listOf(benchRowSchema, limits.benchSizes),
  passedSizes: sizesSchema,
  failedSizes: sizesSchema,
  carrier: z.object({ transport: textSchema, device: textSchema.nullable() }).nullable(),
  hasLoss: z.boolean(),
  hasRetransmits: z.boolean(),
  hasBrokenConnection: z.boolean().default(false),
});
export type EngineRun = z.infer<typeof engineRunSchema>;

/** A comparison's first run. MPI is held to the core's transport, or a difference would say nothing of the library. */
export function requestOnMpi(request: {
  benchmark: string;
  transport?: unknown;
  provider?: unknown;
}): object {
  requireComparable(request.benchmark);
  return {
    ...request,
    engine: 'mpi',
    transport: request.transport ?? (request.provider ? 'ofi' : 'shm+tcp'),
  };
}

export function requireComparable(benchmark: string): void {
  if (benchmark === 'pairs')
    throw new RankwatchError(
      'usage',
      'the engines are compared size by size, and pairs has only one; run it on the core, and compare latency on the pair that fails',
    );
}

/** A comparison's sentence as it is told. On one host it must not pass for a test of the network. */
export function describeComparison({
  sentence,
  mpi,
}: {
  sentence: string;
  mpi: Pick<EngineRun, 'hosts'>;
}): string {
  return mpi.hosts.length === 1 ? `${sentence} It ran on one host, so the network was not tried.` : sentence;
}
