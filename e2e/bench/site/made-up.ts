/** What a real agent would read of its host and its ranks. The program exchanges a halo with four neighbours, and then reduces. */
import {
  blankReading,
  bucketOf,
  noActivity,
  ReadingFolder,
  type Activity,
  type ActivityRequest,
  type FoldedReading,
  type Inventory,
  type Machine,
  type RankSummary,
  type Stack,
  type TimeReading,
} from '@rankwatch/core';
import { RankScript, WORLD } from '@rankwatch/core/testing';
import type { Trouble } from './orders.ts';

export const LIBRARY = 'Simulated MPI';
export const MOUNT = { point: '/scratch', type: 'lustre', source: '10.1.0.1@o2ib:/scratch' };
const KERNEL = '5.14.0-simulated';
const NEIGHBOURS = [1, -1, 2, -2];
const HALO = { tag: 1, bytes: 65_536, site: 'halo.c:190' };
const REDUCTION = { bytes: 8, site: 'solver.c:88' };
const PLACES = [
  { call: 'MPI_Send', site: HALO.site },
  { call: 'MPI_Recv', site: 'halo.c:195' },
  { call: 'MPI_Allreduce', site: REDUCTION.site },
];
const TURNS_PER_MS = 0.1;
const CALLS_PER_TURN = 2 * NEIGHBOURS.length + 1;
const USEFUL = 0.8;
const SAMPLES_PER_MS = 0.02;

export function inventoryOf(cores: number): Inventory {
  const errors = { symbol_error: 0, link_downed: 0, port_rcv_errors: 0, port_xmit_discards: 0 };
  const netErrors = { rx_errors: 0, tx_errors: 0, rx_dropped: 0, tx_dropped: 0 };
  return {
    cores,
    memoryBytes: 2 ** 38,
    kernel: KERNEL,
    mpiLibraries: [LIBRARY],
    providers: ['shm', 'tcp', 'verbs'],
    ports: [
      { name: 'eth0', kind: 'net', state: 'up', rateMbps: 25_000, mtu: 1500, errors: netErrors },
      { name: 'mlx5_0:1', kind: 'rdma', state: 'active', rateMbps: 200_000, mtu: 4096, errors },
    ],
  };
}

export function machineOf(host: number, trouble?: Trouble): Machine {
  const ip = `10.2.${host >> 8}.${host & 255}`;
  return {
    kernel: KERNEL,
    version: 'simulated',
    hardware: '2 x Simulated 32-core processor, 1 x simulated adapter',
    drivers: 'mlx5_core 24.04',
    firmware: '20.41.1000',
    addresses: [ip],
    interfaces: [{ name: 'eth0', ip }],
    portChanges: trouble?.kind === 'switch' ? ['mlx5_0:1 went down'] : [],
  };
}

const callsBy = (clockMs: number): number => Math.floor(clockMs * TURNS_PER_MS) * CALLS_PER_TURN;

/** No two ranks have made the same number of calls, and each is somewhere else at every sample. */
export function busySummary(rank: number, size: number, clockMs: number): RankSummary {
  const [isInCall, place] = [Math.random() > USEFUL, PLACES[Math.floor(Math.random() * PLACES.length)]!];
  const isHalo = place.site !== REDUCTION.site;
  const completed = 1 + callsBy(clockMs) + (rank % CALLS_PER_TURN);
  return {
    rank,
    pid: 1000 + rank,
    state: isInCall ? 'waiting' : 'computing',
    ops: 2 * completed + (isInCall ? 1 : 0),
    completed,
    sinceMs: clockMs,
    call: place.call,
    peer: isHalo ? (rank + 1) % size : null,
    tag: isHalo ? HALO.tag : null,
    bytes: (isHalo ? HALO : REDUCTION).bytes,
    site: place.site,
    setup: 1,
  };
}

type Why = Trouble | 'finished' | 'between calls';
type Standing = Pick<RankScript, 'summary' | 'detail'>;

/** Ranks that have stood since then. Scripting each would take most of a simulator's time, so like ones are copies. */
export function standingRanks(ranks: number[], size: number, sinceMs: number, why: Why): Standing[] {
  const culprit = typeof why === 'object' && why.kind === 'straggler' ? why.culprit : -1;
  const model = ranks.find((rank) => rank !== culprit)!;
  const { summary, detail } = standingRank(model, size, sinceMs, why);
  return ranks.map((rank) => {
    if (rank === culprit) return standingRank(rank, size, sinceMs, why);
    const channels = detail.channels.map((row) => ({
      ...row,
      peer: (row.peer + rank - model + size) % size,
    }));
    return { summary: { ...summary, rank, pid: 1000 + rank }, detail: { ...detail, rank, channels } };
  });
}

