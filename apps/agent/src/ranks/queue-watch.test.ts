import { queueOf } from '@rankwatch/core/testing';
import { expect, test } from 'vitest';
import { createQueueWatch } from './queue-watch.ts';

/** The queue's polls and the progress loop's rounds, at looks that are 600 ms apart. */
test.for<{ what: string; polls: number[]; rounds: number[]; is: [boolean, boolean] }>([
  { what: 'polled', polls: [1, 5000, 9000], rounds: [1, 5000, 9000], is: [true, false] },
  { what: 'left out of a loop that runs', polls: [1, 1, 1], rounds: [1, 5000, 9000], is: [false, true] },
  {
    what: 'of a rank that gets no processor',
    polls: [9000, 9000, 9000],
    rounds: [1, 9000, 9000],
    is: [false, false],
  },
])('a queue that is $what', ({ polls, rounds, is: [isPolled, isSkipped] }) => {
  const watch = createQueueWatch();
  const seen = polls.map((count, look) =>
    watch([queueOf({ polls: count })], { ops: 1, rounds: rounds[look] ?? 0 }, 600 * look),
  );
  expect(seen.at(-1)).toMatchObject([{ isPolled, isSkipped }]);
});
