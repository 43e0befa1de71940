/** The system call that a thread sleeps in, with its file and the holder of any lock that it waits for. */
import { limits, truncate, type SystemCall } from '@rankwatch/core';
import { inspectedProcess, readProcFile, readProcLink, readProcMemory, readTaskStat } from './proc.ts';

/** What a call's arguments name: a descriptor first, a set of them, or a path first or second. */
type Subject = 'descriptor' | 'descriptors' | 'path' | 'path-at' | 'futex' | null;

/** Which argument limits a call's time. A negative number of milliseconds, or a null pointer, sets no limit. */
interface Timeout {
  at: number;
  is: 'milliseconds' | 'pointer';
}
const milliseconds = (at: number): Timeout => ({ at, is: 'milliseconds' });
const pointer = (at: number): Timeout => ({ at, is: 'pointer' });

/** The calls that a thread can sleep in for long, with their numbers on x86-64 and on arm64. */
// oxfmt-ignore
const CALLS: [name: string, x64: number, arm64: number | null, Subject, Timeout?][] = [
  ['read', 0, 63, 'descriptor'], ['write', 1, 64, 'descriptor'], ['close', 3, 57, 'descriptor'], ['fstat', 5, 80, 'descriptor'],
  ['ioctl', 16, 29, 'descriptor'], ['pread', 17, 67, 'descriptor'], ['pwrite', 18, 68, 'descriptor'],
  ['readv', 19, 65, 'descriptor'], ['writev', 20, 66, 'descriptor'], ['connect', 42, 203, 'descriptor'],
  ['accept', 43, 202, 'descriptor'], ['sendto', 44, 206, 'descriptor'], ['recvfrom', 45, 207, 'descriptor'],
  ['sendmsg', 46, 211, 'descriptor'], ['recvmsg', 47, 212, 'descriptor'], ['fcntl', 72, 25, 'descriptor'],
  ['flock', 73, 32, 'descriptor'], ['fsync', 74, 82, 'descriptor'], ['fdatasync', 75, 83, 'descriptor'],
  ['ftruncate', 77, 46, 'descriptor'], ['getdents', 217, 61, 'descriptor'], ['fallocate', 285, 47, 'descriptor'],
  ['accept4', 288, 242, 'descriptor'], ['preadv', 295, 69, 'descriptor'], ['pwritev', 296, 70, 'descriptor'],
  ['open', 2, null, 'path'], ['stat', 4, null, 'path'], ['access', 21, null, 'path'], ['mkdir', 83, null, 'path'],
  ['unlink', 87, null, 'path'], ['rename', 82, null, 'path'], ['openat', 257, 56, 'path-at'], ['mkdirat', 258, 34, 'path-at'],
  ['fstatat', 262, 79, 'path-at'], ['unlinkat', 263, 35, 'path-at'], ['statx', 332, 291, 'path-at'],
  ['lstat', 6, null, 'path'], ['creat', 85, null, 'path'], ['statfs', 137, 43, 'path'], ['readlink', 89, null, 'path'],
  ['chdir', 80, 49, 'path'], ['readlinkat', 267, 78, 'path-at'], ['faccessat', 269, 48, 'path-at'],
  ['renameat', 264, 38, 'path-at'], ['openat2', 437, 437, 'path-at'], ['lseek', 8, 62, 'descriptor'],
  ['futex', 202, 98, 'futex', pointer(3)],
  ['poll', 7, null, 'descriptors', milliseconds(2)], ['poll', 271, 73, 'descriptors', pointer(2)],
  ['select', 23, null, 'descriptors', pointer(4)], ['select', 270, 72, 'descriptors', pointer(4)],
  ['epoll_wait', 232, null, 'descriptors', milliseconds(3)], ['epoll_wait', 281, 22, 'descriptors', milliseconds(3)],
  ['pause', 34, null, null], ['nanosleep', 35, 101, null],
  ['wait4', 61, 260, null], ['semop', 65, 193, null], ['sigtimedwait', 128, 137, null], ['sigsuspend', 130, 133, null],
  ['semtimedop', 220, 192, null], ['nanosleep', 230, 115, null], ['waitid', 247, 95, null],
  ['restart_syscall', 219, 128, null],
];
const COLUMN = process.arch === 'x64' ? 1 : process.arch === 'arm64' ? 2 : undefined;
const BY_NUMBER = new Map(COLUMN === undefined ? [] : CALLS.map((call) => [call[COLUMN], call]));

const AT_FDCWD = -100n;
const PATH_MAX = 4096;

/** A contended mutex of glibc's holds 2, and its owner's thread id 8 bytes on. */
const MUTEX = { contended: 2, ownerOffset: 8 };

