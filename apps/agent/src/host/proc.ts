import { closeSync, openSync, readdirSync, readFileSync, readlinkSync, readSync } from 'node:fs';

/** A process can end at any moment, so whatever /proc cannot give is undefined and never an error. */
function orUndefined<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function readProcFile(file: string): string | undefined {
  return orUndefined(() => readFileSync(`/proc/${file}`, 'utf8'));
}

export function readProcLink(file: string): string | undefined {
  return orUndefined(() => readlinkSync(`/proc/${file}`));
}

/** Fewer bytes where the process's memory ends. */
export function readProcMemory(pid: number, address: bigint, length: number): Buffer | undefined {
  return orUndefined(() => {
    const bytes = Buffer.alloc(length);
    const fd = openSync(`/proc/${pid}/mem`, 'r');
    try {
      return bytes.subarray(0, readSync(fd, bytes, 0, length, address));
    } finally {
      closeSync(fd);
    }
  });
}

/** The numbered entries of a folder: processes, threads or descriptors. */
export function listProcFolder(folder: string): number[] | undefined {
  return orUndefined(() => readdirSync(`/proc/${folder}`).map(Number).filter(Number.isInteger));
}

export interface TaskStat {
  /** `R`, `S`, `D`, `T`, `t` or `Z`, among others. */
  state: string;
  parent: number;
  group: number;
  /** The terminal's foreground process group, or -1. */
  foregroundGroup: number;
  cpuMs: number;
  threadCount: number;
  startTime: number;
}

/** Linux reports times in hundredths of a second, whatever its own tick. */
const MS_PER_TICK = 10;

/** `task` is `PID` or `PID/task/TID`. */
export function readTaskStat(task: string | number): TaskStat | undefined {
  const text = readProcFile(`${task}/stat`);
  if (!text) return undefined;
  // The program's name comes second, and may itself hold spaces and brackets.
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
  const field = (number: number): number => Number(fields[number - 3]);
  return {
    state: fields[0] ?? '',
    parent: field(4),
    group: field(5),
    foregroundGroup: field(8),
    cpuMs: (field(14) + field(15)) * MS_PER_TICK,
    threadCount: field(20),
    startTime: field(22),
  };
}
