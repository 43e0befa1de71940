import { applyEvent } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { finding, metaOf, RUN, runOf, STEP } from '../testing/samples.ts';
import { StallAlerts } from './stall-alerts.ts';

const SUSPICION = { kind: 'rank-busy', certainty: 'suspected' } as const;

function suspect() {
  const told: string[] = [];
  const alerts = new StallAlerts(({ meta }, { kind }) => void told.push(`${meta.id} ${kind}`));
  const run = runOf({ ...metaOf(RUN), stallAfterMs: 3000 }, STEP, finding(SUSPICION));
  const pass = (seconds: number) => Array.from({ length: seconds }, () => alerts.tick([run], 1000));
  alerts.hear(run, run.findings[0]);
  return { told, run, pass };
}

test('a suspected stall is told once it has lasted as long again', () => {
  const { told, pass } = suspect();
  pass(3);
  expect(told).toEqual([]);
  pass(9);
  expect(told).toEqual([`${RUN} rank-busy`]);
});

test('one that is withdrawn before then is not told', () => {
  const { told, run, pass } = suspect();
  pass(2);
  applyEvent(run, finding({ ...SUSPICION, status: 'withdrawn' }));
  pass(9);
  expect(told).toEqual([]);
});

test('a proof that names an offset waits for better words, but not for long, nor past the end', () => {
  const proof = { certainty: 'proven', summary: 'In MPI_Barrier (libhdf5.so+0x2d).' } as const;
  const told: string[] = [];
  const alerts = new StallAlerts((_, { summary }) => void told.push(summary));
  const [reworded, stripped, ended] = [0, 1, 2].map(() => runOf(metaOf(RUN), STEP, finding(proof)));
  for (const run of [reworded, stripped, ended]) alerts.hear(run, run.findings[0]);
  alerts.tick([stripped], 4000);
  expect(told).toEqual([]);

  alerts.hear(reworded, { ...reworded.findings[0], summary: 'In H5Fclose (dump.c:16).' });
  alerts.tick([reworded, stripped], 1000);
  expect(told).toEqual(['In H5Fclose (dump.c:16).', proof.summary]);
  ended.endedBy = 'abort-on';
  alerts.hearAgain(ended);
  expect(told).toHaveLength(3);
});
