import { expect, test } from 'vitest';
import { connectInProcess, type Connection, type Endpoint } from './connection.ts';

function connectedPair() {
  const log: string[] = [];
  const ends: Connection<number>[] = [];
  const endpoint =
    (name: string): Endpoint<number, number> =>
    (connection) => {
      ends.push(connection);
      return {
        receive: (frame) => log.push(`${name} got ${frame}`),
        reject() {},
        closed: () => log.push(`${name} closed`),
      };
    };
  connectInProcess(endpoint('first'), endpoint('second'));
  return { log, first: ends.at(0)!, second: ends.at(1)! };
}

test('messages arrive in order, and never from inside send', async () => {
  const { log, first, second } = connectedPair();
  first.send(1);
  second.send(2);
  first.send(3);
  expect(log).toEqual([]);
  await expect.poll(() => log).toEqual(['second got 1', 'first got 2', 'second got 3']);
});

test('closing delivers what was sent before, drops the rest, and tells each end once', async () => {
  const { log, first, second } = connectedPair();
  first.send(1);
  first.close();
  second.close();
  second.send(2);
  await expect.poll(() => log).toEqual(['second got 1', 'first closed', 'second closed']);
});
