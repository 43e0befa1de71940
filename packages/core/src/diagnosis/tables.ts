import type { Channel, Communicator, FoldedPeer, RankDetail, Request } from '../model/detail.ts';
import { ANY, type Operation } from '../model/operation.ts';
import { groupBy, remember } from '../collections/memo.ts';

/** Which messages a receive accepts, or which one a send carries. The peer is the other end. */
export interface Pattern {
  comm: string;
  peer: number;
  tag: number;
}

export function patternOf({ comm, peer, tag }: Operation): Pattern | undefined {
  return comm === null || peer === null || tag === null ? undefined : { comm, peer, tag };
}

export const keyOf = ({ comm, peer, tag }: Pattern): string => `${peer} ${tag} ${comm}`;

export interface Counts {
  sent: number;
  received: number;
}

/** A receive that is posted and not known to be complete. A blocking call comes after its thread's requests. */
export interface PostedReceive extends Pick<Request, 'postedBy' | 'order' | 'cancelled'> {
  pattern: Pattern;
}

const NOTHING: Counts = { sent: 0, received: 0 };

/** One rank's tables, indexed for the questions that the diagnosis asks. */
export class RankTables {
  readonly detail: RankDetail;
  readonly #communicators: Map<string, Communicator>;
  readonly #folded: Map<number, FoldedPeer>;
  readonly #channels: Map<number, Channel[]>;
  readonly #counts = new Map<string, Counts>();
  readonly #totals = new Map<number, Counts>();
  readonly #receives: Map<string, PostedReceive[]>;

  constructor(detail: RankDetail) {
    this.detail = detail;
    this.#communicators = new Map(detail.communicators.map((comm) => [comm.id, comm]));
    this.#folded = new Map(detail.foldedPeers.map((folded) => [folded.peer, folded]));
    this.#channels = groupBy(detail.channels, (channel) => channel.peer);
    this.#receives = groupBy(postedReceives(detail), (receive) => keyOf(receive.pattern));
    for (const channel of detail.channels) {
      add(this.#counts, keyOf(channel), channel);
      add(this.#counts, keyOf({ ...channel, tag: ANY }), channel);
      add(this.#totals, channel.peer, channel);
    }
    for (const folded of detail.foldedPeers) add(this.#totals, folded.peer, folded);
  }

  communicator(id: string | null): Communicator | undefined {
    return id === null ? undefined : this.#communicators.get(id);
  }

  /** Summed over threads, and over tags if the tag is a wildcard. */
  counts(pattern: Pattern): Counts {
    return this.#counts.get(keyOf(pattern)) ?? NOTHING;
  }

  /** Summed over every channel with the peer, the evicted ones included. */
  totals(peer: number): Counts {
    return this.#totals.get(peer) ?? NOTHING;
  }

  /** The peers that this rank has sent anything to. */
  destinations(): number[] {
    return [...this.#totals].filter(([, totals]) => totals.sent > 0).map(([peer]) => peer);
  }

  channelsWith(peer: number): Channel[] {
    return this.#channels.get(peer) ?? [];
  }

  /** The peer's folded totals, if part of this channel's history may be among them. */
  foldedOver({ peer, tag }: Pattern): FoldedPeer | undefined {
    const folded = this.#folded.get(peer);
    return folded && (tag === ANY || (tag >= folded.lowestTag && tag <= folded.highestTag))
      ? folded
      : undefined;
  }

  /** Posted receives with exactly this pattern. */
  receivesLike(pattern: Pattern): PostedReceive[] {
    return this.#receives.get(keyOf(pattern)) ?? [];
  }

  /** How many posted receives could take some message that this pattern covers. */
  countReceivesFor(pattern: Pattern): number {
    const { comm, peer, tag } = pattern;
    const groups =
      peer === ANY || tag === ANY
        ? [...this.#receives.values()].filter(([first]) => first && overlaps(first.pattern, pattern))
        : [peer, ANY].flatMap((from) =>
            [tag, ANY].map((as) => this.receivesLike({ comm, peer: from, tag: as })),
          );
    return groups.reduce((sum, group) => sum + group.length, 0);
  }
}

function overlaps(a: Pattern, b: Pattern): boolean {
  const agree = (x: number, y: number): boolean => x === y || x === ANY || y === ANY;
  return a.comm === b.comm && agree(a.peer, b.peer) && agree(a.tag, b.tag);
}

function add<Key>(sums: Map<Key, Counts>, key: Key, { sent, received }: Counts): void {
  const sum = remember(sums, key, () => ({ sent: 0, received: 0 }));
  sum.sent += sent;
  sum.received += received;
}

function postedReceives({ requests, threads }: RankDetail): PostedReceive[] {
  const blocking = threads
    .filter((thread) => thread.state !== 'outside')
    .flatMap(({ tid, operations }) =>
      operations.map((operation) => ({ operation, postedBy: tid, order: Infinity, cancelled: false })),
    );
  return [...requests.filter((request) => request.active), ...blocking].flatMap(
    ({ operation, postedBy, order, cancelled }) => {
      const pattern = operation.kind === 'receive' ? patternOf(operation) : undefined;
      return pattern ? [{ pattern, postedBy, order, cancelled }] : [];
    },
  );
}
