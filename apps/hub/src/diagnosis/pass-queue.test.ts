import { expect, onTestFinished, test } from 'vitest';
import { PassQueue } from './pass-queue.ts';

function start(): PassQueue {
  const queue = new PassQueue();
  onTestFinished(() => queue.close());
  return queue;
}

test('urgent passes go first, and each runs once', async () => {
  const [queue, done] = [start(), [] as string[]];
  const [a, b, c] = ['a', 'b', 'c'].map((name) => () => void done.push(name));
  for (const pass of [a, b, c, a]) queue.schedule(pass, false);
  queue.schedule(c, true);
  queue.schedule(c, false);
  await expect.poll(() => done).toEqual(['c', 'a', 'b']);
});

test('other work has its turn between slow passes', async () => {
  const [queue, done] = [start(), [] as string[]];
  function slowPass(): void {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 12);
    done.push('pass');
    setImmediate(() => done.push('other'));
  }
  for (let count = 0; count < 2; count++) queue.schedule(() => slowPass(), true);
  await expect.poll(() => done).toEqual(['pass', 'other', 'pass', 'other']);
});
