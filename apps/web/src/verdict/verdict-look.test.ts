import type { JudgedRun } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { shownLook } from './verdict-look.ts';

const healthy: JudgedRun = {
  verdict: { tone: 'healthy', sentence: '' },
  status: 'running',
  findingKind: null,
  isRecording: false,
};

test.for<[string, Partial<JudgedRun>]>([
  ['Out of date', {}],
  ['Healthy', { status: 'finished' }],
  ['Was stuck', { verdict: { tone: 'stuck', sentence: '' }, findingKind: 'deadlock' }],
])('while the hub is out of reach, a run or a step reads %s', ([label, differences]) => {
  expect(shownLook({ ...healthy, ...differences }, true).label).toBe(label);
});
