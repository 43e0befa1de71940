import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { advisoryKinds } from '../../model/advisory.ts';
import { findingKinds, packFinding, type Evidence } from '../../model/finding.ts';
import type { Frame } from '../../model/outside.ts';
import { wrappedRows } from '../../testing/first-lines.ts';
import { findingOf } from '../../testing/sample-steps.ts';
import { scriptOf } from '../../testing/scripted-step.ts';
import { findingLines } from './finding-lines.ts';
import { createNarrator } from './narrator.ts';
import { countRows, fitLine } from './screen.ts';

function listen() {
  const lines: string[] = [];
  return { narrator: createNarrator((...more) => void lines.push(...more)), lines };
}

const word = fc.integer({ min: 1, max: 300 }).map((length) => 'w'.repeat(length));
const sentence = fc.array(word, { minLength: 1, maxLength: 14 }).map((words) => words.join(' '));
const scattered = fc.uniqueArray(fc.integer({ min: 0, max: 999_999 }), { minLength: 1, maxLength: 40 });
const words = fc.record({
  summary: sentence,
  nextStep: sentence,
  culprits: scattered,
  evidence: fc.array(
    sentence.map((text) => ({ text, ranks: [] })),
    { maxLength: 64, size: 'max' },
  ),
});

test('an advisory of any kind fits on a screen, whatever its words, ranks and hosts', () => {
  fc.assert(
    fc.property(fc.constantFrom(...advisoryKinds), words, fc.array(word), (kind, said, hosts) => {
      const { narrator, lines } = listen();
      narrator.tellAdvisory({ ...findingOf(1), ...said, kind, hosts });
      expect(wrappedRows(lines)).toBeLessThanOrEqual(24);
      expect(lines[1]).toMatch(/^ {2}next step: w/);
    }),
    { numRuns: 40 },
  );
});

function toldWithStacks(
  changes: Parameters<typeof findingOf>[1],
  framesOf: (rank: number) => Frame[],
): string[] {
  const { narrator, lines } = listen();
  const job = scriptOf(...Array.from({ length: 12 }, () => () => {})).report();
  const stacks = job.ranks.map(({ detail: { rank, ops } }) => ({
    rank,
    ops,
    clockMs: 0,
    threads: [{ tid: 1, frames: framesOf(rank) }],
    problem: null,
  }));
  job.apply({ type: 'samples', step: '0', host: 'n0', summaries: [], details: [], stacks });
  job.putFinding(findingOf(1, { culprits: [7], waiting: [0, 1, 2, 3, 4, 5, 6, 8, 9, 10, 11], ...changes }));
  narrator.tellFinding(job.run.findings[0]);
  expect(narrator.tellStacks(job.run)).toBe(true);
  return lines;
}

const own = (name: string, line: number): Frame => ({ name, module: 'app', source: `app.c:${line}` });

test('a finding of any kind fits on a screen together with its stacks', () => {
  fc.assert(
    fc.property(
      fc.constantFrom(...findingKinds),
      words,
      fc.array(word),
      (kind, { culprits, ...said }, names) => {
        const lines = toldWithStacks({ ...said, kind }, (rank) => names.map((name) => own(name, rank)));
        expect(wrappedRows(lines)).toBeLessThanOrEqual(24);
        const large = packFinding(findingOf(1, { ...said, kind, culprits, waiting: culprits }));
        expect(wrappedRows(findingLines(large, true, 17))).toBeLessThanOrEqual(17);
      },
    ),
    { numRuns: 40 },
  );
});

test("stacks that do not fit give the culprit's own code first, and say where the rest is", () => {
  const inLibrary = Array.from({ length: 30 }, (_, depth): Frame => ({
    name: `hdf${depth}`,
    module: 'libhdf5.so',
    source: null,
  }));
  const lines = toldWithStacks({}, (rank) => [...inLibrary, own('dump', rank), own('main', 40)]);

  expect(lines[4]).toBe('  [7] in hdf29 (libhdf5.so), from dump (app.c:7), from main (app.c:40)');
  expect(lines.at(-1)).toBe('  (whole stacks: see the dashboard or the report)');
});

test('many waits do not crowd out the one line of another sort, and what is left out is counted', () => {
  const waits = Array.from({ length: 20 }, (_, rank): Evidence => ({
    text: `Rank ${rank} waits.`,
    ranks: [],
    view: 'waits',
  }));
  const finding = packFinding(
    findingOf(1, { evidence: [...waits, { text: 'The link is down.', ranks: [] }] }),
  );

  expect(findingLines(finding, false, 8).slice(3)).toEqual([
    '  - Rank 0 waits.',
    '  - Rank 1 waits.',
    '  - Rank 2 waits.',
    '  - The link is down.',
    '  (17 more lines: see the dashboard or the report)',
  ]);
  expect(findingLines(finding)).toHaveLength(24);
});

test('a line that counts the rest of its sort is not shown after a gap', () => {
  const texts = [...Array<string>(6).fill('w'.repeat(100)), 'More waits follow on rank 6.'];
  const evidence = texts.map((text): Evidence => ({ text, ranks: [], view: 'waits' }));
  expect(findingLines(packFinding(findingOf(1, { evidence })), false, 7).join()).not.toContain('More waits');
});

test('a long name loses its middle, and the sentence keeps its line number and its end', () => {
  const line = fitLine(`Rank 1 waits in MPI_Recv (${'very_long_'.repeat(60)}halo.c:17) for tag 5.`, 2);
  expect(line).toMatch(/^Rank 1 waits in MPI_Recv \(very_long_\w*…\w*halo\.c:17\) for tag 5\.$/);
});

test('wide and control characters count as no fewer columns than they take', () => {
  expect(countRows(['漢'.repeat(35)])).toBe(2);
  expect(countRows(['\u0007'.repeat(12)])).toBe(2);
  expect(countRows([fitLine('漢 '.repeat(500), 2)])).toBe(2);
});
