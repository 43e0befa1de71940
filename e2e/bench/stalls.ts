/** Stalls of simulated ranks, and the frames in which their hosts tell of them. */
import { createHash } from 'node:crypto';
import {
  asRunning,
  batchOf,
  encodeMessage,
  foldsOf,
  foldSummaries,
  NOTHING_SOUGHT,
  outlineOf,
  TableFolder,
  unpackRanks,
  withOmissions,
  type FromHub,
  type Outlined,
  type RankSummary,
  type RunEvent,
} from '@rankwatch/core';
import { callbackOf, META, RankScript, socketTo, stepInfo, STALL_MS } from '@rankwatch/core/testing';
import { repeat } from './figures.ts';

export const RANKS_A_HOST = 128;
const ITERATION = 200;

export interface Stall {
  about: string;
  finds: string;
  /** Whether the stall limit has passed when its hosts tell of it. */
  isOverdue?: boolean;
  /** Every rank has to be scripted, which takes minutes for more. */
  largest?: number;
  /** Its ranks are gone. */
  hasEnded?: boolean;
  script: (r: RankScript, rank: number, size: number) => unknown;
  /** Ranks with the same key have the same outline, so only the first is scripted. With none, a rank is always scripted. */
  keyOf: (rank: number, size: number) => string | undefined;
  /** What is the rank's own besides its thread and its place in the world. */
  own?: (outlined: Outlined, size: number) => void;
}

const inReduction = (r: RankScript, comm?: string) =>
  r.collective('MPI_Allreduce', { bytes: 8, site: 'solver.c:88', ...(comm && { comm }) });

/** A periodic grid whose sides are as equal as the size allows. */
function gridOf(size: number): [number, number, number] {
  const sideOf = (count: number, parts: number) => {
    let side = Math.round(count ** (1 / parts));
    while (count % side !== 0) side--;
    return side;
  };
  const z = sideOf(size, 3);
  const y = sideOf(size / z, 2);
  return [size / z / y, y, z];
}

const grids = new Map<number, [number, number, number]>();
function placeOf(rank: number, size: number) {
  const [nx, ny, nz] = grids.get(size) ?? grids.set(size, gridOf(size)).get(size)!;
  const [x, y, z] = [rank % nx, Math.floor(rank / nx) % ny, Math.floor(rank / nx / ny)];
  const at = (dx: number, dy: number, dz: number) =>
    ((x + dx + nx) % nx) + nx * (((y + dy + ny) % ny) + ny * ((z + dz + nz) % nz));
  const edgeOf = (index: number, side: number) => (index === 0 ? 'first' : index === side - 1 ? 'last' : '');
  return {
    neighbour: (way: number) => at((way % 3) - 1, (Math.floor(way / 3) % 3) - 1, Math.floor(way / 9) - 1),
    edges: `${edgeOf(x, nx)} ${edgeOf(y, ny)}`,
    fromMiddle: Math.max(Math.abs(x - (nx >> 1)), Math.abs(y - (ny >> 1)), Math.abs(z - (nz >> 1))),
  };
}

const WAYS = repeat(27, (way) => way).filter((way) => way !== 13);

/** It has completed so many exchanges with its 26 neighbours, and may be in the next. */
function exchange(r: RankScript, rank: number, size: number, done: number, isInNext: boolean): RankScript {
  const { neighbour } = placeOf(rank, size);
  const message = (tag: number, line: number) => ({ tag, bytes: 4096, site: `halo.c:${line}` });
  for (const way of WAYS) r.received(neighbour(way), message(26 - way, 40));
  for (const way of WAYS) r.sent(neighbour(way), message(way, 44));
  for (const row of r.detail.channels.filter(({ sendSite }) => sendSite !== 'ring.c:9'))
    if (row.tag < 27) Object.assign(row, row.sent ? { sent: done, sentAlike: done } : { received: done });
  if (!isInNext) return r;
  for (const way of WAYS) r.irecv(neighbour(way), message(26 - way, 40));
  for (const way of WAYS) r.isend(neighbour(way), message(way, 44));
  for (const request of r.detail.requests) request.order += 52 * done;
  return r.waitall();
}

const hostOf = (rank: number) => Math.floor(rank / RANKS_A_HOST);
const ipOf = (host: number) => `10.${host >> 16}.${(host >> 8) & 255}.${host & 255}`;
const listenerOf = (rank: number) => `${ipOf(hostOf(rank))}:${1024 + (rank % RANKS_A_HOST)}`;
const LOSSY_HOST = 5;

