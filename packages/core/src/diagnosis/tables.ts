import type { Channel, Communicator, FoldedPeer, RankDetail, Request, Traits } from '../model/detail.ts';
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

type Posting = Pick<PostedReceive, 'order' | 'cancelled'>;

interface Index {
  totals: Map<number, Counts>;
  receives?: PostedReceive[];
}

/** What is worked out from some rows lasts as long as they do, since they never change. */
const rowIndexes = new WeakMap<RankDetail, Index>();

/** One rank's tables, with the questions that the diagnosis asks of them. */
export class RankTables {
  readonly rank: number;
  /** A subclass may have them name peers and threads in another way. */
  protected readonly rows: RankDetail;

  constructor(rows: RankDetail, rank = rows.rank) {
    this.rows = rows;
    this.rank = rank;
  }

  get detail(): RankDetail {
    return this.rows;
  }

  get traits(): Traits {
    return this.rows;
  }

  communicator(id: string | null): Communicator | undefined {
    return withId(this.rows.communicators, id).at(-1);
  }

  /** Summed over threads, and over tags if the tag is a wildcard. */
  counts(pattern: Pattern): Counts {
    const total = { sent: 0, received: 0 };
    for (const each of this.#channelsLike(pattern)) add(total, each);
    return total;
  }

  /** How many threads have sent on the channel. Each has a row of its own. */
  countSenders(pattern: Pattern): number {
    return this.#channelsLike(pattern).filter(({ sent }) => sent > 0).length;
  }

  /** Summed over every channel with the peer, the evicted ones included. */
  totals(peer: number): Counts {
    const [{ channels, foldedPeers }, key] = [this.rows, this.inRows(peer)];
    const sum = (): Counts => {
      const total = { sent: 0, received: 0 };
      for (const each of channelsOfPeer(channels, key)) add(total, each);
      for (const each of foldedOfPeer(foldedPeers, key)) add(total, each);
      return total;
    };
    return channels.length > SHORT ? remember(this.#index().totals, key, sum) : sum();
  }

  /** The peers that this rank has sent anything to. */
  destinations(): Set<number> {
    const { channels, foldedPeers } = this.rows;
    const used = [...channels, ...foldedPeers].filter(({ sent }) => sent > 0);
    return new Set(used.map(({ peer }) => this.fromRows(peer)));
  }

  channelsWith(peer: number): readonly Channel[] {
    return this.owned(channelsOfPeer(this.rows.channels, this.inRows(peer)));
  }

  /** The peer's folded totals, if part of this channel's history may be among them. */
  foldedOver({ peer, tag }: Pattern): Omit<FoldedPeer, 'peer'> | undefined {
    const folded = foldedOfPeer(this.rows.foldedPeers, this.inRows(peer)).at(-1);
    return folded && (tag === ANY || (tag >= folded.lowestTag && tag <= folded.highestTag))
      ? folded
      : undefined;
  }

  /** Posted receives with exactly this pattern, of one thread or of all. */
  receivesLike({ comm, peer, tag }: Pattern, tid?: number): Posting[] {
    const fromPeer = receivesOfPeer(this.#posted(), this.inRows(peer));
    return receivesOfTag(fromPeer, tag).filter(
      ({ pattern, postedBy }) => pattern.comm === comm && (tid === undefined || this.tidOf(postedBy) === tid),
    );
  }

  /** The posted receives that could take some message that this pattern covers. */
  receivesFor({ comm, peer, tag }: Pattern): Posting[] {
    const [posted, inRows] = [this.#posted(), { comm, peer: this.inRows(peer), tag }];
    const isFromOne = peer !== ANY && receivesOfPeer(posted, ANY).length === 0;
    const candidates = isFromOne ? receivesOfPeer(posted, inRows.peer) : posted;
    if (peer === ANY || tag === ANY || candidates.length <= SHORT)
      return candidates.filter((each) => overlaps(each.pattern, inRows));
    return [peer, ANY].flatMap((from) =>
      [tag, ANY].flatMap((as) => this.receivesLike({ comm, peer: from, tag: as })),
    );
  }

  protected inRows(peer: number): number {
    return peer;
  }

  protected fromRows(peer: number): number {
    return peer;
  }

  protected tidOf(inRows: number): number {
    return inRows;
  }

  protected owned(channels: readonly Channel[]): readonly Channel[] {
    return channels;
  }

  #channelsLike({ comm, peer, tag }: Pattern): Channel[] {
    const [{ channels }, key] = [this.rows, this.inRows(peer)];
    const ofPeer = channels.length > SHORT ? channelsOfPeer(channels, key) : channels;
    return (tag === ANY || ofPeer.length <= SHORT ? ofPeer : channelsOfTag(ofPeer, tag)).filter(
      (each) => each.peer === key && (tag === ANY || each.tag === tag) && each.comm === comm,
    );
  }

  #posted(): PostedReceive[] {
    return (this.#index().receives ??= postedReceives(this.rows));
  }

  #index(): Index {
    let index = rowIndexes.get(this.rows);
    if (!index) rowIndexes.set(this.rows, (index = { totals: new Map() }));
    return index;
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
