import type { Channel, Communicator, FoldedPeer, RankDetail, Request } from '../model/detail.ts';
import { ANY, type Operation } from '../model/operation.ts';
import { groupBy } from '../collections/memo.ts';

/** Which messages a receive accepts, or which one a send carries. The peer is the other end. */
export interface Pattern {
  comm: string;
  peer: number;
  tag: number;
}

export function patternOf({ comm, peer, tag }: Operation): Pattern | undefined {
  return comm === null || peer === null || tag === null ? undefined : { comm, peer, tag };
}

export interface Counts {
  sent: number;
  received: number;
}

/** A receive that is posted and not known to be complete. A blocking call comes after its thread's requests. */
export interface PostedReceive extends Pick<Request, 'postedBy' | 'order' | 'cancelled'> {
  pattern: Pattern;
}

/** Most tables are this short, and are searched: an index of each would take most of a diagnosis. */
const SHORT = 8;

/** One rank's tables, with the questions that the diagnosis asks of them. */
export class RankTables {
  readonly detail: RankDetail;
  #totals: Map<number, Counts> | undefined;
  #receives: PostedReceive[] | undefined;

  constructor(detail: RankDetail) {
    this.detail = detail;
  }

  communicator(id: string | null): Communicator | undefined {
    return withId(this.detail.communicators, id).at(-1);
  }

  /** Summed over threads, and over tags if the tag is a wildcard. */
  counts(pattern: Pattern): Counts {
    const total = { sent: 0, received: 0 };
    for (const each of this.channelsLike(pattern)) add(total, each);
    return total;
  }

  /** One row for each thread that used the channel, and for each tag if the tag is a wildcard. */
  channelsLike({ comm, peer, tag }: Pattern): Channel[] {
    const { channels } = this.detail;
    const ofPeer = channels.length > SHORT ? this.channelsWith(peer) : channels;
    return (tag === ANY || ofPeer.length <= SHORT ? ofPeer : channelsOfTag(ofPeer, tag)).filter(
      (each) => each.peer === peer && (tag === ANY || each.tag === tag) && each.comm === comm,
    );
  }

  /** Summed over every channel with the peer, the evicted ones included. */
  totals(peer: number): Counts {
    const known = this.#totals?.get(peer);
    if (known) return known;
    const { channels, foldedPeers } = this.detail;
    const total = { sent: 0, received: 0 };
    for (const each of channels.length > SHORT ? this.channelsWith(peer) : channels)
      if (each.peer === peer) add(total, each);
    for (const each of foldedOfPeer(foldedPeers, peer)) add(total, each);
    if (channels.length > SHORT) (this.#totals ??= new Map()).set(peer, total);
    return total;
  }

  /** The peers that this rank has sent anything to. */
  destinations(): Set<number> {
    const { channels, foldedPeers } = this.detail;
    return new Set([...channels, ...foldedPeers].filter(({ sent }) => sent > 0).map(({ peer }) => peer));
  }

  channelsWith(peer: number): readonly Channel[] {
    return channelsOfPeer(this.detail.channels, peer);
  }

  /** The peer's folded totals, if part of this channel's history may be among them. */
  foldedOver({ peer, tag }: Pattern): FoldedPeer | undefined {
    const folded = foldedOfPeer(this.detail.foldedPeers, peer).at(-1);
    return folded && (tag === ANY || (tag >= folded.lowestTag && tag <= folded.highestTag))
      ? folded
      : undefined;
  }

  /** Posted receives with exactly this pattern. */
  receivesLike({ comm, peer, tag }: Pattern): PostedReceive[] {
    const fromPeer = receivesOfPeer(this.#posted(), peer);
    return receivesOfTag(fromPeer, tag).filter(({ pattern }) => pattern.comm === comm);
  }

  /** The posted receives that could take some message that this pattern covers. */
  receivesFor(pattern: Pattern): PostedReceive[] {
    const { comm, peer, tag } = pattern;
    if (peer === ANY || tag === ANY || this.#posted().length <= SHORT)
      return this.#posted().filter((each) => overlaps(each.pattern, pattern));
    return [peer, ANY].flatMap((from) =>
      [tag, ANY].flatMap((as) => this.receivesLike({ comm, peer: from, tag: as })),
    );
  }

  #posted(): PostedReceive[] {
    return (this.#receives ??= postedReceives(this.detail));
  }
}

/** Returns a search for the rows with one key. A long table's index lasts as long as the table, which never changes. */
function searchBy<Row, Key>(keyOf: (row: Row) => Key): (rows: readonly Row[], key: Key) => readonly Row[] {
  const indexes = new WeakMap<readonly Row[], Map<Key, Row[]>>();
  return (rows, key) => {
    if (rows.length <= 1) return rows[0] === undefined || keyOf(rows[0]) === key ? rows : NO_ROWS;
    if (rows.length <= SHORT) return rows.filter((row) => keyOf(row) === key);
    const index = indexes.get(rows) ?? groupBy(rows, keyOf);
    indexes.set(rows, index);
    return index.get(key) ?? NO_ROWS;
  };
}

const NO_ROWS: readonly never[] = [];
const withId = searchBy<Communicator, string | null>(({ id }) => id);
const channelsOfPeer = searchBy(({ peer }: Channel) => peer);
const channelsOfTag = searchBy(({ tag }: Channel) => tag);
const foldedOfPeer = searchBy(({ peer }: FoldedPeer) => peer);
const receivesOfPeer = searchBy(({ pattern }: PostedReceive) => pattern.peer);
const receivesOfTag = searchBy(({ pattern }: PostedReceive) => pattern.tag);

/** The receive would take the message but for its tag, or but for its communicator. */
export function differsInOne(sent: Pattern, wanted: Pattern): boolean {
  return (sent.comm === wanted.comm) !== (wanted.tag === ANY || sent.tag === wanted.tag);
}

export function overlaps(a: Pattern, b: Pattern): boolean {
  const agree = (x: number, y: number): boolean => x === y || x === ANY || y === ANY;
  return a.comm === b.comm && agree(a.peer, b.peer) && agree(a.tag, b.tag);
}

function add(total: Counts, { sent, received }: Counts): void {
  total.sent += sent;
  total.received += received;
}

function postedReceives({ requests, threads }: RankDetail): PostedReceive[] {
  const posted: PostedReceive[] = [];
  const note = (operation: Operation, postedBy: number, order: number, cancelled: boolean): void => {
    const pattern = operation.kind === 'receive' ? patternOf(operation) : undefined;
    if (pattern) posted.push({ pattern, postedBy, order, cancelled });
  };
  for (const { active, operation, postedBy, order, cancelled } of requests)
    if (active) note(operation, postedBy, order, cancelled);
  for (const { state, tid, operations } of threads)
    if (state !== 'outside') for (const operation of operations) note(operation, tid, Infinity, false);
  return posted;
}
