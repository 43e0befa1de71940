import { expect, test } from 'vitest';
import { nextTimes } from './schedule.ts';

const after = (cron: string, start: string, count: number) =>
  nextTimes({ cron, timezone: 'Europe/Berlin' }, Date.parse(start), count).map((at) =>
    new Date(at).toISOString().slice(5, 16),
  );

test('a time that daylight saving skips comes as soon as the clock has jumped', () => {
  expect(after('30 2 * * *', '2026-03-28T00:00Z', 3)).toEqual(['03-28T01:30', '03-29T01:00', '03-30T00:30']);
});

test('a time that it repeats comes once, from whichever moment it is asked for', () => {
  const [once, next] = after('30 2 * * *', '2026-10-24T12:00Z', 2);
  expect([once.slice(0, 5), next]).toEqual(['10-25', '10-26T01:30']);
  for (const minutes of [0, 1, 29, 31, 59, 61]) {
    const start = new Date(Date.parse(`2026-${once}Z`) + minutes * 60_000).toISOString();
    expect(after('30 2 * * *', start, 1), start).toEqual([next]);
  }
});
