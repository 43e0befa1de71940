import { once } from 'node:events';
import { DOOR_TLS } from '@rankwatch/core';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { openDoor } from './door.ts';

test('only the secret opens a door', async () => {
  const secret = 'ab'.repeat(32);
  let admitted = 0;
  const door = await openDoor(() => (admitted++, { receive() {}, closed() {} }), secret, '127.0.0.1');
  onTestFinished(() => door.close());
  const knock = (scheme: string, key?: string) => {
    const psk = key && {
      ...DOOR_TLS,
      pskCallback: () => ({ psk: Buffer.from(key, 'hex'), identity: 'agent' }),
    };
    return once(
      new WebSocket(`${scheme}://127.0.0.1:${door.ticket.port}/agent`, { rejectUnauthorized: false, ...psk }),
      'open',
    );
  };

  await expect(knock('ws')).rejects.toThrow();
  await expect(knock('wss')).rejects.toThrow();
  await expect(knock('wss', 'cd'.repeat(32))).rejects.toThrow();
  expect(admitted).toBe(0);
  await knock('wss', secret);
  expect(admitted).toBe(1);
});
