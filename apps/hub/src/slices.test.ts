import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { acceptBeforeSlices, Backlog, inSlices, LONGEST_SLICE_MS, SLICE_MS } from './slices.ts';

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

test('connections that wait get in without a slice of work for each', async ({ onTestFinished }) => {
  const [count, server] = [40, createServer((socket) => socket.destroy()).listen(0, '127.0.0.1')];
  onTestFinished(() => void server.close());
  acceptBeforeSlices(server);
  await once(server, 'listening');
  let [accepted, slices] = [0, 0];
  server.on('connection', () => accepted++);
  for (let left = count; left > 0; left--)
    connect((server.address() as AddressInfo).port, '127.0.0.1').on('error', () => {});
  function* untilAllAreIn() {
    for (; accepted < count; slices++) yield SLICE_MS;
  }
  await inSlices(untilAllAreIn(), useUpSlice);

  expect(slices).toBeLessThan(count / 2);
});
