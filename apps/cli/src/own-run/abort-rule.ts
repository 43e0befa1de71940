import { waitUntil } from '@rankwatch/agent';
import { isOpen, type Finding, type JobSpec } from '@rankwatch/core';
import type { OwnHub } from './own-hub.ts';

/** gdb takes seconds for each rank. */
const STACKS_TIMEOUT_MS = 10_000;

/** Returns a function that hears each finding, and calls `abort` once `--abort-on` asks for it and the stacks are in. */
export function createAbortRule(
  abortOn: JobSpec['abortOn'],
  abort: (reason: string) => void,
): (finding: Finding, own: OwnHub) => void {
  const isFatal = (finding: Finding): boolean =>
    isOpen(finding) &&
    !finding.isPostMortem &&
    (abortOn === 'any' || (abortOn === 'proven' && finding.certainty === 'proven'));
  const timers = new Map<number, NodeJS.Timeout>();

  async function abortUnlessWithdrawn(id: number, own: OwnHub): Promise<void> {
    const holds = (): boolean =>
      own.state?.end === null && own.state.findings.some((each) => each.id === id && isFatal(each));
    await waitUntil(() => !own.live?.stacks.isPending || !holds(), STACKS_TIMEOUT_MS);
    timers.delete(id);
    if (holds()) abort(`--abort-on ${abortOn}`);
  }

  return (finding, own) => {
    if (!isFatal(finding) || timers.has(finding.id)) return;
    // The job may be well, and only its agent gone. Any other waits one turn, so that findings of the same moment are all told.
    const delayMs = finding.kind === 'host-silent' ? own.state?.meta.stallAfterMs : 0;
    timers.set(finding.id, setTimeout(() => void abortUnlessWithdrawn(finding.id, own), delayMs).unref());
  };
}
