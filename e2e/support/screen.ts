import type { UnpackedFinding } from '@rankwatch/core';
import { expect } from 'vitest';

/** The finding as it was last told: its first two lines say all that is needed to act, and with its stacks it fits on 24 by 80. */
export function expectOnOneScreen(stderr: string, finding: UnpackedFinding): void {
  const { kind, certainty, layer, summary, nextStep } = finding;
  const own = stderr.match(/rankwatch: .*/g) ?? [];
  const start = own.findLastIndex((line) => line.startsWith(`rankwatch: ${kind.toUpperCase()}, `));
  const [first = '', ...rest] = own.slice(start);
  const lines = [first, ...rest.filter((line) => /^rankwatch: ( {2}|stacks, )/.test(line))];

  expect(first).toContain(`, ${certainty}, layer ${layer} (`);
  expect(first).toContain(summary);
  expect(lines[1]).toBe(`rankwatch:   next step: ${nextStep}`);
  const rows = lines.reduce((sum, line) => sum + Math.ceil(Buffer.byteLength(line) / 80), 0);
  expect(rows, lines.join('\n')).toBeLessThanOrEqual(24);
}