function standingRank(rank: number, size: number, sinceMs: number, why: Why): RankScript {
  const ops = 2 * (callsBy(sinceMs) + 2 * CALLS_PER_TURN);
  const script = new RankScript(rank, size).with({ library: LIBRARY, settings: ['UCX_TLS=rc,sm'], ops });
  script.sinceMs = sinceMs;
  for (const offset of NEIGHBOURS) {
    const peer = (rank + 2 * size + offset) % size;
    script.sent(peer, HALO).received(peer, HALO);
  }
  if (why === 'finished') return script.is('finished');
  if (why === 'between calls' || why.kind === 'mount') return script;
  const isCulprit = why.kind === 'straggler' && why.culprit === rank;
  return isCulprit ? script : script.collective('MPI_Allreduce', REDUCTION);
}

export function blockedOnMount(jobId: string, isOverdue: boolean) {
  const call = { tid: 1, name: 'write', file: `${MOUNT.point}/${jobId}/restart.dat`, holder: null };
  return { blocked: { tid: 1, call, child: null, mount: MOUNT, isOverdue }, systemCalls: [call] };
}

export function stackOf({ rank, ops, call }: RankSummary, clockMs: number): Stack {
  const library = call ? ['poll_queue', 'progress', 'wait_for_request', 'reduce', call] : [];
  const own = [call ? 'residual' : 'checkpoint', 'iterate', 'solve', 'main'];
  const frames = [
    ...library.map((name) => ({ name, module: 'libmpi.so.40', source: null })),
    ...own.map((name, index) => ({ name, module: 'solver', source: `solver.c:${88 + 40 * index}` })),
  ];
  return { rank, ops, clockMs, threads: [{ tid: 1, frames }], problem: null };
}

/** Every message that was sent has been received. */
export function activityOf(
  { round, countsMessages }: ActivityRequest,
  ranks: number[],
  size: number,
  clockMs: number,
): Activity {
  const totals = new Map<number, [number, number, number]>();
  const messages = NEIGHBOURS.length * Math.floor(clockMs * TURNS_PER_MS);
  for (const rank of countsMessages ? ranks : []) {
    const bucket = bucketOf({ comm: WORLD, tag: HALO.tag }, rank, size);
    const count = (totals.get(bucket)?.[1] ?? 0) + messages;
    totals.set(bucket, [bucket, count, count]);
  }
  return { ...noActivity(round), totals: [...totals.values()] };
}

/** The time of a host's ranks, with the noise of sampling. */
export class MadeUpTime {
  readonly #blank: TimeReading;
  readonly #folder = new ReadingFolder();
  #last: TimeReading['counters'];

  constructor(ranks: number[]) {
    const blank = blankReading(ranks);
    const each = <Value>(make: (index: number) => Value) => ranks.map((_, index) => make(index));
    const gauges = {
      mpiThreads: each(() => 1),
      busyThreads: each(() => 1),
      cpus: each(String),
      residentKiB: each(() => 1_800_000 + Math.floor(Math.random() * 50_000)),
    };
    const allowed = `0-${ranks.length - 1}`;
    const processors = {
      allowed,
      idle: '',
      otherLoad: 0.01,
      clockMHz: 2450,
      thermalThrottles: 0,
      swapInsPerSecond: 0,
    };
    this.#blank = { ...blank, gauges, processors };
    this.#last = blank.counters;
  }

  read(spanMs: number, isMoving: boolean): FoldedReading {
    const last = this.#last;
    const samples = Math.round(spanMs * SAMPLES_PER_MS);
    // The sum of three uniform numbers is near enough to a normal one, and has a deviation of a half.
    const noise = () => 2 * (Math.random() + Math.random() + Math.random() - 1.5);
    const deviation = Math.sqrt(samples * USEFUL * (1 - USEFUL));
    const useful = last.outside.map(() =>
      isMoving ? Math.max(0, Math.min(samples, Math.round(samples * USEFUL + deviation * noise()))) : 0,
    );
    const counters = (this.#last = {
      ...last,
      outside: last.outside.map((count, index) => count + useful[index]!),
      blocked: last.blocked.map((count, index) => count + samples - useful[index]!),
      runningMs: last.runningMs.map((ms) => ms + spanMs),
      calls: last.calls.map((count) => count + (isMoving ? callsBy(spanMs) : 0)),
      procMs: last.procMs.map((ms) => ms + spanMs),
      cpuMs: last.cpuMs.map((ms) => ms + spanMs - Math.floor(Math.random() * 20)),
      runQueueMs: last.runQueueMs.map((ms) => ms + Math.floor(Math.random() * 10)),
    });
    const shareMs = (spanMs * useful.length) / PLACES.length;
    const afterMs = isMoving ? Math.round(USEFUL * shareMs) : 0;
    const places = PLACES.map((place) => ({ ...place, afterMs, waitingMs: Math.round(shareMs) - afterMs }));
    const traffic = { bytes: isMoving ? spanMs * 1e6 : 0, waitTicks: 0, retries: 0, errors: 0 };
    const ports = [{ name: 'mlx5_0:1', kind: 'rdma' as const, rateMbps: 200_000, spanMs, ...traffic }];
    return this.#folder.fold({ ...this.#blank, spanMs, counters, places, ports }, false);
  }
}
