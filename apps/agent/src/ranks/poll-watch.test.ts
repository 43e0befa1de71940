import { expect, test } from 'vitest';
import { createPollWatch } from './poll-watch.ts';

const polling = (polls: number) => ({ tid: 1, version: 2, state: 'polling', polls });

test('a thread that has stopped polling is outside MPI', () => {
  const correct = createPollWatch();
  expect(correct(polling(1), 0).state).toBe('polling');
  expect(correct(polling(1), 1999).state).toBe('polling');
  expect(correct(polling(1), 2000).state).toBe('outside');
});

test('a thread that sleeps between polls is given a few of its own intervals', () => {
  const correct = createPollWatch();
  correct(polling(1), 0);
  correct(polling(2), 5000);
  expect(correct(polling(2), 15_000).state).toBe('polling');
  expect(correct(polling(2), 20_000).state).toBe('outside');
});
