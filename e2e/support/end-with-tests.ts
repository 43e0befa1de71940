/** The signal that ends a run of tests, such as Ctrl-C's, does not reach other sessions. This passes it on. */
import type { ChildProcess } from 'node:child_process';

const leaders = new Set<ChildProcess>();

export function endWithTests(leader: ChildProcess): void {
  leaders.add(leader);
  leader.on('close', () => leaders.delete(leader));
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
  process.once(signal, () => {
    for (const { pid } of leaders) {
      try {
        if (pid !== undefined) process.kill(-pid, signal);
      } catch {
        // It has just ended.
      }
    }
    // A listener takes the place of the signal's own effect, unless the test runner has one too.
    if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
  });
}
