/** What a probe publishes of one of the executor's ranks, with all that a real one loses or misses. For tests only. */
import {
  memberRanges,
  type Channel,
  type Communicator,
  type FoldedPeer,
  type Gap,
  type Thread,
} from '../model/detail.ts';
import { ANY, type Operation } from '../model/operation.ts';
import {
  isCollectiveCall,
  isTransfer,
  type Action,
  type CollectiveCall,
  type Mode,
  type Program,
  type Step,
  type Transfer,
} from './program.ts';
import { operationOf, RankScript, unusedChannel, WORLD } from './rank-script.ts';

/** A send, receive, collective or hook, and what the probe wrote down as it started. */
export interface Started {
  action: Action;
  operation: Operation;
  postedBy: number;
  order: number;
  cancelled: boolean;
}

export interface ThreadView {
  tid: number;
  /** The step that it is in, if any. */
  current: Step | undefined;
  awaited: Started[];
}

/** Shorter than a real probe's, so that small programs outrun it. */
const HISTORY_LENGTH = 2;
const KINDS = {
  receive: 'receive',
  synchronous: 'synchronous-send',
  eager: 'send',
  rendezvous: 'send',
} as const;
const WAIT_CALLS: Partial<Record<Step['type'], string>> = {
  wait: 'MPI_Wait',
  waitall: 'MPI_Waitall',
  waitany: 'MPI_Waitany',
  poll: 'MPI_Testall',
};

export class SimulatedProbe {
  readonly #program: Program;
  readonly #rank: number;
  readonly #features: Set<string>;
  readonly #gaps = new Set<Gap>();
  readonly #communicators: Communicator[];
  /** By thread, the stalest first. */
  readonly #channels: Channel[][] = [];
  readonly #folded: FoldedPeer[] = [];
  readonly #posts: number[] = [];
  #ops = 2;

  constructor(program: Program, rank: number, features: Set<string>) {
    this.#program = program;
    this.#rank = rank;
    this.#features = features;
    const script = new RankScript(rank, program.ranks.length);
    for (const [id, members] of Object.entries(program.members)) {
      if (id === WORLD || !members.includes(rank)) continue;
      if (program.publishesMembers) script.joins(id, memberRanges(members));
      else script.joinsAt(id, members.indexOf(rank), members.length);
    }
    this.#communicators = script.detail.communicators;
    if (program.communicatorsOverflowAt === rank) this.#gaps.add('communicators-overflow');
  }

  noteCall(): void {
    this.#ops += 2;
  }

