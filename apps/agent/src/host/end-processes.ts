import { signalProcess, statusOf, type ProcessId } from './processes.ts';
import { waitUntil } from './waiting.ts';

/** Resolves to whether they all ended in time. */
export function awaitEnd(processes: ProcessId[], timeoutMs: number): Promise<boolean> {
  return waitUntil(() => processes.every((each) => statusOf(each) === 'gone'), timeoutMs);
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
