import { describe, expect } from 'vitest';
import { cases, expectationOf, expectHang, type Case } from '../support/cases.ts';
import { example, type Example } from '../support/manual.ts';
import { compileCase, isolated, launch, mpich, mpich5, openMpi, openMpi5 } from '../support/mpi.ts';
import { expectOnOneScreen } from '../support/screen.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

const ending = (outcome: Case['outcome']) => cases.filter((each) => each.outcome === outcome);

/** Those that docs/findings.md shows, as Open MPI gives them. */
const examples: Record<string, Example> = {
  send_send_eager: example('deadlock'),
  coll_mismatch: example('collective-mismatch'),
  tag_mismatch: example('message-mismatch'),
  early_finalize: example('message-missing'),
  sigstop_in_mpi: example('rank-stopped'),
  app_spin: example('rank-busy', /(?<=relax \(app_spin\.c:)\d+/g),
  transport_blackhole: example('transport-stall'),
  segfault: example('rank-died'),
};

describe.for([openMpi, mpich, openMpi5, mpich5])('under $name', (mpi) => {
  test.for(ending('hangs'))('$name is named', async (hang, { sandbox, skip }) => {
    const { name, file, ranks } = hang;
    // It filters its own TCP sockets, which newer kernels allow only to the owner of the network.
    const placed = name === 'transport_blackhole' ? isolated(mpi) : mpi;
    requireTools(skip, ...placed.tools, mpi.mpifort);
    const job = launch(placed, ranks, compileCase(mpi, file, sandbox.folder));
    const { status, report, stderr } = await sandbox.watch(job, [
      '--quiet',
      '--stall-after',
      '3s',
      '--abort-on',
      expectationOf(hang).certainty === 'proven' ? 'proven' : 'any',
    ]);

    expect(status).toBe(124);
    expect(report).toMatchObject({
      schemaVersion: 1,
      outcome: 'aborted',
      exitCode: 124,
      worldSize: ranks,
      watchedRanks: ranks,
    });
    expectHang(hang, report.findings);
    expectOnOneScreen(stderr, report.findings[0]!);
    expect(stderr).toContain(`rankwatch: run ${report.run}: aborted, with `);
    expect(stderr).not.toContain('dashboard: ');
    if (mpi === openMpi) examples[name]?.expectNotice(stderr);
    expect(sandbox.processes()).toEqual([]);
    expect(sandbox.segments()).toEqual([]);
  });

  test.for(ending('finishes'))(
    '$name finishes with nothing proven and nothing open',
    async ({ file, ranks }, { sandbox, skip }) => {
      requireTools(skip, ...mpi.tools);
      const job = launch(mpi, ranks, compileCase(mpi, file, sandbox.folder));
      const { status, report, stderr } = await sandbox.watch(job, [
        '--quiet',
        '--stall-after',
        '3s',
        '--abort-on',
        'proven',
      ]);

      expect(status).toBe(0);
      // A suspicion that was withdrawn is all that a healthy job may print with --quiet.
      expect(stderr.includes('rankwatch'), stderr).toBe(
        report.findings.length + report.advisories.length > 0,
      );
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
    async ({ name, file, ranks, kinds, culprits }, { sandbox, skip }) => {
      requireTools(skip, ...mpi.tools);
      const { status, report, stderr } = await sandbox.watch(
        launch(mpi, ranks, compileCase(mpi, file, sandbox.folder)),
      );

      expect(status).not.toBe(0);
      expect(report).toMatchObject({
        outcome: 'failed',
        exitCode: status,
        verdict: { tone: 'failed' },
        findings: [{ kind: kinds[0], culprits, summary: expect.stringContaining('SIGSEGV') }],
      });
      if (mpi === openMpi) examples[name]?.expectNotice(stderr);
    },
  );
});