  noteStart(tid: number, action: Action): Started {
    const order = (this.#posts[tid] = (this.#posts[tid] ?? 0) + 1);
    const started = {
      action,
      operation: operationOf('opaque', 'hook'),
      postedBy: tid,
      order,
      cancelled: false,
    };
    if (action.mode === 'unseen') {
      this.#noteGap('untracked-call');
      return started;
    }
    this.noteCall();
    if (action.type === 'hook') return started;
    if (action.mode === 'unknown') this.#noteGap('requests-overflow');
    if (action.comm !== WORLD && !this.#program.publishesMembers) this.#features.add('joined members');
    if (action.comm !== WORLD && this.#gaps.has('communicators-overflow'))
      this.#noteGap('communicators-overflow');
    if (tid > 1) this.#features.add('threads');
    const operation = isCollectiveCall(action) ? this.#enter(action) : this.#post(tid, action);
    return { ...started, operation };
  }

  noteReceived(tid: number, mode: Mode, message: Transfer): void {
    if (mode === 'blocking' || mode === 'request') this.#channel(tid, message).received++;
  }

  noteCancelled(request: Started): void {
    const { action } = request;
    request.cancelled = true;
    if (isTransfer(action) && action.type !== 'receive') this.#doubt(action);
  }

  noteFreed({ action }: Started): void {
    if (action.type !== 'receive') return;
    if (action.peer === ANY) this.#noteGap('receives-lost');
    else this.#doubt(action);
  }

  show<View extends ThreadView>(
    living: View[],
    requests: Started[],
    isSettled: (thread: View) => boolean,
  ): RankScript {
    const { ranks } = this.#program;
    const threads = living.map((thread) => showThread(thread, isSettled(thread)));
    const isKnown = ({ action }: Started): boolean => action.mode === 'request';
    const script = new RankScript(this.#rank, ranks.length);
    if (living.length === 0) script.finalize();
    else script.with({ threads }).is(stateOf(threads));
    return script.with({
      ops: this.#ops + Number(living.length === 0),
      threadLevel: ranks[this.#rank]?.length === 1 ? 'single' : 'multiple',
      gaps: [...this.#gaps],
      outsideThreads: threads
        .filter(({ state }) => state === 'outside')
        .map(({ tid }) => ({ tid, activity: 'locked', usesMpi: true })),
      requests: requests.filter(isKnown).map((request) => ({
        operation: request.operation,
        postedBy: request.postedBy,
        order: request.order,
        cancelled: request.cancelled,
        active: true,
        awaitedBy: living.find(({ awaited }) => awaited.includes(request))?.tid ?? null,
      })),
      communicators: this.#communicators.slice(0, this.#gaps.has('communicators-overflow') ? 1 : undefined),
      channels: this.#channels.flat(),
      foldedPeers: this.#folded.map((totals) => ({ ...totals })),
    });
  }

  #noteGap(gap: Gap): void {
    this.#gaps.add(gap);
    this.#features.add(gap);
  }

  #post(tid: number, transfer: Transfer): Operation {
    const { type, comm, peer, tag } = transfer;
    const channel = type === 'receive' ? undefined : this.#channel(tid, transfer);
    if (channel) channel.sentAlike++;
    const sequence = channel ? ++channel.sent : 0;
    return operationOf(KINDS[type], KINDS[type], { comm, peer, tag, bytes: 8, sequence });
  }

  #enter({ type, comm, root }: CollectiveCall): Operation {
    const communicator = this.#communicators.find(({ id }) => id === comm);
    if (!communicator) throw new Error(`rank ${this.#rank} has not joined ${comm}`);
    const peer = type === 'barrier' ? null : root;
    communicator.history = [...communicator.history, { call: type, root: peer, bytes: null }].slice(
      -HISTORY_LENGTH,
    );
    this.#features.add(type);
    if (communicator.sequence >= HISTORY_LENGTH) this.#features.add('lost history');
    const ofRoot = type === 'broadcast' ? 'nobody' : 'all';
    const ofOthers = type === 'broadcast' ? 'root' : 'nobody';
    const needs = type === 'barrier' ? 'all' : root === this.#rank ? ofRoot : ofOthers;
    return operationOf('collective', type, { comm, peer, needs, sequence: ++communicator.sequence });
  }

  #channel(tid: number, { comm, peer, tag }: Transfer): Channel {
    const own = (this.#channels[tid] ??= []);
    const place = own.findIndex((each) => each.comm === comm && each.peer === peer && each.tag === tag);
    const [channel = unusedChannel(comm, peer, tag)] = place === -1 ? [] : own.splice(place, 1);
    own.push(channel);
    const evicted = own.length > this.#program.channelRoom ? own.shift() : undefined;
    const totals = evicted && this.#cover(evicted);
    if (totals) {
      totals.sent += evicted.sent;
      totals.received += evicted.received;
      this.#features.add('evicted channel');
    }
    return channel;
  }

  #doubt(transfer: Transfer): void {
    const totals = this.#cover(transfer);
    if (totals) totals.doubtful = true;
  }

  /** The peer's totals, widened to cover the tag, if there is room for them. */
  #cover({ peer, tag }: Pick<Transfer, 'peer' | 'tag'>): FoldedPeer | undefined {
    if (this.#program.peersOverflowAt === this.#rank) {
      this.#noteGap('peers-overflow');
      return undefined;
    }
    const [lowestTag, highestTag] = tag === ANY ? [0, 2 ** 31 - 1] : [tag, tag];
    const known = this.#folded.find((each) => each.peer === peer);
    const totals = known ?? { peer, sent: 0, received: 0, lowestTag, highestTag, doubtful: false };
    if (!known) this.#folded.push(totals);
    totals.lowestTag = Math.min(totals.lowestTag, lowestTag);
    totals.highestTag = Math.max(totals.highestTag, highestTag);
    return totals;
  }
}

function showThread({ tid, current, awaited }: ThreadView, settled: boolean): Thread {
  const isSeen = current !== undefined && awaited[0]?.action.mode !== 'unseen';
  const waitCall = current && WAIT_CALLS[current.type];
  return {
    tid,
    state: isSeen ? (current.type === 'poll' ? 'polling' : 'blocked') : 'outside',
    until: current?.type === 'waitany' ? 'any' : 'all',
    operations: waitCall ? [operationOf('requests', waitCall)] : awaited.map(({ operation }) => operation),
    unknownRequests: awaited.filter(({ action }) => action.mode === 'unknown').length,
    settled,
    settledAfterAll: false,
    recent: [],
    probes: [],
  };
}

function stateOf(threads: Thread[]): RankScript['state'] {
  if (threads.some(({ state }) => state === 'polling')) return 'polling';
  return threads.some(({ state }) => state !== 'outside') ? 'waiting' : 'computing';
}
