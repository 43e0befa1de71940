import { once } from 'node:events';
import { folderTagOf, JOIN_TLS, keyForHost } from '@rankwatch/agent';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { listenForAgents } from './agent-listener.ts';

test("only a host's own key lets it in, and only the run's tag gets it one", async () => {
  const secret = 'ab'.repeat(32);
  const admitted: string[] = [];
  const listener = await listenForAgents(
    secret,
    (host) => () => (admitted.push(host), { receive() {}, reject() {}, closed() {} }),
    '127.0.0.1',
  );
  onTestFinished(() => listener.close());
  const connect = (scheme: string, identity?: string, key?: string) => {
    const psk = key && { ...JOIN_TLS, pskCallback: () => ({ psk: Buffer.from(key, 'hex'), identity }) };
    return once(
      new WebSocket(`${scheme}://127.0.0.1:${listener.key.port}/agent`, {
        rejectUnauthorized: false,
        ...psk,
      }),
      'open',
    );
  };
  const ofN1 = keyForHost(listener.key, 'n1', folderTagOf(secret))!.secret;

  expect(keyForHost(listener.key, 'n1', 'guessed')).toBeUndefined();
  await expect(connect('ws')).rejects.toThrow();
  await expect(connect('wss')).rejects.toThrow();
  await expect(connect('wss', 'n1', 'cd'.repeat(32))).rejects.toThrow();
  await expect(connect('wss', 'n2', ofN1)).rejects.toThrow();
  await connect('wss', 'n1', ofN1);
  expect(admitted).toEqual(['n1']);
});
