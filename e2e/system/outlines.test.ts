/** Jobs with so many ranks that their tables travel as outlines. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TableFolder } from '@rankwatch/core';
import { beforeEach, expect } from 'vitest';
import { finalTables, savedStep } from '../support/final-tables.ts';
import { compileCase, endsAtOnce, launch, openMpi } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

beforeEach(({ skip }) => requireTools(skip, ...openMpi.tools));

const RANKS = 18;

test('a deadlock among like ranks is proven, with what only whole tables tell', async ({ sandbox }) => {
  const job = launch(openMpi, RANKS, compileCase(openMpi, 'send_send_eager.c', sandbox.folder));
  const options = ['--abort-on', 'proven', '--save', 'run.rankwatch'];
  const { report } = await sandbox.watch(job, options, { ...endsAtOnce, OMPI_MCA_mpi_yield_when_idle: '1' });

  expect(report.findings).toMatchObject([{ kind: 'deadlock', certainty: 'proven', culprits: [1, 2] }]);
  expect(report.findings[0]!.waiting).toHaveLength(RANKS - 2);
  expect(report.findings[0]!.evidence.map(({ text }) => text)).toContainEqual(
    expect.stringContaining("Rank 1's recent sends to rank 2 returned at up to"),
  );
  // The last look of a watch keeps every rank's.
  const { details, outlines } = savedStep(sandbox);
  expect([details.size, outlines.count]).toEqual([RANKS, 0]);
});

test('the ranks of a real halo exchange are alike in their channels', async ({ sandbox }) => {
  writeFileSync(join(sandbox.folder, 'stop'), '');
  const job = launch(openMpi, 7, compileCase(openMpi, 'site/halo.c', sandbox.folder));
  const { ranks } = await finalTables(sandbox, job);

  // Seven ranks can only form a ring, which has no edge.
  const [fold] = new TableFolder(ranks.length, 0).take(ranks).folds;
  expect(ranks[0]!.channels.length).toBeGreaterThan(26);
  expect(new Set(fold!.outlines.map(({ tables }) => tables.channels)).size).toBe(1);
});
