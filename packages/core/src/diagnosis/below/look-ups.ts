/** Open MPI asks PMIx for a peer's address, and connects in the same thread. That names the peer where the address cannot. */
import type { ConnectionEvent } from '../../model/fabric.ts';

const KEY_OF_CALL = new Map([
  ['ucp_ep_create', 'pml.ucx'],
  ['connect', 'btl.tcp'],
]);

/** For each event that connects, the look-up of its address, if that is the last thing that its thread did before. */
export function lookUpsOf(events: readonly ConnectionEvent[]): Map<ConnectionEvent, ConnectionEvent> {
  const lookUps = new Map<ConnectionEvent, ConnectionEvent>();
  const lastOfThread = new Map<number, ConnectionEvent>();
  for (const event of events) {
    const last = lastOfThread.get(event.tid);
    const key = KEY_OF_CALL.get(event.event);
    if (key && last?.layer === 'pmix' && last.meaning === 'resolved' && last.detail.startsWith(key))
      lookUps.set(event, last);
    lastOfThread.set(event.tid, event);
  }
  return lookUps;
}