export const stalls: Record<string, Stall> = {
  deadlock: {
    about: 'two deadlock, and the rest wait in a collective',
    finds: 'proven deadlock',
    script: (r, rank) => (rank < 2 ? r.recv(1 - rank) : inReduction(r)),
    keyOf: (rank) => (rank < 2 ? undefined : ''),
  },
  busy: {
    about: 'one computes, and the rest wait in a collective',
    finds: 'suspected rank-busy',
    isOverdue: true,
    script: (r, rank) => rank > 0 && inReduction(r),
    keyOf: (rank) => (rank === 0 ? undefined : ''),
  },
  joined: {
    about: 'the first, on a communicator whose members are joined',
    finds: 'proven deadlock',
    script: (r, rank, size) => {
      r.joinsAt('reversed', size - 1 - rank, size);
      return rank < 2 ? r.recv(1 - rank) : inReduction(r, 'reversed');
    },
    keyOf: (rank) => (rank < 2 ? undefined : ''),
    own: ({ rank, indexes }, size) => void (indexes[2] = size - 1 - rank),
  },
  unlike: {
    about: 'the first, on an irregular mesh, where no two ranks are alike',
    finds: 'proven deadlock',
    largest: 100_000,
    script: (r, rank, size) => {
      // Two ranks are neighbours if they are so far apart, and the lower one's number allows it.
      const isLink = (lower: number, apart: number) =>
        lower >= 0 && lower + apart < size && createHash('md5').update(`${lower} ${apart}`).digest()[0]! < 16;
      for (let apart = 2; apart < 50; apart++)
        for (const peer of [rank - apart, rank + apart])
          if (isLink(Math.min(rank, peer), apart)) r.sent(peer, { tag: 5 }).received(peer, { tag: 5 });
      return rank < 2 ? r.recv(1 - rank) : inReduction(r);
    },
    keyOf: () => undefined,
  },
  cycle: {
    about: 'all are in one cycle of receives',
    finds: 'proven deadlock',
    script: (r, rank, size) => r.recv((rank + 1) % size),
    keyOf: () => '',
  },
  deaths: {
    about: 'one crashes, and the launcher kills the rest',
    finds: 'proven rank-died',
    hasEnded: true,
    script: (r, rank) => {
      const death = {
        how: 'signalled',
        code: null,
        signal: rank === 77 ? 'SIGSEGV' : 'SIGKILL',
        atUs: 1,
      } as const;
      return (rank === 77 ? r : inReduction(r)).is('died').with({ death });
    },
    keyOf: (rank) => (rank === 77 ? undefined : ''),
    own: (outlined) => void (outlined.diedAtUs = 1_000_000 + ((outlined.rank * 7919) % 50_000)),
  },
  halo: {
    about: 'one computes in a halo exchange with 26 neighbours',
    finds: 'suspected rank-busy',
    isOverdue: true,
    // Nothing else holds them together, so each is one exchange ahead of its neighbours nearer to the one.
    script: (r, rank, size) => {
      const { fromMiddle } = placeOf(rank, size);
      return exchange(r, rank, size, ITERATION + Math.max(0, fromMiddle - 1), fromMiddle > 0);
    },
    keyOf: (rank, size) => {
      const { fromMiddle, edges } = placeOf(rank, size);
      return `${fromMiddle} ${edges}`;
    },
  },
  loss: {
    about: "one host's packets are lost in a collective",
    finds: 'suspected peer-unreachable',
    isOverdue: true,
    script: (r, rank, size) => {
      const listening = socketTo(0, {
        state: 'listening',
        localAddress: listenerOf(rank),
        remoteAddress: '',
      });
      const atRest = { retransmits: 0, unacknowledgedBytes: 0 };
      const sockets = [1, 2, 4, 8].map((hosts, index) => {
        const remoteAddress = listenerOf((rank + hosts * RANKS_A_HOST) % size);
        const localAddress = `${ipOf(hostOf(rank))}:${40_000 + 4 * (rank % RANKS_A_HOST) + index}`;
        const isLost = [hostOf(rank), hostOf(rank) + hosts].includes(LOSSY_HOST);
        return socketTo(0, { localAddress, remoteAddress, knock: null, ...(!isLost && atRest) });
      });
      return inReduction(r).with({ sockets: [{ ...listening, ...atRest }, ...sockets] });
    },
    keyOf: (rank) => (hostOf(rank) <= LOSSY_HOST ? undefined : ''),
  },
};

/** A solver's past: a ring of messages, and more collectives than its history holds. */
function scriptOf({ script }: Stall, rank: number, size: number): RankScript {
  const r = new RankScript(rank, size).joins('MPI_COMM_SELF', [{ first: rank, count: 1, stride: 1 }]);
  r.sent((rank + 1) % size, { tag: 99, site: 'ring.c:9' }).received((rank + size - 1) % size, { tag: 99 });
  for (let turn = 0; turn < 7; turn++) r.passed('MPI_Allreduce', { bytes: 8, site: 'solver.c:88' });
  const distinct = [{ call: 'MPI_Allreduce', root: null, bytes: 8, site: 'solver.c:88' }];
  Object.assign(r.detail.communicators[0]!, {
    index: rank,
    sequence: 1000,
    longHistory: { first: 745, distinct, order: repeat(256, () => 0) },
  });
  r.with({
    settings: ['OMPI_MCA_pml=ucx', 'UCX_NET_DEVICES=mlx5_0:1', 'UCX_TLS=rc,sm'],
    callbacks: [callbackOf('ucx', 'peers', true)],
  });
  script(r, rank, size);
  return r;
}

