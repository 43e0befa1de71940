/** A loop that polls several things in turn, as a sparse exchange does, goes on as soon as any of them is done. */
import type { Thread } from '../model/detail.ts';
import type { Operation } from '../model/operation.ts';

interface Polled {
  thread: Thread;
  operation: Operation;
  on: { type: string };
}

const isSameProbe = (a: Operation, b: Operation): boolean =>
  a.kind === b.kind && a.comm === b.comm && a.peer === b.peer && a.tag === b.tag;

/** A loop takes such a message if one comes, and need not expect any. */
const isListening = ({ operation, on }: Polled): boolean =>
  operation.kind === 'probe' || on.type === 'any-sender';

/** The probes that the thread keeps making, and the call that it was seen in. */
export function ownOperations({ state, operations, probes }: Thread): Operation[] {
  if (state !== 'polling' || probes.length === 0) return operations;
  return [...probes, ...operations.filter((own) => !probes.some((probe) => isSameProbe(probe, own)))];
}

/** Anything but a loop around one poll, or around MPI_Testall alone. */
export function pollsInTurn({ state, operations }: Thread, polled: readonly Polled[]): boolean {
  if (state !== 'polling' || polled.length < 2) return false;
  return operations[0]?.call !== 'MPI_Testall' || polled.some(({ operation }) => operation.kind === 'probe');
}

/**
 * A request whose partner has done its part may be long complete: MPI_Testall does not tell, and one that was tested once
 * need not be tested again. So it is put down to the library only where nothing else explains the wait. A probe that
 * finds nothing explains no collective's wait, since a sparse exchange probes until its barrier is over.
 */
export function withoutCompleted<Wait extends Polled>(waits: Wait[]): Wait[] {
  const blocked = waits.filter(({ on }) => on.type !== 'library');
  if (blocked.length === 0) return waits;
  const onlyListens = blocked.every(isListening);
  return waits.filter(
    ({ on, operation: { kind } }) =>
      on.type !== 'library' || kind === 'probe' || (onlyListens && kind === 'collective'),
  );
}

/** A loop that takes whatever comes while it tests its own requests is held up by those. */
export function withoutListening<Wait extends Polled>(waits: Wait[]): Wait[] {
  const polled = waits.filter(({ thread }) => thread.state === 'polling');
  const testing = new Set(polled.filter((wait) => !isListening(wait)).map(({ thread }) => thread));
  return testing.size === 0 ? waits : waits.filter((wait) => !isListening(wait) || !testing.has(wait.thread));
}
