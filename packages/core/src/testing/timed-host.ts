/** One host's time readings as a site agent sends them, with every part and the noise of sampling. For simulations only. */
import type { FoldedReading } from '../model/folded-reading.ts';
import { blankReading, type TimeCounter, type TimeReading } from '../model/time-reading.ts';
import { ReadingFolder } from '../time/reading-folder.ts';
import { seededRandom } from './histories.ts';

const SAMPLE_EVERY_MS = 20;
const PORTS_EVERY_MS = 30_000;
/** Of the time in MPI, the part in calls that return by themselves. */
const LOCAL = 0.02;
const CALLS = ['MPI_Allreduce', 'MPI_Waitall', 'MPI_Bcast', 'MPI_Recv'];
const PLACES = 8;

export class TimedHost {
  readonly #ranks: readonly number[];
  readonly #random: () => number;
  readonly #folder = new ReadingFolder();
  readonly #reading: TimeReading;
  #sincePortsMs = 0;

  constructor(ranks: readonly number[], seed = 1) {
    this.#ranks = ranks;
    this.#random = seededRandom(seed);
    this.#reading = {
      ...blankReading(ranks),
      gauges: {
        mpiThreads: ranks.map(() => 1),
        busyThreads: ranks.map(() => 1),
        cpus: ranks.map((_, index) => `${index}`),
        residentKiB: ranks.map(() => 900_000 + Math.round(20_000 * this.#random())),
      },
      processors: {
        allowed: `0-${ranks.length - 1}`,
        idle: '',
        otherLoad: 0.02,
        clockMHz: 2450,
        thermalThrottles: 0,
        swapInsPerSecond: null,
      },
    };
  }

  /** `usefulOf` gives each rank's true share. With `callsPerSecond` of 0 they stand still. */
  read(spanMs: number, usefulOf: (rank: number) => number = () => 0.8, callsPerSecond = 200): FoldedReading {
    const { counters } = this.#reading;
    const samples = Math.round(spanMs / SAMPLE_EVERY_MS);
    let usefulMs = 0;
    this.#ranks.forEach((rank, index) => {
      const add = (name: TimeCounter, amount: number): void =>
        void (counters[name][index] = (counters[name][index] ?? 0) + Math.round(amount));
      const outside = this.#hits(samples, usefulOf(rank));
      const local = callsPerSecond > 0 ? this.#hits(samples - outside, LOCAL) : 0;
      const queuedMs = (this.#random() * spanMs) / 500;
      usefulMs += outside * SAMPLE_EVERY_MS;
      add('outside', outside);
      add('local', local);
      add('blocked', samples - outside - local);
      add('runningMs', spanMs);
      add('calls', (callsPerSecond * spanMs * (rank % 8 === 0 ? 0.8 : 1)) / 1000);
      add('procMs', spanMs);
      add('cpuMs', spanMs - queuedMs);
      add('runQueueMs', queuedMs);
    });
    const waitingMs = Math.max(0, this.#ranks.length * spanMs - usefulMs);
    const places = Array.from({ length: PLACES }, (_, index) => ({
      call: CALLS[index % CALLS.length] ?? '',
      site: `solver.c:${100 + 40 * index}`,
      waitingMs: Math.round(waitingMs / 2 ** (index + 1)),
      afterMs: Math.round(usefulMs / 2 ** (index + 1)),
    }));
    return this.#folder.fold({ ...this.#reading, spanMs, places, ...this.#traffic(spanMs) });
  }

  #traffic(spanMs: number): Pick<TimeReading, 'sockets' | 'ports'> {
    const bytesIn = (ms: number): number => Math.round(ms * 1e5 * (1 + this.#random() / 10));
    const bytes = bytesIn(spanMs);
    const others = { bytes, busyMs: Math.round(spanMs / 50), backlogLooks: 0 };
    const looks = Math.ceil(spanMs / 2500);
    const sockets = { spanMs, looks, ownQueueLooks: 0, bytes, retransmits: 0, others, links: [] };
    const portMs = (this.#sincePortsMs += spanMs);
    if (portMs < PORTS_EVERY_MS) return { sockets };
    this.#sincePortsMs = 0;
    const counts = { spanMs: portMs, bytes: bytesIn(portMs), waitTicks: 0, retries: 0, errors: 0 };
    return { sockets, ports: [{ name: 'eth0', kind: 'net', rateMbps: 100_000, ...counts }] };
  }

  /** Near enough to binomial: three uniform draws stand for a normal one. */
  #hits(samples: number, share: number): number {
    const normal = 2 * (this.#random() + this.#random() + this.#random() - 1.5);
    const hits = samples * share + normal * Math.sqrt(samples * share * (1 - share));
    return Math.min(samples, Math.max(0, Math.round(hits)));
  }
}
