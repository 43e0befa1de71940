/**
 * Linux shares the processors equally among sessions (autogroups, in sched(7)), and MPICH's launcher makes each rank
 * a session. Four ranks that spin would so take four times the share of any other test's command.
 */
import { readFileSync, writeFileSync } from 'node:fs';
import type { Sandbox } from './sandbox.ts';

const LOOK_EVERY_MS = 200;
/** How much less a session gets for each step of niceness. */
const NICE_STEP = 1.25;

/** Gives all ranks of each MPICH job in the sandbox one share together. Returns how to stop that. */
export function holdJobsToOneShare(sandbox: Sandbox): () => void {
  const settled = new Set<string>();
  const timer = setInterval(() => {
    try {
      for (const segment of sandbox.segments().filter((file) => !settled.has(file))) {
        const [, pid, ranks] = /-pid(\d+)-rank\d+-of(\d+)/.exec(segment) ?? [];
        if (pid && isSessionOfHydra(pid)) {
          const niceness = Math.min(19, Math.round(Math.log(Number(ranks)) / Math.log(NICE_STEP)));
          writeFileSync(`/proc/${pid}/autogroup`, String(niceness), { flag: 'r+' });
        }
        settled.add(segment);
      }
    } catch {
      // A job has just ended, the kernel has no autogroups, or it wants an ordinary user to try again later.
    }
  }, LOOK_EVERY_MS);
  return () => clearInterval(timer);
}

function isSessionOfHydra(pid: string): boolean {
  try {
    const [, parent, session] = /\) \S (\d+) \d+ (\d+)/.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'))!;
    return session === pid && readFileSync(`/proc/${parent}/comm`, 'utf8').startsWith('hydra_pmi_proxy');
  } catch {
    return false;
  }
}
