import { afterEach, expect, test, vi } from 'vitest';
import type { Advisory } from '../../model/advisory.ts';
import { createAdvisoryTeller } from './advisory-teller.ts';

afterEach(() => void vi.useRealTimers());

const SLOW: Advisory = {
  id: 1,
  step: '0',
  kind: 'rank-slow',
  status: 'open',
  culprits: [2],
  summary: 'It is slow.',
  evidence: [],
  nextStep: 'Look.',
  openedAt: 0,
  withdrawnAt: null,
};

function listen(): (changes: Partial<Advisory>) => string[] {
  const lines: string[] = [];
  const tell = createAdvisoryTeller((...more) => void lines.push(...more));
  return (changes) => (tell({ ...SLOW, ...changes }) ? lines.splice(0) : []);
}

test('new figures are not told, and a host that is blamed later is', () => {
  const told = listen();
  expect(told({})).toEqual(['advisory 1: rank-slow: It is slow.', '  next step: Look.', '  culprits: 2']);
  expect(told({ summary: 'It is slower.' })).toEqual([]);
  expect(told({ hosts: ['n2'] }).slice(0, 3)).toEqual([
    'advisory 1: rank-slow, updated: It is slow.',
    '  next step: Look.',
    '  culprits: 2   hosts: n2',
  ]);
});

test('an advisory with no culprits names none', () => {
  const [told, slowed] = [listen(), { kind: 'job-slowed', culprits: [] }];
  expect(told(slowed)).toEqual(['advisory 1: job-slowed: It is slow.', '  next step: Look.']);
  expect(told({ ...slowed, status: 'withdrawn' })).toEqual([
    'withdrawn: job-slowed (advisory 1) no longer holds',
  ]);
});

test('culprits that change for a day are told about once an hour, and another kind at once', () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  const told = listen();
  const headings: string[] = [];
  for (let id = 1; id <= 24 * 60; id++) {
    for (const changes of [
      { culprits: [id] },
      { culprits: [id, id + 1] },
      { status: 'withdrawn' } as const,
    ]) {
      headings.push(...told({ id, ...changes }).slice(0, 1));
      vi.setSystemTime(Date.now() + 20_000);
    }
  }
  const opened = headings.flatMap((line) => /^advisory (\d+): rank-slow:/.exec(line)?.[1] ?? []);
  expect(opened.length).toBeGreaterThan(24);
  expect(opened.length).toBeLessThan(35);
  expect(headings.flatMap((line) => /^withdrawn.*advisory (\d+)/.exec(line)?.[1] ?? [])).toEqual(opened);
  expect(told({ id: 9000, kind: 'link-slow' })[0]).toBe('advisory 9000: link-slow: It is slow.');
});
