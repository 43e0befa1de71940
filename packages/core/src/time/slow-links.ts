/** Finds the hosts and pairs whose sockets have a backlog while others move as much without one. */
import { groupBy } from '../collections/memo.ts';
import { limits } from '../model/limits.ts';
import { sumOf } from '../state/held-bytes.ts';
import { openAdvisories } from '../state/step-state.ts';
import {
  comparableTo,
  contrastOfLinks,
  contrastOfPorts,
  contrastOfQueues,
  perSecond,
  trafficOver,
  type Contrast,
  type Traffic,
} from './link-contrast.ts';
import { stepLinks, type End, type KnownLink } from './step-links.ts';
import type { StepTime } from './step-time.ts';
import { greatest, meanOver, type GroupTime, type HostWindow, type TimeWindow } from './window.ts';

const SHORTEST_MS = 10_000;
/** The first that finds any is quoted. The long ones are for long iterations, and for hosts that can look only rarely. */
const WINDOWS_MS = [SHORTEST_MS, 30_000, 120_000];
/** Readings come a little early or late. */
const NEARLY = 0.9;

/** Shares of time: with a backlog, in a window and in each part of it, and that the step's ranks wait. */
export const LEAST = { backlog: 0.25, backlogInPart: 0.1, waiting: 0.2 };
/** Once named, it stays so with this much of each bar, so that one near a bar does not come and go. */
const TO_STAY = 0.5;
/** The kernel's time also runs while an acknowledgement is merely delayed, so the backlog itself must have been seen. */
const FEWEST_LOOKS = 3;
/** How many times less backlog than the worst link, in all and for each byte, another may have and count as slow. */
const LIKE_WORST = 2;
/** Of what a sender holds. With more unread at the other end, it is the receiver that is behind. */
const MOST_UNREAD = 0.5;
/** Of a host's looks with a backlog, those that must find it in the host's own queue. */
const OWN_QUEUE = 0.6;
/** With more, it is the network as a whole. */
export const MOST_NAMED = 4;

export interface SlowLink {
  window: TimeWindow;
  /** The end that is at fault, and how that is known. Without it, the links are the directions of one pair. */
  blamed?: { end: End; by: 'peers' | 'own-queue' };
  links: KnownLink[];
  ranks: number[];
  /** Of the direction with the most backlog. */
  backlog: number;
  /** Bytes a second, while it is busy. */
  speed: number;
  elsewhere: Contrast;
}

export function findSlowLinks(time: StepTime): SlowLink[] {
  if (!time.listsLinks) return [];
  const told = toldRanks(time);
  for (const ms of WINDOWS_MS) {
    if (ms > SHORTEST_MS && time.last(ms).elapsedMs <= time.last(ms / 4).elapsedMs) break;
    const found = findIn(time, ms, told);
    if (found.length > 0) return found;
  }
  return [];
}

export function toldRanks({ step }: StepTime): Set<number> {
  return new Set(
    openAdvisories(step).flatMap(({ kind, culprits }) => (kind === 'link-slow' ? culprits : [])),
  );
}

export const meanWaiting = ({ hosts }: TimeWindow): number =>
  meanOver(
    hosts.flatMap((host) => host.groupsBy('samples')).filter(({ samples }) => samples > 0),
    ({ waiting }) => waiting,
  );

const keyOf = ({ from, to }: Pick<KnownLink, 'from' | 'to'>): string => `${from} ${to}`;
const byEnds = (links: KnownLink[]): Map<string, KnownLink> =>
  new Map(links.map((link) => [keyOf(link), link]));

function ranksAt(end: End, { from, host, receivers }: KnownLink): readonly number[] {
  if (typeof end === 'number') return [end];
  return (end === from ? host : receivers.host).latest.ranks;
}