export interface RawCall {
  name: string;
  subject: Subject;
  timeout: Timeout | undefined;
  args: bigint[];
}

/** Nothing for a thread that runs. */
export function readSystemCall(pid: number, tid: number): SystemCall | undefined {
  const raw = readRawCall(pid, tid);
  return raw && describeRawCall(pid, tid, raw);
}

/** `rankPid` differs for a thread of the rank's child. */
export function readRawCall(pid: number, tid: number, rankPid = pid): RawCall | undefined {
  const task = `${pid}/task/${tid}`;
  const inspected = rankPid === pid ? undefined : inspectedProcess(rankPid);
  const text = inspected ? inspected.readChildCall(tid) : readProcFile(`${task}/syscall`);
  if (text === undefined) {
    // Without the right to trace the process, only the kernel's own function is shown.
    const name = readProcFile(`${task}/wchan`);
    return name && name !== '0'
      ? { name: truncate(name, limits.nameLength), subject: null, timeout: undefined, args: [] }
      : undefined;
  }
  const [number = '', ...args] = text.trim().split(' ');
  if (!/^\d+$/.test(number)) return undefined;
  const [name = `system call ${number}`, , , subject = null, timeout] = BY_NUMBER.get(Number(number)) ?? [];
  return { name, subject, timeout, args: args.map(BigInt) };
}

export function describeRawCall(pid: number, tid: number, raw: RawCall): SystemCall {
  const {
    name,
    subject,
    args: [first = 0n],
  } = raw;
  const file = fileOf(pid, raw);
  const isFileLock = name === 'flock' || name === 'fcntl';
  const holder =
    subject === 'futex' ? mutexHolder(pid, first) : isFileLock ? fileLockHolder(pid, Number(first)) : null;
  return { tid, name, file: file === undefined ? null : shortened(file), holder };
}

function fileOf(pid: number, { subject, args: [first = 0n, second = 0n] }: RawCall): string | undefined {
  const descriptor = BigInt.asIntN(32, first);
  if (subject === 'descriptor') return readProcLink(`${pid}/fd/${descriptor}`);
  if (subject !== 'path' && subject !== 'path-at') return undefined;
  const bytes = readProcMemory(pid, subject === 'path' ? first : second, PATH_MAX);
  const path = bytes?.toString('utf8').split('\0', 1)[0];
  if (path === undefined || path.startsWith('/')) return path;
  const folder = readProcLink(
    subject === 'path' || descriptor === AT_FDCWD ? `${pid}/cwd` : `${pid}/fd/${descriptor}`,
  );
  // With no path, the call is on the descriptor itself.
  if (folder === undefined || path === '') return folder ?? path;
  return `${folder.replace(/\/$/, '')}/${path.replace(/^\.\//, '')}`;
}

/** A long path keeps its start, which tells its mount, and its end, which names the file. */
function shortened(path: string): string {
  const half = limits.nameLength / 2;
  return path.length > limits.nameLength ? `${path.slice(0, half)}…${path.slice(1 - half)}` : path;
}

function mutexHolder(pid: number, address: bigint): SystemCall['holder'] {
  const mutex = readProcMemory(pid, address, MUTEX.ownerOffset + 4);
  const owner =
    mutex?.length === MUTEX.ownerOffset + 4 && mutex.readInt32LE() === MUTEX.contended
      ? mutex.readInt32LE(MUTEX.ownerOffset)
      : 0;
  return owner > 0 && readTaskStat(`${pid}/task/${owner}`)
    ? { kind: 'thread', id: owner, program: '' }
    : null;
}

/** /proc/locks lists each lock with its waiters under it. Those of another host, on a shared file system, are not there. */
function fileLockHolder(pid: number, descriptor: number): SystemCall['holder'] {
  const inode = /^ino:\s*(\d+)/m.exec(readProcFile(`${pid}/fdinfo/${descriptor}`) ?? '')?.[1];
  const holder = findLockHolder(readProcFile('locks') ?? '', pid, inode);
  return holder === undefined
    ? null
    : { kind: 'process', id: holder, program: readProcFile(`${holder}/comm`)?.trim() ?? 'ended' };
}

/** A lock on an open file, rather than a process's, is listed with the pid -1. */
function findLockHolder(locks: string, waiter: number, inode: string | undefined): number | undefined {
  let holder = -1;
  for (const [, arrow, pid, own] of locks.matchAll(
    /^\d+:\s+(->)?\s*\S+\s+\S+\s+\S+\s+(-?\d+) \w+:\w+:(\d+)/gm,
  )) {
    if (!arrow) holder = Number(pid);
    else if (holder > 0 && (Number(pid) === waiter || (pid === '-1' && own === inode))) return holder;
  }
  return undefined;
}
