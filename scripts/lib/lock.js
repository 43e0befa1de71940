/**
 * One holder at a time among this host's processes. The lock is a listening socket in Linux's abstract
 * namespace: the kernel frees it when its holder dies, so there is never a stale lock to remove.
 */
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { say } from './script.js';

const RETRY_MS = 100;

/**
 * @template Result
 * @param {string} folder what the lock guards
 * @param {() => Result | Promise<Result>} work
 * @returns {Promise<Result>}
 */
export async function withLock(folder, work) {
  const address = `\0rankwatch-${createHash('sha256').update(folder).digest('hex')}`;
  let lock = await tryLock(address);
  if (!lock) say(`Waiting for another script to finish with ${folder}`);
  while (!lock) {
    await delay(RETRY_MS);
    lock = await tryLock(address);
  }
  try {
    return await work();
  } finally {
    lock.close();
  }
}

/** @param {string} address */
async function tryLock(address) {
  const server = createServer((connection) => connection.destroy());
  try {
    await once(server.listen(address), 'listening');
    return server;
  } catch (error) {
    if (error instanceof Error && 'code' in error && error.code === 'EADDRINUSE') return undefined;
    throw error;
  }
}
