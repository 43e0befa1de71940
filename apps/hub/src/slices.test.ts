import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Backlog, inSlices, LONGEST_SLICE_MS, SLICE_MS } from './slices.ts';

function useUpSlice(ms = SLICE_MS): void {
  for (const endsAt = performance.now() + ms + 1; performance.now() < endsAt;);
}

test('long work lets the event loop turn between its pieces', async () => {
  const done: string[] = [];
  const other = nextTurn().then(() => done.push('page'));
  await inSlices(['first', 'second'], (name) => {
    useUpSlice();
    done.push(name);
  });
  await other;

  expect(done).toEqual(['first', 'page', 'second']);
});

test('a backlog keeps its order, lets pages in, and is reached though more keeps coming', async () => {
  const [backlog, done]: [Backlog, string[]] = [new Backlog(), []];
  backlog.add(() => {
    useUpSlice(LONGEST_SLICE_MS);
    setImmediate(() => done.push('page'));
    void Promise.resolve().then(() => done.push('rest of first'));
    backlog.add(() => done.push('later'));
  });
  backlog.add(() => done.push('second'));
  await backlog.reached().then(() => done.push('tick'));
  await backlog.reached();

  expect(done).toEqual(['rest of first', 'page', 'second', 'tick', 'later']);
});
