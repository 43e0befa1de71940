/**
 * Waiting ranks spin, and would take a third of a test run's processor time. So most programs that hang are linked with
 * e2e/cases/napping_ranks.c. Benchmarks never do this, and RANKWATCH_TEST_NAPS=false turns it off for tests.
 */
import { execFileSync } from 'node:child_process';
import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';

/**
 * These exchange few messages. None waits in a send or a collective that might return early: such a wait is proven only
 * once the rank has used processor time in it.
 */
const NAPPING = new Set([
  'anysource_starve.c',
  'app_spin.c',
  'early_finalize.c',
  'fifo_block.c',
  'more_faults.c',
  'more_hangs.c',
  'ok_growing_ring.c',
  'ok_imbalance.c',
  'ok_listener_threads.c',
  'ok_silent_compute.c',
  'ok_slow_ring.c',
  'ok_until_told.c',
  'ring_when_told.c',
  'segfault.c',
  'sigstop_in_mpi.c',
  'stuck_before_init.c',
  'tag_mismatch.c',
  'thread_mutex.c',
  'transport_blackhole.c',
  'waitall_unsent.c',
]);

/** The flags for a test that needs one of those to spin. */
export const SPINS = ['-DSPINS'];

/** What to add to the compiler's words. */
export function nappingWords(file: string, flags: string[]): string[] {
  const { RANKWATCH_TEST_NAPS, RANKWATCH_TEST_PROGRAMS: folder } = process.env;
  if (RANKWATCH_TEST_NAPS !== 'true' || !folder || !NAPPING.has(file) || flags.includes('-DSPINS')) return [];
  const object = join(folder, 'napping_ranks.o');
  if (!existsSync(object)) {
    const [source, draft] = [
      join(import.meta.dirname, '../cases/napping_ranks.c'),
      `${object}.${process.pid}`,
    ];
    execFileSync('gcc', ['-O2', '-fPIC', '-c', source, '-o', draft]);
    renameSync(draft, object);
  }
  return [object];
}
