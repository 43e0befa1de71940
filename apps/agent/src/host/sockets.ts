import { listProcFolder, readProcFile, readProcLink } from './proc.ts';

const SYN_SENT = '02';
const SYN_RECEIVED = '03';

/** Says whether none of a process's TCP sockets is connecting or holds bytes. Null where that cannot be seen. */
export type SocketSurvey = (pid: number) => boolean | null;

/** Reads each network namespace's tables once, so a survey serves one sample and is then thrown away. */
export function createSocketSurvey(): SocketSurvey {
  const busyByNamespace = new Map<string, Set<string> | undefined>();
  return (pid) => {
    const namespace = readProcLink(`${pid}/ns/net`);
    const descriptors = listProcFolder(`${pid}/fd`);
    if (namespace === undefined || descriptors === undefined) return null;
    if (!busyByNamespace.has(namespace)) busyByNamespace.set(namespace, readBusySockets(pid));
    const busy = busyByNamespace.get(namespace);
    if (!busy) return null;
    return busy.size === 0 || !descriptors.some((fd) => busy.has(readProcLink(`${pid}/fd/${fd}`) ?? ''));
  };
}

function readBusySockets(pid: number): Set<string> | undefined {
  const table = readProcFile(`${pid}/net/tcp`);
  return table === undefined ? undefined : parseBusySockets(table + (readProcFile(`${pid}/net/tcp6`) ?? ''));
}

/** The sockets of a /proc/net/tcp table that are not at rest, named as /proc/PID/fd links to them. */
export function parseBusySockets(table: string): Set<string> {
  const busy = new Set<string>();
  for (const line of table.split('\n')) {
    const [slot = '', , , state, queues = '', , , , , inode] = line.trim().split(/\s+/);
    const isAtRest = state !== SYN_SENT && state !== SYN_RECEIVED && /^0+:0+$/.test(queues);
    if (slot.endsWith(':') && !isAtRest) busy.add(`socket:[${inode}]`);
  }
  return busy;
}
