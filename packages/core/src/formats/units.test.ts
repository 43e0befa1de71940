import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { countOf, formatBytes, formatCount, formatDuration, parseDuration } from './units.ts';

describe('parseDuration', () => {
  test.each([
    ['500ms', 500],
    ['30s', 30_000],
    ['1.5m', 90_000],
    ['4.35m', 261_000],
    ['1.005s', 1005],
    ['2h', 7_200_000],
    ['.5s', 500],
    [' 2 M ', 120_000],
  ])('reads %j', (text, ms) => expect(parseDuration(text)).toBe(ms));

  test.each(['', '30', 's', '-1s', '1e3s', '1.s', '2w', '1m30s', '1constructor', '1234567890s'])(
    'refuses %j, and names it',
    (text) => {
      expect(() => parseDuration(text)).toThrow(
        expect.objectContaining({
          code: 'usage',
          message: expect.stringContaining(`"${text}" is not a duration`),
        }),
      );
    },
  );
});

describe('formatDuration', () => {
  test.each([
    [0, '0 ms'],
    [999.9, '999 ms'],
    [1000, '1 s'],
    [2599, '2.5 s'],
    [9999, '9.9 s'],
    [119_999, '119 s'],
    [120_000, '2 min'],
    [200_000, '3 min 20 s'],
    [3_600_000, '1 h'],
    [7_559_000, '2 h 5 min'],
  ])('writes %d as %s', (ms, text) => expect(formatDuration(ms)).toBe(text));

  test('never rounds up, and drops less than a tenth', () => {
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 20_000_000 }), (ms) => {
        const parts = formatDuration(ms)
          .replace('min', 'm')
          .match(/\S+ \S+/g)!;
        const shown = Math.round(parts.reduce((sum, part) => sum + parseDuration(part), 0));
        expect(shown).toBeLessThanOrEqual(ms);
        expect(shown).toBeGreaterThan(ms * 0.9);
      }),
      { seed: 1 },
    );
  });
});

test.each([
  [0, '0 B'],
  [1023, '1,023 B'],
  [8192, '8 KiB'],
  [8193, '8,193 B'],
  [1536 * 1024, '1,536 KiB'],
  [2 ** 32, '4 GiB'],
  [2 ** 50, '1,024 TiB'],
])('formatBytes writes %d exactly, as %s', (bytes, text) => expect(formatBytes(bytes)).toBe(text));

test('counts are grouped, rounded and agree with their noun', () => {
  expect([999, 999.5, 1_234_567].map((count) => formatCount(count))).toEqual(['999', '1,000', '1,234,567']);
  expect([0, 1, 2000].map((count) => countOf(count, 'rank'))).toEqual(['0 ranks', '1 rank', '2,000 ranks']);
});
