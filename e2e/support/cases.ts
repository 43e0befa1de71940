/** The programs of e2e/cases that have a right answer. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { UnpackedFinding } from '@rankwatch/core';
import { expect } from 'vitest';
import { hangExpectations, type HangExpectation } from './hang-expectations.ts';
import { casesFolder } from './mpi.ts';

export interface Case {
  name: string;
  file: string;
  ranks: number;
  outcome: 'hangs' | 'crashes' | 'finishes';
  kinds: string[];
  culprits: number[];
  acceptable: number[];
}

export const cases = JSON.parse(readFileSync(join(casesFolder, 'cases.json'), 'utf8')) as Case[];

export function expectationOf({ name }: Case): HangExpectation {
  const expected = hangExpectations[name];
  if (!expected) throw new Error(`hang-expectations.ts does not say what ${name} must tell`);
  return expected;
}

export function expectHang(hang: Case, findings: UnpackedFinding[]): void {
  const [{ ranks, kinds, culprits, acceptable }, expected] = [hang, expectationOf(hang)];
  expect(findings).toHaveLength(1);
  const finding = findings[0]!;
  expect(finding).toMatchObject({ status: 'open', certainty: expected.certainty });
  expect(kinds).toContain(finding.kind);
  expect(finding.culprits).toEqual(expect.arrayContaining(culprits));
  expect([...culprits, ...acceptable]).toEqual(expect.arrayContaining(finding.culprits));
  expect([...finding.culprits, ...finding.waiting].toSorted((a, b) => a - b)).toEqual([
    ...Array(ranks).keys(),
  ]);
  expect(finding.summary).toMatch(expected.summary);
  const lines = finding.evidence.map(({ text }) => text);
  for (const pattern of expected.evidence)
    expect(lines, lines.join('\n')).toContainEqual(expect.stringMatching(pattern));
}