const pidOf = (rank: number) => 4000 + 3 * (rank % RANKS_A_HOST) + ((rank * 7919) % 3);

export class StalledJob {
  readonly hostCount: number;
  readonly #stall: Stall;
  readonly #size: number;
  readonly #firsts = new Map<string, { outlined: Outlined; summary: RankSummary }>();

  constructor(stall: Stall, size: number) {
    this.hostCount = Math.ceil(size / RANKS_A_HOST);
    [this.#stall, this.#size] = [stall, size];
  }

  /** While its ranks run. */
  opening(host: number): string[] {
    const summaries = this.#ranksOf(host).map((rank) =>
      asRunning({
        rank,
        pid: pidOf(rank),
        completed: 9,
        sinceMs: 0,
        setup: 1,
      }),
    );
    const machine = { kernel: '6.1', version: '', hardware: '', drivers: '', firmware: '' };
    const addresses = { addresses: [ipOf(host)], interfaces: [], portChanges: [] };
    return this.#frames([
      { type: 'host', host: '', clockMs: 0, silent: false, machine: { ...machine, ...addresses } },
      { type: 'step', step: stepInfo(this.#size) },
      { type: 'samples', step: '0', host: '', summaries: foldSummaries(summaries), details: [], stacks: [] },
    ]);
  }

  stall(host: number): string[] {
    const ranks = this.#ranksOf(host).map((rank) => this.#rankOf(rank));
    const summaries = foldSummaries(ranks.map(({ summary }) => summary));
    const folds = foldsOf(ranks.map(({ outlined }) => outlined));
    const ending: RunEvent = { type: 'step', step: stepInfo(this.#size, { outcome: 'failed' }) };
    return this.#frames([
      this.#clock,
      { type: 'samples', step: '0', host: '', summaries, details: [], stacks: [] },
      ...folds.map((fold): RunEvent => ({ type: 'outlines', step: '0', host: '', fold })),
      ...(this.#stall.hasEnded ? [ending] : []),
    ]);
  }

  answer(round: number): string[] {
    return this.#frames([this.#clock], round);
  }

  pulled(host: number, { ranks, sought }: FromHub<'pull'>, round: number): string[] {
    const folder = new TableFolder(this.#size);
    folder.take(this.#ranksOf(host).map((rank) => scriptOf(this.#stall, rank, this.#size).detail));
    const { details, folds } = folder.pull(unpackRanks(ranks), sought);
    const outlines = folds.map((fold): RunEvent => ({ type: 'outlines', step: '0', host: '', fold }));
    return this.#frames(
      [{ type: 'samples', step: '0', host: '', summaries: [], details, stacks: [] }, ...outlines],
      round,
    );
  }

  get #clock(): RunEvent {
    return {
      type: 'host',
      host: '',
      clockMs: this.#stall.isOverdue ? STALL_MS : 1500,
      silent: false,
      machine: null,
    };
  }

  #ranksOf(host: number): number[] {
    const first = host * RANKS_A_HOST;
    return repeat(Math.min(RANKS_A_HOST, this.#size - first), (offset) => first + offset);
  }

  #rankOf(rank: number): { outlined: Outlined; summary: RankSummary } {
    const [stall, size] = [this.#stall, this.#size];
    const key = stall.keyOf(rank, size);
    let first = key === undefined ? undefined : this.#firsts.get(key);
    if (!first) {
      const { detail, summary } = scriptOf(stall, rank, size);
      first = { outlined: outlineOf(withOmissions(detail, NOTHING_SOUGHT), size)!, summary };
      if (key !== undefined) this.#firsts.set(key, first);
    }
    const { peer } = first.summary;
    const outlined = {
      ...first.outlined,
      rank,
      tids: [pidOf(rank)],
      indexes: first.outlined.indexes.with(0, rank),
    };
    if (key !== undefined) stall.own?.(outlined, size);
    const own = {
      rank,
      pid: pidOf(rank),
      peer: peer === null ? null : (peer + rank - first.summary.rank) % size,
    };
    return { outlined, summary: { ...first.summary, ...own } };
  }

  #frames(events: RunEvent[], answered = 0): string[] {
    return batchOf(META.id, events, { seq: 0, answered, wantsStored: false }).map(encodeMessage);
  }
}
