/** Joins the links that hosts list by address to the step's own hosts and ranks. Storage and other outsiders drop out. */
import { groupBy } from '../collections/memo.ts';
import type { LinkTime } from '../model/link-time.ts';
import type { TimeSummary } from '../model/time.ts';
import { sumOf } from '../state/held-bytes.ts';
import type { StepState } from '../state/run-state.ts';
import { roundShare } from './efficiency.ts';
import { greatest, GroupTime, RankTime, type HostWindow, type TimeWindow } from './window.ts';

/** A host's name, or in a step of one host a rank. */
export type End = string | number;

/** One direction between two ends. */
export interface KnownLink extends Omit<LinkTime, 'from' | 'to'> {
  from: End;
  to: End;
  /** Where it was measured. */
  host: HostWindow;
  receivers: GroupTime;
  /** The share of the time in which that host was looking. */
  backlog: number;
}

const linksByWindow = new WeakMap<TimeWindow, KnownLink[]>();

export function stepLinks(step: StepState, window: TimeWindow): KnownLink[] {
  const links = linksByWindow.get(window) ?? joinToStep(step, window);
  linksByWindow.set(window, links);
  return links;
}

function joinToStep(step: StepState, { hosts }: TimeWindow): KnownLink[] {
  if (!hosts.some(({ latest }) => latest.listsLinks)) return [];
  // A bridge for containers has the same address on every host, which then names none.
  const byIp = new Map<End, HostWindow | undefined>();
  for (const host of hosts)
    for (const ip of step.run.hostsByName.get(host.name)?.machine?.addresses ?? [])
      byIp.set(ip, byIp.has(ip) && byIp.get(ip) !== host ? undefined : host);

  return hosts.flatMap((host) => {
    const known: KnownLink[] = [];
    for (const link of host.sockets?.links ?? []) {
      const rail =
        link.from === null ? betweenHosts(link, host, byIp.get(link.to)) : betweenRanks(link, host);
      if (!rail) continue;
      const other = known.find(({ from, to }) => to === rail.to && from === rail.from);
      if (!other) known.push(rail);
      // Of the networks between two hosts, the slowest holds them back.
      else if (rail.backlog > other.backlog) Object.assign(other, rail);
    }
    return known;
  });
}

function betweenHosts(link: LinkTime, host: HostWindow, peer: HostWindow | undefined): KnownLink | undefined {
  return peer && peer !== host ? knownAs(link, host, host.name, peer.name, new GroupTime(peer)) : undefined;
}

function betweenRanks(link: LinkTime, host: HostWindow): KnownLink | undefined {
  const [sender, receiver] = [link.from, link.to].map((end) => {
    const index = typeof end === 'number' ? host.latest.ranks.indexOf(end) : -1;
    return index === -1 ? undefined : new RankTime(host, index);
  });
  return sender && receiver && knownAs(link, host, sender.rank, receiver.rank, receiver);
}

function knownAs(link: LinkTime, host: HostWindow, from: End, to: End, receivers: GroupTime): KnownLink {
  const { busyMs, backlogMs, backlogLooks, bytes, segments, retransmits, queuedBytes, unreadBytes } = link;
  const backlog = Math.min(1, backlogMs / (host.sockets?.spanMs || Infinity));
  // Spreading the link takes many times as long, and a large step has tens of thousands.
  return {
    from,
    to,
    host,
    receivers,
    backlog,
    busyMs,
    backlogMs,
    backlogLooks,
    bytes,
    segments,
    retransmits,
    queuedBytes,
    unreadBytes,
  };
}

type LinkFigures = Pick<TimeSummary, 'backlog' | 'retransmitsPerSecond'>;

/** Returns a function that gives the figures of some of the window's hosts. */
export function linkFigures(
  step: StepState,
  window: TimeWindow,
): (hosts: readonly HostWindow[]) => LinkFigures {
  const byHost = groupBy(stepLinks(step, window), ({ host }) => host.name);
  const retransmitsOf = ({ name, sockets }: HostWindow): number => {
    if (!sockets?.spanMs) return 0;
    const [listed = 0, own = 0] = [sockets.links, byHost.get(name) ?? []].map((links) =>
      sumOf<Pick<LinkTime, 'retransmits'>>(links, ({ retransmits }) => retransmits),
    );
    return (Math.max(own, sockets.retransmits - listed + own) * 1000) / sockets.spanMs;
  };
  return (hosts) => {
    if (!hosts.some(({ sockets }) => sockets)) return { backlog: null, retransmitsPerSecond: null };
    const links = hosts.flatMap(({ name }) => byHost.get(name) ?? []);
    return {
      backlog: roundShare(greatest(links, ({ backlog }) => backlog)),
      retransmitsPerSecond: Number(sumOf(hosts, retransmitsOf).toPrecision(3)),
    };
  };
}
