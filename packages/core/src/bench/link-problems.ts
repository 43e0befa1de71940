/** Puts bad links into words, host by host. The words do not depend on the order of the hosts. */
import { groupBy } from '../collections/memo.ts';
import { formatHostlist } from '../formats/hostlist.ts';
import { countOf, formatFigure } from '../formats/units.ts';
import { blame } from './blame.ts';
import { endOf, joinsHosts, type PairLink, type Side } from './pair-links.ts';
import { UNITS, type Measure, type SlowFigure } from './slow-figures.ts';

export interface LinkProblem {
  host: string;
  /** Only where the other hosts show that the fault is on this side of this host. */
  side: Side | null;
  text: string;
}

export interface FailedLink extends PairLink {
  reachable: boolean;
  error: string;
}

const NAMED_PEERS = 4;
const EITHER_END = 'the fault may be at either end or in between';

interface Share<Link> {
  host: string;
  side: Side | null;
  isUndecided: boolean;
  links: Link[];
}

const keyOf = ({ ends, isDirected }: PairLink): string => (isDirected ? ends : ends.toSorted()).join();

/** Links between the same two hosts count once, however many ranks those have. */
function shareOut<Link extends PairLink>(links: Link[]): Share<Link>[] {
  const alike = [...groupBy(links, keyOf)].toSorted(([a], [b]) => (a < b ? -1 : 1));
  const { byEnd, undecided } = blame(alike.map(([key, own]) => ({ key, own, ends: own[0]?.ends ?? [] })));
  const hosts = [...new Set(links.flatMap((link) => link.hosts))];
  const decided = hosts.flatMap((host) =>
    ([null, 'sending', 'receiving'] as const).flatMap((side) => {
      const own = byEnd.get(side === null ? host : endOf(host, side));
      return own ? { host, side, isUndecided: false, links: own.flatMap((each) => each.own) } : [];
    }),
  );
  // A host that is at fault in one direction is the likely cause of a bad link in the other, and fails in any case.
  const atFault = new Set(decided.flatMap(({ host, side }) => (side === null ? [] : host)));
  const shared = undecided
    .toSorted((a, b) => (a.key < b.key ? -1 : 1))
    .flatMap(({ own }) => own)
    .flatMap((link) => {
      const known = link.hosts.filter((host) => atFault.has(host));
      return (known.length > 0 ? known : link.hosts).map((host) => ({ host, link }));
    });
  const rest = [...groupBy(shared, ({ host }) => host)].map(([host, own]) => ({
    host,
    side: null,
    isUndecided: true,
    links: own.map(({ link }) => link),
  }));
  return [...decided, ...rest];
}

function namePeers({ host, links }: Share<PairLink>): string {
  const peers = new Set(links.flatMap(({ hosts }) => hosts).filter((each) => each !== host));
  if (peers.size === 0) return 'its own ranks';
  return peers.size > NAMED_PEERS ? countOf(peers.size, 'host') : formatHostlist(peers);
}

/** `from n1 to n2`, or where both occur, `to n2 and from n[2-3]`. */
function nameDirections(share: Share<PairLink>): string {
  const { host, links } = share;
  const [out, into] = [0, 1].map((place) => links.filter(({ hosts }) => hosts[place] === host));
  const [to, from] = [out, into].map((own) =>
    own?.length ? namePeers({ ...share, links: own }) : undefined,
  );
  if (to && from) return to === from ? `to and from ${to}` : `to ${to} and from ${from}`;
  return `from ${from ?? host} to ${to ?? host}`;
}

export function describeSlow(measure: Measure, figures: SlowFigure[]): LinkProblem[] {
  return shareOut(figures).flatMap((share) => {
    const { host, side, isUndecided, links } = share;
    const [best] = links.toSorted((a, b) => a.cost - b.cost);
    if (!best) return [];
    const peers = namePeers(share);
    const what =
      side !== null
        ? `${side === 'sending' ? 'sends slowly to' : 'receives slowly from'} ${peers}`
        : best.isDirected
          ? `slow ${nameDirections(share)}`
          : `${measure === 'latency' ? 'high latency' : 'low bandwidth'} ${links.some(joinsHosts) ? 'with' : 'among'} ${peers}`;
    const figure = `${formatFigure(best.value)} ${UNITS[measure]}${links.length > 1 ? ' at best' : ''}`;
    return {
      host,
      side,
      text: `${what}: ${figure}, ${best.yardstick}${isUndecided ? ` (${EITHER_END})` : ''}`,
    };
  });
}

export function describeFailed(failed: FailedLink[]): (LinkProblem & { isReachable: boolean })[] {
  const kinds = [...groupBy(failed, ({ isDirected }) => isDirected)].toSorted(([a], [b]) => +a - +b);
  return kinds.flatMap(([isDirected, alike]) =>
    shareOut(alike).map((share) => {
      const { host, side, isUndecided, links } = share;
      const direction =
        side === null
          ? `sending ${nameDirections(share)}`
          : `${side === 'sending' ? 'sending to' : 'receiving from'} ${namePeers(share)}`;
      const what = isDirected
        ? `${direction} fails, while the other direction works${isUndecided ? ` (${EITHER_END})` : ''}`
        : `${countOf(links.length, 'pair')} failed`;
      const isReachable = links.some(({ reachable }) => reachable);
      return { host, side, isReachable, text: `${what}: ${links[0]?.error}` };
    }),
  );
}

/** A pair that was not measured vouches for neither end, unless one of them lacks others too. */
export function describeMissing(missing: PairLink[]): LinkProblem[] {
  return shareOut(missing).map((share) => ({
    host: share.host,
    side: null,
    text: `${countOf(share.links.length, 'pair')} not measured, ${share.links.some(joinsHosts) ? 'with' : 'among'} ${namePeers(share)}`,
  }));
}
