/** Who is connected to whom, as each rank tells it. The two ends of a pair can disagree, which is the point. */
import { mayHaveTroubles } from '../diagnosis/below/troubles.ts';
import { Peers } from '../diagnosis/peers.ts';
import type { RankDetail } from '../model/detail.ts';
import { isFailure, isUnanswered, type ConnectionEvent, type Socket } from '../model/fabric.ts';
import { packRanks } from '../model/rank-runs.ts';
import { RankSet } from '../model/rank-set.ts';
import { latestDetail, culpritsOf, type StepState } from '../state/step-state.ts';
import { someRanksWithTables } from './ranks-with-tables.ts';

const MIN_AXIS = 8;
const MAX_AXIS = 24;

/** From the least to the most telling. `messages`: they have exchanged some, over nothing that can be observed. */
export const linkStates = [
  'messages',
  'closed',
  'connected',
  'pending',
  'lost',
  'retransmitting',
  'failed',
] as const;
export type LinkState = (typeof linkStates)[number];

export const matrixAxes = ['host', 'rank'] as const;
export type MatrixAxis = (typeof matrixAxes)[number];

export interface Link {
  rank: number;
  /** Null where only its host is known. */
  peer: number | null;
  state: LinkState;
}

export interface ConnectionsView {
  by: MatrixAxis;
  /** Those in trouble and the culprits are among them, if not all fit. */
  axis: { label: string; isCulprit: boolean; isSelected: boolean; hasTables: boolean }[];
  total: number;
  /** Each has the worst link from a rank of its row to one of its column. */
  cells: (Link & { row: number; column: number })[];
}

export function connectionsView(
  step: StepState,
  options: { by?: MatrixAxis | undefined; rank?: number | undefined },
): ConnectionsView {
  const { by = step.run.hosts.length > 1 && step.ranks.size > MAX_AXIS ? 'host' : 'rank', rank: selected } =
    options;
  const placeOf = (rank: number): number => (by === 'host' ? step.ranks.hostIndex(rank) : rank);
  const total = by === 'host' ? step.run.hosts.length : step.ranks.size;
  const peers = new Peers(step);
  const worst = new Map<number, Link & { from: number; to: number }>();
  for (const rank of someRanksWithTables(step, mayHaveTroubles)) {
    const detail = latestDetail(step, rank);
    for (const { hostIndex, ...link } of detail ? linksOf(step, peers, detail) : []) {
      const [from, to] = [placeOf(rank), by === 'host' ? hostIndex : (link.peer ?? -1)];
      const known = worst.get(from * total + to);
      if (to >= 0 && to < total && (!known || isWorse(link.state, known.state)))
        worst.set(from * total + to, { ...link, from, to });
    }
  }

  const links = [...worst.values()];
  const blamed = culpritsOf(step);
  const culprits = by === 'host' ? hostIndexesOf(step, blamed) : blamed;
  const own = selected === undefined || selected >= step.ranks.size ? -1 : placeOf(selected);
  const ends = (some: typeof links): number[] => some.flatMap(({ from, to }) => [from, to]);
  const wanted = new Set([
    own,
    ...culprits.slice(0, MAX_AXIS / 2),
    ...ends(links.filter(({ state }) => isWorse(state, 'connected'))),
    ...ends(links.filter(({ from }) => from === own || culprits.has(from))),
  ]);
  // Where not all fit, the first ones would only bury those that matter.
  const size = Math.min(total, total > MAX_AXIS && wanted.size > 2 ? MIN_AXIS : MAX_AXIS);
  for (let place = 0; wanted.size - Number(own === -1) < size; place++) wanted.add(place);
  const labelOf = (place: number): string =>
    by === 'host' ? (step.run.hosts[place]?.name ?? '') : String(place);
  const places = [...wanted]
    .filter((place) => place >= 0)
    .slice(0, MAX_AXIS)
    .toSorted((a, b) => labelOf(a).localeCompare(labelOf(b), 'en', { numeric: true }));
  // An outline has only the links that carried the program's own messages, or are in trouble.
  const told = new Set([...step.details.keys()].filter((rank) => !step.outlines.outline(rank)).map(placeOf));
  return {
    by,
    total,
    axis: places.map((place) => ({
      label: labelOf(place),
      isCulprit: culprits.has(place),
      isSelected: place === own,
      hasTables: told.has(place),
    })),
    cells: places.flatMap((from, row) =>
      places.flatMap((to, column) => {
        const link = worst.get(from * total + to);
        return link ? { row, column, rank: link.rank, peer: link.peer, state: link.state } : [];
      }),
    ),
  };
}

function hostIndexesOf({ ranks }: StepState, some: RankSet): RankSet {
  const indexes = [...ranks.byHost].flatMap(([index, own]) =>
    own.ranks.some((rank) => some.has(rank)) ? index : [],
  );
  return new RankSet(packRanks(indexes));
}

const isWorse = (a: LinkState, b: LinkState): boolean => linkStates.indexOf(a) > linkStates.indexOf(b);

const MEANINGS: Partial<Record<ConnectionEvent['meaning'], LinkState>> = {
  pending: 'pending',
  connected: 'connected',
  accepted: 'connected',
  closed: 'closed',
  lost: 'lost',
};

/** Events come in order, and a link that has failed stays so until it connects. A conflict is never made good. */
function linksOf(
  step: StepState,
  peers: Peers,
  { rank, channels, connections, sockets }: RankDetail,
): (Link & { hostIndex: number })[] {
  const links = new Map<string, Link & { hostIndex: number }>();
  const conflicts = new Set<string>();
  const put = (
    peer: number | null,
    hostIndex: number,
    state: LinkState | undefined,
    isConflict = false,
  ): void => {
    const key = `${peer} ${hostIndex}`;
    const isRetry = links.get(key)?.state === 'failed' && state !== 'connected';
    if (state && peer !== rank && !isRetry && !conflicts.has(key))
      links.set(key, { rank, peer, state, hostIndex });
    if (isConflict) conflicts.add(key);
  };
  for (const { peer, sent, received } of channels)
    if (sent + received > 0) put(peer, step.ranks.hostIndex(peer), 'messages');
  for (const event of connections ?? []) {
    const { rank: peer = null, host } = peers.of(rank, event);
    put(
      peer,
      host?.index ?? -1,
      MEANINGS[event.meaning] ?? (isFailure(event) ? 'failed' : undefined),
      event.meaning === 'conflict',
    );
  }
  for (const socket of (sockets ?? [])
    .filter(({ state }) => state !== 'listening')
    .toSorted((a, b) => a.retransmits - b.retransmits)) {
    const { rank: peer = null, host } = peers.of(rank, socket);
    // Its launcher's sockets have a host and no rank.
    if (peer !== null || isUnanswered(socket)) put(peer, host?.index ?? -1, socketState(socket));
  }
  return [...links.values()];
}

function socketState(socket: Socket): LinkState {
  if (isUnanswered(socket)) return 'retransmitting';
  return socket.state === 'connecting' ? 'pending' : socket.state === 'closing' ? 'closed' : 'connected';
}
