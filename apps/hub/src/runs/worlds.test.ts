import { applyEvent, type RankState } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { computing, metaOf, RUN, runOf } from '../testing/samples.ts';
import { Worlds } from './worlds.ts';

function setUp() {
  const run = runOf(metaOf(RUN));
  const worlds = new Worlds(run);
  /** The host follows its `index`th job, and has this one rank of it. */
  return (host: string, index: number, key: string, rank: number, state: RankState) => {
    for (const event of worlds.announce(host, { type: 'world', index, size: 2, library: '', key }))
      applyEvent(run, event);
    const samples = {
      world: index,
      clockMs: 0,
      answered: 0,
      summaries: [{ ...computing(rank), state }],
      details: [],
      stacks: [],
      machine: null,
    };
    applyEvent(run, { type: 'samples', host, ...worlds.translate(host, samples) });
    for (const event of worlds.advance()) applyEvent(run, event);
    return `${run.world} ${run.worldKey}: ${run.ranks.state(0)} ${run.ranks.state(1)}`;
  };
}

test('the ranks of two jobs that run at once are never joined', () => {
  const report = setUp();
  report('a', 1, 'first', 0, 'waiting');
  expect(report('b', 1, 'second', 1, 'waiting')).toBe('1 first: waiting unknown');
  expect(report('a', 1, 'first', 0, 'finished')).toBe('2 second: unknown waiting');
});

test('hosts that count differently still meet in the next job, whichever gets there first', () => {
  const report = setUp();
  report('a', 1, 'first', 0, 'computing');
  report('b', 1, 'first', 1, 'computing');
  report('c', 1, 'second', 0, 'waiting');
  expect(report('b', 2, 'second', 1, 'waiting')).toBe('1 first: computing computing');
  expect(report('a', 1, 'first', 0, 'finished')).toBe('2 second: waiting waiting');
  expect(report('a', 1, 'first', 0, 'finished')).toBe('2 second: waiting waiting');
});

test('a restarted agent is still in the same job', () => {
  const report = setUp();
  report('a', 1, 'first', 0, 'finished');
  report('a', 2, 'second', 0, 'computing');
  report('b', 1, 'second', 1, 'waiting');
  expect(report('a', 1, 'second', 0, 'waiting')).toBe('2 second: waiting waiting');
});

test('two programs that one launch runs in turn are two jobs', () => {
  const report = setUp();
  report('a', 1, 'step', 0, 'finished');
  report('b', 1, 'step', 1, 'finalizing');
  expect(report('a', 2, 'step', 0, 'waiting')).toBe('1 step: finished finalizing');
  expect(report('b', 2, 'step', 1, 'starting')).toBe('2 step: waiting starting');
});