function findIn(time: StepTime, ms: number, told: ReadonlySet<number>): SlowLink[] {
  const window = time.last(ms);
  if (window.elapsedMs < NEARLY * SHORTEST_MS) return [];
  const all = stepLinks(time.step, window);
  if (isWidespread(all)) return [];
  const isTold = (link: KnownLink): boolean =>
    [link.from, link.to].some((end) => told.has(ranksAt(end, link)[0] ?? -1));

  const behind = linksBehind(all);
  const groups = behind.length > 0 ? groupByFault(behind) : [];
  if (groups.length === 0) return [];

  const waiting = meanWaiting(window);
  const [earlier, later] = time.halves(ms);
  const recent = time.last(SHORTEST_MS);
  const [inEarlier, inLater, inRecent] = [earlier, later, recent].map((part) =>
    byEnds(stepLinks(time.step, part)),
  );
  const slowKeys = new Set(behind.map(keyOf));
  const isOther = (link: KnownLink): boolean => !slowKeys.has(keyOf(link));
  const others = trafficOver(window, all.filter(isOther));
  const othersLately = trafficOver(later, [...(inLater?.values() ?? [])].filter(isOther));
  return groups.flatMap(({ links, blamed }) => {
    const isNamed = links.some(isTold);
    const part = isNamed ? TO_STAY : 1;
    const slow = worstDirection(links, blamed?.end);
    const isBehindIn = (known?: Map<string, KnownLink>): boolean =>
      links.some((link) => (known?.get(keyOf(link))?.backlog ?? 0) >= LEAST.backlogInPart);
    const isLasting = isNamed
      ? isBehindIn(inRecent) || !keepSending(links, recent)
      : [inEarlier, inLater, inRecent].every(isBehindIn);
    const backlogLooks = greatest(links, (link) => link.backlogLooks);
    const isCostly =
      slow.backlog >= part * LEAST.backlog &&
      waiting >= part * LEAST.waiting &&
      backlogLooks >= part * FEWEST_LOOKS;
    if (!isLasting || !isCostly) return [];
    // What moved freely before the whole network slowed is nothing to compare with.
    const hasOthers = isNamed || comparableTo(slow, othersLately).length > 0;
    const holder = links.find((link) => link.from === blamed?.end && holdsOwnPackets(link))?.host;
    const fillsBothEnds = links.filter(holdsOwnPackets).length > 1;
    const elsewhere =
      (hasOthers ? contrastOfLinks(slow, others, part) : undefined) ??
      (holder && contrastOfQueues(holder, window, part)) ??
      (fillsBothEnds ? undefined : contrastOfPorts({ ...slow, backlogLooks }, window, part));
    if (!elsewhere) return [];
    const ranks = links
      .slice(0, 1)
      .flatMap((link) => (blamed ? [blamed.end] : [link.from, link.to]).flatMap((end) => ranksAt(end, link)));
    return {
      window,
      blamed,
      links,
      ranks,
      backlog: slow.backlog,
      speed: slow.bytesPerSecond / slow.busy,
      elsewhere,
    };
  });
}

/** More senders are behind to more peers than could be named. In a large step this saves grouping them. */
function isWidespread(all: KnownLink[]): boolean {
  const bySender = groupBy(
    all.filter(({ backlog }) => backlog >= LEAST.backlog),
    ({ from }) => from,
  );
  return [...bySender.values()].filter(({ length }) => length > MOST_NAMED).length > MOST_NAMED;
}

/** A slow link's neighbours have some backlog too, as their acknowledgements share it. They must not shift the blame. */
function linksBehind(all: KnownLink[]): KnownLink[] {
  const known = byEnds(all);
  const seen = all
    .filter(
      ({ backlog, backlogLooks }) =>
        backlog >= TO_STAY * LEAST.backlog && backlogLooks >= TO_STAY * FEWEST_LOOKS,
    )
    .filter((link) => link.bytes > 0 && !waitsForReceiver(link, known))
    .toSorted((a, b) => b.backlog - a.backlog);
  const costOf = ({ backlogMs, bytes }: KnownLink): number => backlogMs / bytes;
  const [worst] = seen;
  return seen.filter(
    (link) =>
      worst && (LIKE_WORST * link.backlog >= worst.backlog || LIKE_WORST * costOf(link) >= costOf(worst)),
  );
}

