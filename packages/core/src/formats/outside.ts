/** Words for what the agent sees from outside, which findings, the dashboard and `attach` share. */
import type { Socket } from '../model/fabric.ts';
import type { Death, Mount, SystemCall } from '../model/outside.ts';
import { countOf, formatBytes } from './units.ts';

/** `asleep in flock() on /data/lock, which pid 42 (flock) holds`. `rankOf` names a holder that is a rank. */
export function describeSystemCall(
  { name, file, holder }: SystemCall,
  rankOf?: (pid: number) => number | undefined,
): string {
  const call = `asleep in ${name}()${file === null ? '' : ` on ${file}`}`;
  if (!holder) return call;
  if (holder.kind === 'thread') return `${call} on a mutex that thread ${holder.id} holds`;
  const rank = rankOf?.(holder.id);
  return `${call}, whose lock ${rank === undefined ? `pid ${holder.id} (${holder.program})` : `rank ${rank}`} holds`;
}

export const NETWORK_FILE_SYSTEM = /^(nfs|lustre|gpfs|beegfs|ceph|cifs|smb|panfs|wekafs|dvs|9p|fuse)/;

/** `/scratch (nfs4, from store:/scratch)`. */
export function describeMount({ point, type, source }: Mount): string {
  return `${point} (${type}${source === type || source === '' || source === 'none' ? '' : `, from ${source}`})`;
}

/** Follows the rank's name. */
export function describeDeath({ how, code, signal }: Death): string {
  switch (how) {
    case 'exited':
      return `exited with status ${code}`;
    case 'aborted':
      return `called MPI_Abort with code ${code}`;
    case 'fatal-error':
      return 'met a fatal MPI error';
    case 'signalled':
      return isCrash(signal) ? `crashed with ${signal}` : `was killed by ${signal}`;
    case 'unknown':
      return 'ended without finalizing';
  }
}

/** A process brings these on itself. */
export function isCrash(signal: string | null): boolean {
  return /^SIG(SEGV|BUS|FPE|ILL|ABRT|TRAP|SYS|PIPE|XFSZ|XCPU)$/.test(signal ?? '');
}

/** Follows the name of the socket's rank, or of its connection. */
export function describeRetransmits({ state, unacknowledgedBytes, retransmits }: Socket): string {
  const tries = `${countOf(retransmits, 'retransmit')} in a row`;
  return state === 'connecting'
    ? `is still connecting, after ${tries}`
    : `holds ${formatBytes(unacknowledgedBytes)} unacknowledged, after ${tries}`;
}
