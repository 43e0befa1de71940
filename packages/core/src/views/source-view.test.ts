import { expect, test } from 'vitest';
import { alignSource } from '../formats/source.ts';
import { readRecording, writeRecording } from '../log/recording.ts';
import { markdownReport } from '../reports/markdown.ts';
import { reportOf } from '../reports/report.ts';
import type { RankScript } from '../testing/rank-script.ts';
import { scriptOf, type ScriptedStep } from '../testing/scripted-step.ts';
import { sourceView } from './source-view.ts';

const SECRET = 'solve(recipe);';
const path = '/home/ada/app.c';
const waits = (rank: RankScript): unknown => rank.collective('MPI_Barrier', { site: 'app.c:20' });

/** Rank 3 is busy at line 9, whose source has been read. Of those that wait for it, only rank 0 has a stack. */
function stuckJob(): ScriptedStep {
  const job = scriptOf(waits, waits, waits, () => undefined)
    .stall()
    .reconcile();
  const stacks = [
    { rank: 0, line: 20 },
    { rank: 3, line: 9 },
  ].map(({ rank, line }) => ({
    rank,
    ops: job.step.ranks.ops(rank),
    clockMs: 0,
    threads: [
      { tid: 1, frames: [{ name: 'main', module: 'app', source: `app.c:${line}`, sourcePath: path, line }] },
    ],
    problem: null,
  }));
  const excerpt = {
    step: '0',
    path,
    line: 9,
    firstLine: 8,
    lines: ['{', SECRET],
    isNewer: false,
    problem: null,
  };
  return job
    .apply({ type: 'samples', step: '0', host: 'n0', summaries: [], details: [], stacks })
    .apply({ type: 'source', excerpt })
    .apply({ type: 'source', excerpt: { ...excerpt, lines: [], problem: 'another host lacks it' } });
}

test('culprits come first, and a rank with no stack joins those that made its call from the same line', () => {
  expect(sourceView(stuckJob().step).places).toMatchObject([
    { ranks: '3', isCulprit: true, source: 'app.c:9', excerpt: { lines: ['{', SECRET] } },
    { ranks: '0-2', isCulprit: false, source: 'app.c:20', excerpt: null },
  ]);
});

test('recordings and reports have source only when asked', () => {
  const { run } = stuckJob();
  const exports = (withSource?: boolean): boolean[] =>
    [
      writeRecording(run, 0, true, withSource),
      JSON.stringify(reportOf(run, withSource)),
      markdownReport(run, withSource),
    ].map((text) => text.includes(SECRET));
  expect(exports()).toEqual([false, false, false]);
  expect(exports(true)).toEqual([true, true, true]);
  expect(readRecording(writeRecording(run, 0, true, true)).sources).toEqual(run.sources);
});

test('lines lose the indentation that they share, also in tabs', () => {
  expect(alignSource(['\tif (a)\r', '', '\t  b;', '        c;'])).toEqual(['if (a)', '', '  b;', 'c;']);
});
