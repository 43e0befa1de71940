import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import path from 'node:path';
import { descendantsOf, identify, signalProcess, statusOf, type ProcessId } from '../host/processes.ts';
import { openUserFolder } from '../segments/folder.ts';
import { withoutToken } from '../host/slurm.ts';
import { directoryOf, type Runner } from './runner.ts';

function processOf(handle: string): ProcessId {
  const [pid = 0, startTime = 0] = handle.split(' ').map(Number);
  return { pid, startTime };
}

/** Runs a `watch` on the agent's own host, in a session of its own, so that it outlives the agent. */
export const localRunner: Runner = {
  folderOf: ({ meta }) => path.join(openUserFolder(), `job-${meta.id}`),
  errorFileOf: (order) => path.join(localRunner.folderOf(order), 'log'),
  async start(order, [program = '', ...words]) {
    const log = openSync(localRunner.errorFileOf(order, ''), 'w');
    const options = { cwd: directoryOf(order), env: withoutToken(), detached: true };
    const child = spawn(program, words, { ...options, stdio: ['ignore', 'ignore', log] });
    const started = identify(child.pid ?? 0);
    closeSync(log);
    child.unref();
    await once(child, 'spawn');
    return `${started?.pid} ${started?.startTime}`;
  },
  look: (handle) => Promise.resolve({ isOver: statusOf(processOf(handle)) === 'gone' }),
  lookEveryMs: () => 0,
  cancel(handle) {
    const watch = processOf(handle);
    signalProcess(watch, 'SIGTERM');
    // A job that has been suspended as a whole acts on no signal until it is continued.
    if (statusOf(watch) === 'stopped')
      for (const each of [watch, ...descendantsOf(watch)]) signalProcess(each, 'SIGCONT');
    return Promise.resolve();
  },
};
