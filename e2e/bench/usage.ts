/** What a process has used so far. */
import { readFileSync } from 'node:fs';

const field = (pid: number, file: string, name: string) =>
  Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(readFileSync(`/proc/${pid}/${file}`, 'utf8'))?.[1]);

export const rssMiB = (pid: number) => field(pid, 'status', 'VmRSS') / 1024;
export const peakRssMiB = (pid: number) => field(pid, 'status', 'VmHWM') / 1024;
/** With its share of the pages that others map too. */
export const pssMiB = (pid: number) => field(pid, 'smaps_rollup', 'Pss') / 1024;
export const bytesWritten = (pid: number) => field(pid, 'io', 'wchar');

/** Of all its threads. */
export function cpuMs(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)!.split(' ');
  return 10 * (Number(fields[11]) + Number(fields[12]));
}

export function commandOf(pid: number): string {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').trim();
  } catch {
    return '';
  }
}
