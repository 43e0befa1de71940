/** The probe's own code under the sanitizers, in real jobs. The program brings their runtime. */
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect } from 'vitest';
import { finalTables, traffic } from '../support/final-tables.ts';
import { compileCase, launch, mpich5, openMpi, stacks, type Mpi } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

const native = join(import.meta.dirname, '../../packages/native');

const ADDRESS = { name: 'ASan and UBSan', folder: 'asan', flag: '-fsanitize=address,undefined' };
const THREAD = { name: 'TSan', folder: 'tsan', flag: '-fsanitize=thread' };

/** MPI orders its own calls to libc in ways that TSan cannot see. What the probe's code reads and writes is checked. */
const TSAN_OPTIONS = 'ignore_interceptors_accesses=1 detect_deadlocks=0 report_mutex_bugs=0';

interface Row {
  sanitizer: typeof ADDRESS;
  mpi: Mpi;
  file: string;
  ranks: number;
  words?: string[];
  stack?: keyof typeof stacks;
}

const ROWS: Row[] = [
  { sanitizer: ADDRESS, mpi: openMpi, file: 'ok_every_call.c', ranks: 4, stack: 'tcp' },
  { sanitizer: ADDRESS, mpi: mpich5, file: 'ok_every_call.c', ranks: 4, stack: 'ofi' },
  { sanitizer: ADDRESS, mpi: openMpi, file: 'ok_random_requests.c', ranks: 2, stack: 'ucx' },
  { sanitizer: ADDRESS, mpi: openMpi, file: 'ok_threads.c', ranks: 2 },
  { sanitizer: THREAD, mpi: openMpi, file: 'ok_threads.c', ranks: 2 },
  { sanitizer: THREAD, mpi: openMpi, file: 'ok_random_requests.c', ranks: 2, words: ['3'] },
];

beforeAll(
  () => promisify(execFile)('make', ['--silent', '--jobs=2', 'STRICT=1', 'probes'], { cwd: native }),
  600_000,
);

test.for(ROWS)(
  '$sanitizer.name finds nothing in $file under $mpi.name',
  async ({ sanitizer, mpi, file, ranks, words = [], stack }, { sandbox, skip }) => {
    requireTools(skip, 'setarch', ...mpi.tools);
    const program = compileCase(mpi, file, sandbox.folder, [sanitizer.flag]);
    const preload = `LD_PRELOAD=${join(native, 'build', sanitizer.folder, 'librankwatch-probe.so')}`;
    // Older sanitizers cannot map their shadow memory under the address randomisation of newer kernels.
    const job = launch(mpi, ranks, 'setarch', '-R', 'env', preload, program, ...words);
    const { ranks: tables, stderr } = await finalTables(sandbox, job, {
      ...(stack && stacks[stack]),
      // MPI leaks too, so its reports do not fail the job. Those of the probe's own allocations are looked for.
      LSAN_OPTIONS: 'exitcode=0:malloc_context_size=2',
      TSAN_OPTIONS,
    });

    expect(stderr).not.toMatch(/(ERROR: Address|WARNING: Thread)Sanitizer|runtime error| probe\/\S+:\d/);
    expect(tables.map(({ gaps }) => gaps)).toEqual(Array.from({ length: ranks }, () => []));
    expect(Object.keys(traffic(tables, 'sent')).length).toBeGreaterThan(0);
    expect(traffic(tables, 'received')).toEqual(traffic(tables, 'sent'));
  },
);
