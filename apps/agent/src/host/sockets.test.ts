import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { areAtRest, createSocketSurvey, parseSockets } from './sockets.ts';

const PATIENCE = { timeout: 15_000 };
const isQuiet = () => areAtRest(createSocketSurvey()({ pid: process.pid }));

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
  expect(createSocketSurvey()({ pid: 2 ** 30 })).toBeNull();
});

test('addresses of both families are read as the probe writes them', () => {
  const row = (local: string, remote: string, inode: number) =>
    `0: ${local}:0400 ${remote}:9C40 01 00000800:00000000 01:00000014 00000003 0 0 ${inode} 2`;
  const table = [
    row('0100580A', '0200580A', 1),
    row('0000000000000000FFFF00000100580A', '000000FD000000000000000002000000', 2),
  ];
  expect([...parseSockets(table.join('\n')).values()]).toMatchObject([
    {
      localAddress: '10.88.0.1:1024',
      remoteAddress: '10.88.0.2:40000',
      unacknowledgedBytes: 2048,
      retransmits: 3,
    },
    { localAddress: '10.88.0.1:1024', remoteAddress: '[fd00::2]:40000' },
  ]);
});
