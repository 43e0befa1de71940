/** What a sleeping thread waits for, as far as its system call tells. */
import type { SystemCall } from '@rankwatch/core';
import { readProcFile, readProcLink, readProcMemory } from './proc.ts';
import { describeRawCall, readRawCall, type RawCall } from './system-calls.ts';
import type { HostThread } from './threads.ts';

export interface Sleep {
  /**
   * `file` has a path, and includes its locks. `stream` is a pipe or socket, and `memory` a lock, condition or page.
   * `other` has a time limit, is for a device or a signal, or is not known.
   */
  on: 'file' | 'stream' | 'memory' | 'child' | 'other';
  call: SystemCall | undefined;
}

const MAX_POLLED = 16;
const POLLFD_BYTES = 8;
const MAX_SELECTED = 1024;
const DEVICE = /^\/dev\/(?!shm\/|mqueue\/|pts\/|tty|stdin|fd\/)/;
const FUTEX = { commandMask: 0x7fn, waits: [0n, 6n, 9n, 11n, 13n] };

/** `rankPid` differs for a thread of the rank's child. */
export function readSleep(pid: number, { tid, activity }: HostThread, rankPid = pid): Sleep {
  const raw = readRawCall(pid, tid, rankPid);
  const call = raw && describeRawCall(pid, tid, raw);
  // With no system call, an uninterruptible sleep is a page fault, as on a mapped file.
  if (!raw || !call) return { on: activity === 'io' ? 'memory' : 'other', call };
  if (raw.subject === 'descriptors') {
    const files = isTimed(raw)
      ? []
      : polledDescriptors(pid, raw).map((fd) => readProcLink(`${pid}/fd/${fd}`));
    const kinds = files.map((file) => (file === undefined ? 'other' : kindOfFile(file)));
    const on = kinds.includes('other') ? 'other' : (kinds[0] ?? 'other');
    return { on, call: { ...call, file: on === 'other' ? null : (files[0] ?? null) } };
  }
  return { on: kindOfCall(raw, call, activity === 'io'), call };
}

function kindOfCall(raw: RawCall, { name, file }: SystemCall, isUninterruptible: boolean): Sleep['on'] {
  if (raw.subject === 'futex') {
    const isWait = FUTEX.waits.includes((raw.args[1] ?? 0n) & FUTEX.commandMask);
    return isWait && !isTimed(raw) ? 'memory' : 'other';
  }
  if (name === 'wait4' || name === 'waitid') return 'child';
  if (raw.subject === null) return name === 'semop' || isUninterruptible ? 'memory' : 'other';
  if (file !== null) return kindOfFile(file);
  if (raw.subject !== 'descriptor') return 'file';
  return name === 'ioctl' ? 'other' : 'stream';
}

function kindOfFile(file: string): Sleep['on'] {
  if (/^(pipe|socket):\[/.test(file)) return 'stream';
  return DEVICE.test(file) || file.startsWith('anon_inode:') ? 'other' : 'file';
}

function isTimed({ timeout, args }: RawCall): boolean {
  const value = timeout && args[timeout.at];
  if (value === undefined) return true;
  return timeout?.is === 'milliseconds' ? BigInt.asIntN(32, value) >= 0n : value !== 0n;
}

/** None where there are too many to look at. */
function polledDescriptors(
  pid: number,
  { name, args: [first = 0n, second = 0n, third = 0n] }: RawCall,
): number[] {
  const found =
    name === 'poll'
      ? inPollList(pid, first, Number(second))
      : name === 'select'
        ? [second, third].flatMap((set) => inSelectSet(pid, set, Number(BigInt.asIntN(32, first))))
        : [...(readProcFile(`${pid}/fdinfo/${first}`) ?? '').matchAll(/^tfd:\s*(\d+)/gm)].map(([, fd]) =>
            Number(fd),
          );
  return found.length > MAX_POLLED ? [] : found;
}

function inPollList(pid: number, address: bigint, count: number): number[] {
  const list = count > 0 && count <= MAX_POLLED && readProcMemory(pid, address, count * POLLFD_BYTES);
  if (!list || list.length < count * POLLFD_BYTES) return [];
  return Array.from({ length: count }, (_, index) => list.readInt32LE(index * POLLFD_BYTES)).filter(
    (fd) => fd >= 0,
  );
}

function inSelectSet(pid: number, address: bigint, count: number): number[] {
  const bits =
    address !== 0n &&
    count > 0 &&
    count <= MAX_SELECTED &&
    readProcMemory(pid, address, Math.ceil(count / 8));
  if (!bits) return [];
  return Array.from({ length: count }, (_, fd) => fd).filter((fd) => ((bits[fd >> 3] ?? 0) >> (fd & 7)) & 1);
}
