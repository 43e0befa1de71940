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