/** A receiver that is late, or slow to read, holds its sender up over the best of links. */
function waitsForReceiver(link: KnownLink, known: Map<string, KnownLink>): boolean {
  const { looks = 0, links = [] } = link.receivers.host.sockets ?? {};
  const waits = ({ waiting }: GroupTime): boolean => waiting >= link.backlog / 2;
  if (looks === 0 || !link.receivers.ranks.some(waits)) return true;
  const unlisted =
    links.length < limits.time.readLinks ? 0 : Math.min(...links.map((each) => each.unreadBytes));
  const unread = known.get(keyOf({ from: link.to, to: link.from }))?.unreadBytes ?? unlisted;
  return unread / looks > (MOST_UNREAD * link.queuedBytes) / (link.host.sockets?.looks ?? 1);
}

type Group = Pick<SlowLink, 'links' | 'blamed'>;

/** Ends that several slow links share come first, then hosts that hold their own packets, and what is left is pairs. */
function groupByFault(behind: KnownLink[]): Group[] {
  const groups: Group[] = [];
  for (let left = behind; left.length > 0;) {
    if (groups.length === MOST_NAMED) return [];
    const group = sharedEnd(left) ?? ownQueue(left) ?? firstPair(left);
    const taken = new Set(group.links);
    groups.push(group);
    left = left.filter((link) => !taken.has(link));
  }
  return groups;
}

function sharedEnd(links: KnownLink[]): Group | undefined {
  const touches = links.flatMap((link) => [
    { end: link.from, peer: link.to, link },
    { end: link.to, peer: link.from, link },
  ]);
  const [first] = [...groupBy(touches, ({ end }) => end)]
    .map(([end, own]) => ({ end, own, peers: new Set(own.map(({ peer }) => peer)).size }))
    .toSorted((a, b) => b.peers - a.peers);
  if (!first || first.peers < 2) return undefined;
  return { blamed: { end: first.end, by: 'peers' }, links: first.own.map(({ link }) => link) };
}

export function holdsOwnPackets({ from, host, backlogLooks }: KnownLink): boolean {
  return from === host.name && (host.sockets?.ownQueueLooks ?? 0) >= Math.max(2, OWN_QUEUE * backlogLooks);
}

function ownQueue(links: KnownLink[]): Group | undefined {
  const end = links.find(holdsOwnPackets)?.from;
  if (end === undefined) return undefined;
  const own = links.filter(({ from, to }) => from === end || to === end);
  return own.some((link) => link.to === end && holdsOwnPackets(link))
    ? { links: own }
    : { blamed: { end, by: 'own-queue' }, links: own };
}

function firstPair(links: KnownLink[]): Group {
  const ends = new Set(links.slice(0, 1).flatMap(({ from, to }) => [from, to]));
  return { links: links.filter(({ from, to }) => ends.has(from) && ends.has(to)) };
}

/** Links that share an end share its bandwidth, so many senders that fill one receiver's port make no slow link. */
function worstDirection(links: KnownLink[], end: End | undefined): Traffic & { busy: number } {
  const directions = groupBy(links, ({ from }) => from === (end ?? links[0]?.from));
  return [...directions.values()]
    .map((alike) => ({
      backlog: greatest(alike, ({ backlog }) => backlog),
      busy: greatest(alike, ({ busyMs, host }) => perSecond(busyMs, host) / 1000),
      bytesPerSecond:
        sumOf(alike, ({ bytes, host }) => perSecond(bytes, host)) +
        (alike[0] && alike[0].host.name === end && alike[0].from === end ? unlistedBehind(alike[0].host) : 0),
    }))
    .reduce((worst, each) => (each.backlog > worst.backlog ? each : worst));
}

/** What a host with more backlogs than it can list has sent over the rest of them. */
function unlistedBehind(host: HostWindow): number {
  const { links = [], bytes = 0, others } = host.sockets ?? {};
  if (links.length < limits.time.readLinks) return 0;
  return perSecond(Math.max(0, bytes - (others?.bytes ?? 0) - sumOf(links, (link) => link.bytes)), host);
}

/** With no backlog, this tells a link that is mended from one that idles between two transfers. */
function keepSending(links: KnownLink[], recent: TimeWindow): boolean {
  const hosts = new Map(recent.hosts.map((host) => [host.name, host]));
  return links.every(({ host, bytes }) => {
    const now = hosts.get(host.name);
    return now !== undefined && 2 * perSecond(now.sockets?.bytes ?? 0, now) >= perSecond(bytes, host);
  });
}
