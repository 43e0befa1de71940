import { describeOrder, isLive, type Order, type RunPageView } from '@rankwatch/core';
import { nameHosts } from './host-names.ts';

export function lastStopOf({ orders }: RunPageView): Order | undefined {
  return orders
    .filter(({ kind }) => kind === 'stop')
    .toSorted((a, b) => a.askedAt - b.askedAt)
    .at(-1);
}

/** The agent of a launched run asks for its orders when it comes back, and the hub repeats a stop until it is answered. */
export function mayBeStopped(run: RunPageView): boolean {
  const isInReach = isLive(run) || (run.status === 'lost' && run.launchedOn.length > 0);
  const stop = lastStopOf(run);
  return isInReach && !run.isRecording && run.endedBy === null && (!stop || stop.state === 'failed');
}

/** Oldest first. A benchmark has a launch for each host, and those that fared alike share a line. */
export function describeOrders(orders: readonly Order[]): { id: string; kind: string; text: string }[] {
  const keyOf = (order: Order): string => `${order.kind} ${describeOrder({ ...order, host: null })}`;
  return orders
    .toSorted((a, b) => a.askedAt - b.askedAt)
    .filter((order, index, all) => all.findIndex((each) => keyOf(each) === keyOf(order)) === index)
    .map((order) => {
      const hosts = orders.flatMap((each) => (keyOf(each) === keyOf(order) && each.host ? each.host : []));
      // Of many hosts, the hub may have left out some of those that are done.
      const isPartial = order.state === 'done' && hosts.length > 1;
      const host = isPartial ? null : nameHosts(hosts) || null;
      return { id: order.id, kind: order.kind, text: describeOrder({ ...order, host }) };
    });
}
