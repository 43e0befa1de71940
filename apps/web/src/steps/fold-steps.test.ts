import type { StepRow, Tone } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { unfoldedSteps } from './fold-steps.ts';

const rowsOf = (...tones: Tone[]) =>
  tones.map(
    (tone, id) =>
      ({ id: `${id}`, verdict: { tone }, outcome: tone === 'stuck' ? null : 'finished' }) as StepRow,
  );
const kept = (steps: StepRow[], shown: string) => unfoldedSteps(steps, shown).map(({ id }) => Number(id));

test('a few steps are all listed, and of many only the one on show and those in trouble', () => {
  expect(kept(rowsOf('healthy', 'healthy', 'failed'), '2')).toEqual([0, 1, 2]);
  expect(kept(rowsOf('healthy', 'failed', 'healthy', 'healthy', 'healthy', 'stuck'), '3')).toEqual([1, 3, 5]);
});

test('earlier failures do not crowd out a step that is stuck now', () => {
  expect(kept(rowsOf(...Array<Tone>(8).fill('failed'), 'stuck'), '0')).toEqual([0, 1, 2, 8]);
});
