import type { RankSummary } from '@rankwatch/core';
import { META, RankScript, stepInfo } from '@rankwatch/core/testing';
import { expect, test } from 'vitest';
import { HostReport } from '../runs/host-report.ts';
import { SamplePace } from '../runs/sample-pace.ts';
import { ReportPace } from './report-pace.ts';

/** The seconds at which a run is sent, if it is sampled at each. Its rank moves, but for what `act` returns. */
function sentAt(
  seconds: number,
  act: (second: number, report: HostReport) => Partial<RankSummary> | void,
  stallAfterMs = 60_000,
): number[] {
  const report = new HostReport({ ...META, stallAfterMs }, 'n1');
  const pace = new ReportPace(report.run, new SamplePace(report.run.meta, true));
  report.putStep(stepInfo(1));
  return Array.from({ length: seconds }, (_, second) => second).filter((second) => {
    const sinceMs = 1000 * second;
    report.putHost(sinceMs);
    const moving = { ...new RankScript(0, 1).summary, ops: 2 * second, sinceMs };
    report.putSamples('0', { summaries: [{ ...moving, ...act(second, report) }] });
    return pace.takeTurn(sinceMs);
  });
}

test('ranks that only move on are sent ten times in the stall limit, and every 1 to 6 s', () => {
  expect([3000, 30_000, 3_600_000].map((limit) => sentAt(7, () => {}, limit))).toEqual([
    [0, 1, 2, 3, 4, 5, 6],
    [0, 3, 6],
    [0, 6],
  ]);
});

test.each([
  ['a death', (second: number) => (second >= 2 ? { state: 'died' as const } : {})],
  ['a stop', (second: number) => (second >= 2 ? { state: 'stopped' as const } : {})],
  ['a warning', (second: number, report: HostReport) => void (second === 2 && report.warn('Lost.'))],
  [
    'a new step',
    (second: number, report: HostReport) => void (second === 2 && report.putStep(stepInfo(1, { id: '1' }))),
  ],
])('%s is sent at once', (_, act) => {
  expect(sentAt(5, act)).toEqual([0, 2]);
});

test('a rank that stands is sent when its wait begins to count, with its tables, at the limit, and when it moves again', () => {
  const sent = sentAt(66, (second, report) => {
    if (second === 9) report.putSamples('0', { details: [new RankScript(0, 1).barrier().detail] });
    return second >= 2 && second < 64 ? { state: 'waiting', ops: 4, sinceMs: 2000 } : {};
  });

  expect(sent.filter((second) => second % 6 !== 0)).toEqual([7, 9, 62, 64]);
});
