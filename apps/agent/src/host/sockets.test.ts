import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { createSocketSurvey } from './sockets.ts';

const PATIENCE = { timeout: 15_000 };
const isQuiet = () => createSocketSurvey()(process.pid);

test('a socket with unread bytes is not quiet until they are read', async () => {
  const server = createServer({ pauseOnConnect: true }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const client = connect(server.address().port, '127.0.0.1');
  const [accepted] = await once(server, 'connection');
  onTestFinished(() => {
    client.destroy();
    accepted.destroy();
    server.close();
  });
  await expect.poll(isQuiet, PATIENCE).toBe(true);

  client.write('unread');
  await expect.poll(isQuiet, PATIENCE).toBe(false);
  accepted.resume();
  await expect.poll(isQuiet, PATIENCE).toBe(true);
});

test('a process that cannot be seen is not called quiet', () => {
  expect(createSocketSurvey()(2 ** 30)).toBeNull();
});
