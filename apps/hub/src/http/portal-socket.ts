/** The unix socket that a portal reaches the hub by. Whoever can connect to it can pass for anybody. */
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, lstatSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { connect, type Socket } from 'node:net';
import path from 'node:path';
import { promisify } from 'node:util';
import { codeOf, messageOf, RankwatchError } from '@rankwatch/core';

export interface PortalSocket {
  has(connection: Socket): boolean;
  close(): void;
}

/** Its requests and websockets go to the handlers of `main`. Only the hub's user and `group` can connect. */
export async function listenForPortal(
  main: Server,
  file: string,
  group: string | undefined,
): Promise<PortalSocket> {
  const connections = new Set<Socket>();
  const server = createServer({ keepAliveTimeout: main.keepAliveTimeout })
    .on('request', (request, response) => main.emit('request', request, response))
    .on('upgrade', (request, socket, head) => main.emit('upgrade', request, socket, head))
    .on('connection', (connection) =>
      connections.add(connection.on('close', () => connections.delete(connection))),
    );
  try {
    await requireUnused(file);
    await bindPrivately(server, file, group);
  } catch (error) {
    server.close();
    throw new RankwatchError(
      'unavailable',
      `cannot listen for the portal on ${file}: ${messageOf(error).trim()}`,
      error,
    );
  }
  return {
    has: (connection) => connections.has(connection),
    close() {
      server.close();
      connections.forEach((connection) => connection.destroy());
      rmSync(file, { force: true });
    },
  };
}

/** A hub that was killed leaves its socket behind, which may be replaced. */
async function requireUnused(file: string): Promise<void> {
  const status = lstatSync(file, { throwIfNoEntry: false });
  if (!status) return;
  if (!status.isSocket()) throw new Error('it exists, and is no socket');
  const probe = connect(file);
  try {
    await once(probe, 'connect');
  } catch (error) {
    if (codeOf(error) === 'ECONNREFUSED') return;
    throw error;
  }
  probe.destroy();
  throw new Error('another process listens there');
}

/** In a private folder first, so that nobody connects before the socket has its permissions, whatever the umask. */
async function bindPrivately(server: Server, file: string, group: string | undefined): Promise<void> {
  const folder = mkdtempSync(`${path.dirname(file)}/.`);
  try {
    const hidden = path.join(folder, 's');
    await once(server.listen(hidden), 'listening');
    // Node cannot look up a group by its name.
    if (group !== undefined) await promisify(execFile)('chgrp', ['--', group, hidden], { timeout: 10_000 });
    chmodSync(hidden, group === undefined ? 0o600 : 0o660);
    renameSync(hidden, file);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
