import { constants } from 'node:os';
import { isCrash, type Death } from '@rankwatch/core';
import type { SeenDeath, SegmentSummary } from '@rankwatch/native';

const SIGNAL_BITS = 0x7f;

/** A rank's own word comes first: one that aborts is then killed with all the others. `seen` is nothing while it lives. */
export function deathOf({ exitReason, phase }: SegmentSummary, seen: SeenDeath | undefined): Death | null {
  const hasFinalized = phase === 'finalized';
  if (exitReason)
    return hasFinalized || (exitReason.how === 'exited' && !seen) ? null : { ...exitReason, signal: null };
  if (!seen) return null;
  const { atUs, status } = seen;
  const number = (status ?? 0) & SIGNAL_BITS;
  const signal =
    number === 0
      ? null
      : (Object.entries(constants.signals).find(([, each]) => each === number)?.[0] ?? `signal ${number}`);
  if (hasFinalized && !isCrash(signal)) return null;
  if (status === null) return { how: 'unknown', code: null, signal, atUs };
  return signal === null
    ? { how: 'exited', code: status >> 8, signal, atUs }
    : { how: 'signalled', code: null, signal, atUs };
}
