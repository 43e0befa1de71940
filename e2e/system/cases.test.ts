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
import { hangExpectations } from './hang-expectations.ts';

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

describe.for([openMpi, mpich, openMpi5, mpich5])('under $name', (mpi) => {
  test.for(ending('hangs'))(
    '$name is named',
    async ({ name, file, ranks, kinds, culprits, acceptable }, { sandbox, skip }) => {
      // It filters its own TCP sockets, which newer kernels allow only to the owner of the network.
      const placed = name === 'transport_blackhole' ? isolated(mpi) : mpi;
      requireTools(skip, ...placed.tools, mpi.mpifort);
      const expected = hangExpectations[name];
      if (!expected) throw new Error(`hang-expectations.ts does not say what ${name} must tell`);
      const job = launch(placed, ranks, compileCase(mpi, file, sandbox.folder));
      const { status, report, stderr } = await sandbox.watch(job, [
        '--stall-after',
        '3s',
        '--abort-on',
        expected.certainty === 'proven' ? 'proven' : 'any',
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
      expect(finding).toMatchObject({ status: 'open', certainty: expected.certainty });
      expect(kinds).toContain(finding.kind);
      expect(finding.culprits).toEqual(expect.arrayContaining(culprits));
      expect([...culprits, ...acceptable]).toEqual(expect.arrayContaining(finding.culprits));
      expect([...finding.culprits, ...finding.waiting].toSorted((a, b) => a - b)).toEqual([
        ...Array(ranks).keys(),
      ]);
      expect(finding.summary).toMatch(expected.summary);
      const lines = finding.evidence.map(({ text }) => text);
      for (const pattern of expected.evidence)
        expect(lines, lines.join('\n')).toContainEqual(expect.stringMatching(pattern));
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
