/** How many instructions the probe adds to each call, for the benchmark that prints them and the test that holds them. */
import { compileCase, launch, type Mpi } from './mpi.ts';
import type { Sandbox } from './sandbox.ts';

export const INSTRUCTION_TARGETS: Record<string, number> = {
  Send: 100,
  Recv: 100,
  Isend: 100,
  Irecv: 100,
  Wait: 100,
  'empty-Test': 40,
  'empty-Iprobe': 40,
  'Waitall-each-send': 20,
  'Waitall-each-receive': 20,
};

/** Where handles are addresses, two collide in about one job of fifty, and that job's calls take a slower path. */
const JOBS = 4;

/** The least of several jobs. `mode` is an argument of counted_calls.c. */
export async function countInstructions(
  sandbox: Sandbox,
  mpi: Mpi,
  { mode = '', ranks = 1, jobs = JOBS } = {},
): Promise<Record<string, number>> {
  const job = launch(mpi, ranks, compileCase(mpi, 'counted_calls.c', sandbox.folder, ['-O2']), mode);
  const script = `for _ in $(seq ${jobs}); do "$@" || exit; done`;
  const { status, stdout, stderr, report } = await sandbox.watch(['sh', '-c', script, 'sh', ...job]);
  if (status !== 0 || report.watchedRanks !== ranks)
    throw new Error(`the job failed or was not watched: ${stderr}`);

  const counts: Record<string, number> = {};
  for (const [, name, count] of stdout.matchAll(/^(\S+) (\S+)$/gm))
    counts[name!] = Math.min(counts[name!] ?? Infinity, Number(count));
  return counts;
}
