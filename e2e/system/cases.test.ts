import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import {
  casesFolder,
  compileCase,
  isolated,
  launch,
  mpich,
  mpich5,
  openMpi,
  openMpi5,
} from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

interface Case {
  name: string;
  file: string;
  ranks: number;
  outcome: 'hangs' | 'crashes' | 'finishes';
  kinds: string[];
  culprits: number[];
  acceptable: number[];
}

const cases = JSON.parse(readFileSync(join(casesFolder, 'cases.json'), 'utf8')) as Case[];
const ending = (outcome: Case['outcome']) => cases.filter((each) => each.outcome === outcome);

/** These must end in a proof, and its words must hold what the operator needs. */
const proofs: Record<string, RegExp> = {
  send_send_eager: /both in MPI_Send \(send_send_eager\.c:\d+\) to send (4|8|16) KiB/,
  tag_mismatch: /for tag 17, but rank 2 sent tag 18/,
  coll_mismatch:
    /called MPI_Barrier .* where ranks 0-1,3 called MPI_Allreduce .* number 26 on MPI_COMM_WORLD/,
  split_skip: /^Rank 1 .* never entered MPI_Allreduce .* MPI_Comm_split communicator/,
  early_finalize: /^Rank 3 .* MPI_Finalize .* tag 3 that rank 0 waits for/,
  waitall_unsent: /^Rank 2 .* tag 10 that rank 3 waits for in MPI_Waitall/,
  anysource_starve: /rank 2 sent 4 messages, fewer than the others/,
  f08_extra_step:
    /called MPI_Barrier \(f08_extra_step\.f90:16\) where .* MPI_Allreduce \(f08_extra_step\.f90:13\)/,
};

const evidence: Record<string, RegExp> = {
  app_spin: /in relax \(app_spin\.c:\d+\)/,
  fifo_block: /asleep in read\(\) on /,
  transport_blackhole: /4096 bytes passed, and 8192 bytes have not/,
};

describe.for([openMpi, mpich, openMpi5, mpich5])('under $name', { concurrent: true }, (mpi) => {
  test.for(ending('hangs'))(
    '$name is named',
    async ({ name, file, ranks, kinds, culprits, acceptable }, { sandbox, skip }) => {
      // It filters its own TCP sockets, which newer kernels allow only to the owner of the network.
      const placed = name === 'transport_blackhole' ? isolated(mpi) : mpi;
      requireTools(skip, ...placed.tools, mpi.mpifort);
      const proof = proofs[name];
      const job = launch(placed, ranks, compileCase(mpi, file, sandbox.folder));
      const { status, report, stderr } = await sandbox.watch(job, [
        '--stall-after',
        '3s',
        '--abort-on',
        proof ? 'proven' : 'any',
      ]);

      expect(status).toBe(124);
      expect(report).toMatchObject({
        schemaVersion: 1,
        outcome: 'aborted',
        exitCode: 124,
        worldSize: ranks,
        watchedRanks: ranks,
      });
      expect(report.findings).toHaveLength(1);
      const finding = report.findings[0]!;
      expect(finding).toMatchObject({ status: 'open', certainty: proof ? 'proven' : 'suspected' });
      expect(kinds).toContain(finding.kind);
      expect(finding.culprits).toEqual(expect.arrayContaining(culprits));
      expect([...culprits, ...acceptable]).toEqual(expect.arrayContaining(finding.culprits));
      expect([...finding.culprits, ...finding.waiting].toSorted((a, b) => a - b)).toEqual([
        ...Array(ranks).keys(),
      ]);
      expect(finding.summary).toMatch(proof ?? /./);
      expect(JSON.stringify(finding.evidence)).toMatch(evidence[name] ?? /./);
      expect(stderr).toContain(finding.summary);
      expect(sandbox.processes()).toEqual([]);
      expect(sandbox.segments()).toEqual([]);
    },
  );

  test.for(ending('finishes'))(
    '$name finishes with nothing proven and nothing open',
    async ({ file, ranks }, { sandbox, skip }) => {
      requireTools(skip, ...mpi.tools);
      const job = launch(mpi, ranks, compileCase(mpi, file, sandbox.folder));
      const { status, report } = await sandbox.watch(job, ['--stall-after', '3s', '--abort-on', 'proven']);

      expect(status).toBe(0);
      expect(report).toMatchObject({
        outcome: 'finished',
        exitCode: 0,
        watchedRanks: ranks,
        verdict: { tone: 'healthy' },
      });
      expect(report.findings.filter((each) => each.status === 'open' || each.certainty === 'proven')).toEqual(
        [],
      );
    },
  );

  test.for(ending('crashes'))(
    '$name fails, and its first death is named',
    async ({ file, ranks, kinds, culprits }, { sandbox, skip }) => {
      requireTools(skip, ...mpi.tools);
      const { status, report } = await sandbox.watch(
        launch(mpi, ranks, compileCase(mpi, file, sandbox.folder)),
      );

      expect(status).not.toBe(0);
      expect(report).toMatchObject({
        outcome: 'failed',
        exitCode: status,
        verdict: { tone: 'failed' },
        findings: [{ kind: kinds[0], culprits, summary: expect.stringContaining('SIGSEGV') }],
      });
    },
  );
});
