import type { Finding, RunState } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { StallAlerts } from './stall-alerts.ts';

function suspect() {
  const told: string[] = [];
  const alerts = new StallAlerts(
    (key) => void told.push(key),
    () => false,
  );
  const finding = {
    id: 1,
    kind: 'rank-busy',
    certainty: 'suspected',
    status: 'open',
    culprits: [0],
  } as Finding;
  const run = {
    meta: { id: 'r', stallAfterMs: 3000 },
    end: null,
    findings: [finding],
  } as unknown as RunState;
  const pass = (seconds: number) => Array.from({ length: seconds }, () => alerts.tick([run], 1000));
  alerts.hear(run, finding);
  return { told, finding, pass };
}

test('a suspected stall is told once it has lasted as long again', () => {
  const { told, pass } = suspect();
  pass(3);
  expect(told).toEqual([]);
  pass(9);
  expect(told).toEqual(['stall r rank-busy']);
});

test('one that is withdrawn before then is not told', () => {
  const { told, finding, pass } = suspect();
  pass(2);
  finding.status = 'withdrawn';
  pass(9);
  expect(told).toEqual([]);
});
