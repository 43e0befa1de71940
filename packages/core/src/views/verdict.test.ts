import { describe, expect, test } from 'vitest';
import type { RankState } from '../model/summary.ts';
import { createRunState } from '../state/run-state.ts';
import { ScriptedStep, META } from '../testing/scripted-step.ts';
import { deadlockedStep, findingOf } from '../testing/sample-steps.ts';
import { rankFindings, verdictOf } from './verdict.ts';

function jobIn(...states: RankState[]): ScriptedStep {
  const job = new ScriptedStep(states.length, 2);
  states.forEach((state, rank) => job.rank(rank).is(state));
  return job.report();
}

function verdict({ run }: Pick<ScriptedStep, 'run'>): string {
  const { tone, sentence } = verdictOf(run);
  return `${tone}: ${sentence}`;
}

test('findings rank by being open, then proven, then by root cause, then by age', () => {
  const findings = [
    findingOf(1, { status: 'withdrawn', certainty: 'proven' }),
    findingOf(3),
    findingOf(2),
    findingOf(4, { kind: 'rank-died' }),
    findingOf(5, { kind: 'deadlock', certainty: 'proven' }),
  ];
  expect(rankFindings(findings).map(({ id }) => id)).toEqual([5, 4, 2, 3, 1]);
});

test('an open finding is the verdict, also after the job was ended', () => {
  expect(verdict(deadlockedStep().end('aborted', 124))).toMatch(
    /^stuck: Ranks 0 and 1 on n0 wait for each other/,
  );
  expect(verdict(jobIn('computing').putFinding(findingOf(1)))).toBe('suspect: Finding 1.');
});

test('a withdrawn finding is not', () => {
  const job = jobIn('computing').putFinding(findingOf(1, { status: 'withdrawn' }));
  expect(verdict(job)).toBe('healthy: Running, with no finding.');
});

describe('what cannot be seen is never healthy', () => {
  test('no rank yet', () => {
    expect(verdict({ run: createRunState(META, 'ada') })).toMatch(/^unwatched: Unwatched so far/);
  });

  test('some ranks, even after a clean finish', () => {
    expect(verdict(jobIn('finished', 'unknown').end('finished'))).toMatch(
      /^unwatched: Watched 1 of 2 ranks\./,
    );
  });

  test('unwatched ranks, with the reason', () => {
    const job = jobIn('unwatched').apply({ type: 'warning', warning: { rank: 0, text: 'Unknown ABI.' } });
    expect(verdict(job)).toBe('unwatched: Unwatched: the probe sees 0 of 1 rank. Unknown ABI.');
  });

  test('one silent host, and then all', () => {
    const job = jobIn('computing', 'computing').silence('n1');
    expect(verdict(job)).toBe('unknown: No news of rank 1.');
    expect(verdict(job.silence('n0'))).toMatch(/^unknown: The agent stopped reporting/);
  });
});

test.each<[RankState, string]>([
  ['computing', 'neutral: No finding: every rank is outside MPI.'],
  ['waiting', 'neutral: No finding so far; waiting in MPI: rank 1.'],
  ['stopped', 'neutral: A signal has suspended rank 1.'],
  ['died', 'failed: Rank 1 ended without finishing MPI_Finalize.'],
])('a quiet job with a rank that is %s', (state, expected) => {
  expect(verdict(jobIn('computing', state).stall())).toBe(expected);
});

test.each<[RankState, RankState]>([
  ['computing', 'computing'],
  ['computing', 'waiting'],
])('a job is healthy all through a step of 2.5 s, with its ranks %s and %s', (...states) => {
  const job = jobIn(...states);
  for (let tenth = 0; tenth < 25; tenth++) expect(verdictOf(job.advance(100).run).tone).toBe('healthy');
});

test.each<[RankState, RankState, number, string]>([
  ['computing', 'computing', 0.9, 'healthy'],
  ['computing', 'waiting', 0.6, 'neutral'],
  ['computing', 'finalizing', 0.6, 'neutral'],
  ['waiting', 'waiting', 0.2, 'neutral'],
])('with its ranks %s and %s for %d of the stall limit, a job is %s', (first, second, share, tone) => {
  expect(verdictOf(jobIn(first, second).advance(share * META.stallAfterMs).run).tone).toBe(tone);
});

test('a high stall limit does not make a long pause healthy', () => {
  const { run } = jobIn('computing', 'waiting').advance(31_000);
  expect(verdictOf(Object.assign(run, { meta: { ...META, stallAfterMs: 7_200_000 } })).tone).toBe('neutral');
});

test.each([
  ['finished', 0, 'finished', 'healthy: Finished with no finding; 2 ranks watched.'],
  [
    'finished',
    0,
    'died',
    'neutral: The job exited with status 0. Rank 1 ended without finishing MPI_Finalize.',
  ],
  ['failed', 3, 'finished', 'failed: The job failed with exit status 3.'],
  [
    'failed',
    139,
    'died',
    'failed: The job failed with exit status 139. Rank 1 ended without finishing MPI_Finalize.',
  ],
  ['aborted', 130, 'died', 'neutral: The job was cancelled with no finding open.'],
] as const)('a job that %s with status %i and a rank that %s', (outcome, exitCode, state, expected) => {
  expect(verdict(jobIn('finished', state).end(outcome, exitCode))).toBe(expected);
});
