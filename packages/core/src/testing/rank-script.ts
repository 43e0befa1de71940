/** Builds the tables that a probe would publish, from the calls that a rank has made. For tests only. */
import type { Channel, Communicator, RankDetail, Request, Thread } from '../model/detail.ts';
import type { Operation } from '../model/operation.ts';
import type { RankState, RankSummary } from '../model/summary.ts';

export const WORLD = 'MPI_COMM_WORLD';

type Options = Partial<Operation>;

export function operationOf(kind: Operation['kind'], call: string, options: Options = {}): Operation {
  const unset = { comm: null, peer: null, tag: null, bytes: null, site: null };
  return { kind, call, ...unset, sequence: 0, needs: 'nobody', ...options };
}

export function unusedChannel(comm: string, peer: number, tag: number): Channel {
  return { comm, peer, tag, sent: 0, received: 0, lastSentBytes: 0, sentAlike: 0, earlierSentBytes: 0 };
}

function message(kind: Operation['kind'], call: string, peer: number, options?: Options): Operation {
  return operationOf(kind, call, { comm: WORLD, peer, tag: 0, bytes: 8, ...options });
}

/** A rank computes until a call says otherwise. A blocking call is one that it is still in. */
export class RankScript {
  readonly detail: RankDetail;
  state: RankState = 'computing';
  sinceMs = 0;
  setup = 1;
  #thread: Thread;

  constructor(rank: number, size: number) {
    this.detail = {
      rank,
      ops: 2,
      stable: true,
      program: 'app',
      library: 'Test MPI',
      threadLevel: 'single',
      settings: [],
      gaps: [],
      untrackedCall: null,
      threads: [],
      requests: [],
      communicators: [],
      channels: [],
      foldedPeers: [],
      epochs: [],
      failure: null,
      queues: null,
      callbacks: null,
      connections: null,
      addresses: [],
      sockets: null,
      systemCalls: null,
      blocked: null,
      death: null,
      outsideThreads: [],
      socketsQuiet: true,
    };
    this.#thread = this.#addThread();
    this.joins(WORLD, [{ first: 0, count: size, stride: 1 }]);
  }

  get summary(): RankSummary {
    const { rank, ops } = this.detail;
    const {
      call = null,
      peer = null,
      tag = null,
      bytes = null,
      site = null,
    } = this.#thread.operations[0] ?? {};
    const completed = this.state === 'starting' ? 0 : 1;
    const { state, sinceMs } = this;
    return {
      rank,
      pid: 1000 + rank,
      state,
      ops,
      completed,
      sinceMs,
      call,
      peer,
      tag,
      bytes,
      site,
      setup: this.setup,
    };
  }

  is(state: RankState): this {
    this.state = state;
    return this;
  }

  with(detail: Partial<RankDetail>): this {
    Object.assign(this.detail, detail);
    return this;
  }

