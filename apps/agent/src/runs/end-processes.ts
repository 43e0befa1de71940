import { setTimeout as pause } from 'node:timers/promises';
import { signalProcess, statusOf, type ProcessId } from '../host/processes.ts';

const LOOK_EVERY_MS = 25;

/** Resolves to whether they all ended in time. */
export async function awaitEnd(processes: ProcessId[], timeoutMs: number): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (processes.some((each) => statusOf(each) !== 'gone')) {
    if (performance.now() >= deadline) return false;
    await pause(LOOK_EVERY_MS);
  }
  return true;
}

/** Asks the processes to end, and kills those that have not after `graceMs`. */
export async function endProcesses(processes: ProcessId[], graceMs: number): Promise<void> {
  for (const each of processes) {
    signalProcess(each, 'SIGTERM');
    // A stopped process acts on no signal but SIGKILL until it is continued.
    if (statusOf(each) === 'stopped') signalProcess(each, 'SIGCONT');
  }
  if (await awaitEnd(processes, graceMs)) return;
  for (const each of processes) signalProcess(each, 'SIGKILL');
  await awaitEnd(processes, graceMs);
}
