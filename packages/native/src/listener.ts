import { Socket } from 'node:net';
import { getSystemErrorMap } from 'node:util';
import { RankwatchError } from '@rankwatch/core';
import { loadLibrary } from './library.ts';
import { nativePath } from './paths.ts';

/** As in host/listener.h. */
const KINDS = ['segment', 'sign-in', 'overflow', 'rate', 'silence', 'request', 'descriptor'] as const;
const ARRIVAL_BYTES = 24;

/** The last four kinds are refusals. The descriptors are the receiver's to close, and -1 where there is none. */
export interface Arrival {
  kind: (typeof KINDS)[number];
  connection: number;
  segment: number;
  /** By the kernel's word. */
  pid: number;
  uid: number;
  gid: number;
}

/** Makes the site agent's socket, and listens on it for as long as the process lives. */
export function listenForRanks(
  nativeFolder: string,
  file: string,
  onArrival: (arrival: Arrival) => void,
): void {
  const bind = loadLibrary(nativePath(nativeFolder, 'librankwatch-host.so'));
  const fd = Number(bind('int rw_listen(const char *path)')(file));
  if (fd < 0)
    throw new RankwatchError('unavailable', `cannot listen on ${file}: ${getSystemErrorMap().get(fd)?.[1]}`);
  const pipe = new Socket({ fd, writable: false }).unref();
  pipe.on('readable', () => {
    for (let bytes: unknown; (bytes = pipe.read(ARRIVAL_BYTES)) instanceof Buffer;) {
      const [kind = 0, connection = -1, segment = -1, pid = 0, uid = 0, gid = 0] = new Int32Array(
        Uint8Array.from(bytes).buffer,
      );
      onArrival({ kind: KINDS[kind] ?? 'request', connection, segment, pid, uid: uid >>> 0, gid: gid >>> 0 });
    }
  });
}