  withThread(thread: Partial<Thread>): this {
    Object.assign(this.#thread, thread);
    return this;
  }

  /** The calls that follow are another thread's. */
  newThread(): this {
    this.#thread = this.#addThread();
    return this.with({ threadLevel: 'multiple' });
  }

  /** Leaves the current call, at this time on its host's clock. */
  movesOn(atMs = 0): this {
    this.detail.ops += 2;
    this.sinceMs = atMs;
    return this.withThread({ state: 'outside' }).is('computing');
  }

  joins(id: string, members: NonNullable<Communicator['members']>): this {
    const size = members.reduce((sum, range) => sum + range.count, 0);
    return this.#addCommunicator({ id, size, index: null, members });
  }

  /** A communicator of which the probe publishes only the rank's own place. */
  joinsAt(id: string, index: number, size: number): this {
    return this.#addCommunicator({ id, size, index, members: null });
  }

  /** A send that has returned. */
  sent(peer: number, options?: Options): this {
    this.#thread.recent.push(this.#counted(message('send', 'MPI_Send', peer, options)));
    return this;
  }

  received(peer: number, options?: Options): this {
    this.#channel(message('receive', 'MPI_Recv', peer, options)).received++;
    return this;
  }

  /** A collective that has returned. */
  passed(call: string, options?: Options): this {
    this.#entered(call, options);
    return this;
  }

  recv(peer: number, options?: Options): this {
    return this.blocksIn(message('receive', 'MPI_Recv', peer, options));
  }

  send(peer: number, options?: Options): this {
    return this.blocksIn(this.#counted(message('send', 'MPI_Send', peer, options)));
  }

  ssend(peer: number, options?: Options): this {
    return this.send(peer, { kind: 'synchronous-send', call: 'MPI_Ssend', ...options });
  }

  collective(call: string, options?: Options): this {
    return this.blocksIn(this.#entered(call, options));
  }

  barrier(comm = WORLD): this {
    return this.collective('MPI_Barrier', { comm });
  }

  finalize(): this {
    return this.blocksIn(operationOf('opaque', 'MPI_Finalize')).is('finalizing');
  }

  irecv(peer: number, options?: Options, request?: Partial<Request>): this {
    return this.#post(message('receive', 'MPI_Irecv', peer, options), request);
  }

  isend(peer: number, options?: Options): this {
    return this.#post(this.#counted(message('send', 'MPI_Isend', peer, options)));
  }

  ibarrier(comm = WORLD): this {
    return this.#post(this.#entered('MPI_Ibarrier', { comm }));
  }

  /** Requests are numbered from 0, as they were posted. */
  wait(index = 0): this {
    return this.#await('MPI_Wait', this.detail.requests.slice(index, index + 1));
  }

  waitall(): this {
    return this.#await('MPI_Waitall', this.detail.requests);
  }

  waitany(): this {
    return this.#await('MPI_Waitany', this.detail.requests).withThread({ until: 'any' });
  }

  testall(): this {
    return this.#await('MPI_Testall', this.detail.requests).withThread({ state: 'polling' }).is('polling');
  }

  /** An empty MPI_Iprobe, in a loop that may poll other things too. */
  iprobe(peer: number, options?: Options): this {
    const probe = message('probe', 'MPI_Iprobe', peer, { bytes: null, ...options });
    this.#thread.probes.push(probe);
    return this.withThread({ state: 'polling', operations: [probe] }).is('polling');
  }

  /** An empty MPI_Test, likewise. */
  test(index = 0): this {
    return this.wait(index)
      .withThread({ state: 'polling', operations: [operationOf('requests', 'MPI_Test')] })
      .is('polling');
  }

  blocksIn(...operations: Operation[]): this {
    this.detail.ops += 2;
    return this.withThread({ state: 'blocked', until: 'all', operations }).is('waiting');
  }

  #addCommunicator(entry: Pick<Communicator, 'id' | 'size' | 'index' | 'members'>): this {
    const unused = { freed: false, sequence: 0, history: [] };
    this.detail.communicators.push({ kind: 'communicator', name: entry.id, ...entry, ...unused });
    return this;
  }

  #addThread(): Thread {
    const tid = this.detail.threads.length + 1;
    const idle = {
      operations: [],
      unknownRequests: 0,
      settled: true,
      settledAfterAll: false,
      recent: [],
      probes: [],
    };
    const thread: Thread = { tid, state: 'outside', until: 'all', ...idle };
    this.detail.threads.push(thread);
    return thread;
  }

  #await(call: string, requests: Request[]): this {
    for (const request of requests) request.awaitedBy = this.#thread.tid;
    return this.blocksIn(operationOf('requests', call));
  }

  #post(operation: Operation, overrides?: Partial<Request>): this {
    const { requests } = this.detail;
    const place = { postedBy: this.#thread.tid, order: requests.length + 1 };
    requests.push({ operation, ...place, awaitedBy: null, active: true, cancelled: false, ...overrides });
    return this;
  }

  #counted(send: Operation): Operation {
    const channel = this.#channel(send);
    if (channel.lastSentBytes !== send.bytes)
      Object.assign(channel, { earlierSentBytes: channel.lastSentBytes, sentAlike: 0 });
    channel.lastSentBytes = send.bytes ?? 0;
    channel.sentAlike++;
    channel.sendSite = send.site;
    return { ...send, sequence: ++channel.sent };
  }

  #channel({ comm, peer, tag }: Operation): Channel {
    const { channels } = this.detail;
    const known = channels.find((each) => each.comm === comm && each.peer === peer && each.tag === tag);
    if (known) return known;
    const added = { ...unusedChannel(comm ?? WORLD, peer ?? 0, tag ?? 0), tid: this.#thread.tid };
    channels.push(added);
    return added;
  }

  #entered(call: string, options?: Options): Operation {
    const operation = operationOf('collective', call, { comm: WORLD, needs: 'all', ...options });
    const communicator = this.detail.communicators.find(({ id }) => id === operation.comm);
    if (!communicator) throw new Error(`rank ${this.detail.rank} has not joined ${operation.comm}`);
    const { peer: root, bytes, site } = operation;
    communicator.history.push({ call, root, bytes, site });
    return { ...operation, sequence: ++communicator.sequence };
  }
}
