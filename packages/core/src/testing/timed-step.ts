/** A scripted step whose hosts send time readings, with the noise of sampling. For tests and simulations only. */
import { adviseOnTime, reconcileAdvisories } from '../advisories/advise.ts';
import { groupBy, remember } from '../collections/memo.ts';
import { isOfTime, packAdvisory, type Advice } from '../model/advisory.ts';
import type { FoldedReading } from '../model/folded-reading.ts';
import { packRanks } from '../model/rank-runs.ts';
import { timeCounters, type TimeCounter, type TimeReading } from '../model/time-reading.ts';
import { ReadingFolder } from '../time/reading-folder.ts';
import { StepTime } from '../time/step-time.ts';
import { timeEvents } from '../time/time-events.ts';
import { finish } from '../time/work.ts';
import { seededRandom } from './histories.ts';
import { requireFirstLinesSuffice } from './first-lines.ts';
import { ScriptedStep } from './scripted-step.ts';

export const READ_EVERY_MS = 2000;
const SAMPLES_PER_READING = 100;

export interface Behaviour {
  /** The true share. The rest is spent blocked. */
  useful: number;
  /** Its useful time follows empty polls. */
  isAfterPoll?: boolean;
  callsPerSecond?: number;
  site?: string;
  /** What counters gain in a second, in place of what a rank that spins on a processor of its own has. */
  perSecond?: Partial<Record<TimeCounter, number>>;
}

/** A number is the useful share. */
export type Behaviours = (rank: number) => Behaviour | number;

const chances = new Map<number, number[]>();

/** The binomial distribution of a reading's useful samples, summed up to each count. */
function chancesOfAtMost(share: number): number[] {
  let [ways, sum] = [1, 0];
  return Array.from({ length: SAMPLES_PER_READING + 1 }, (_, hits) => {
    sum += ways * share ** hits * (1 - share) ** (SAMPLES_PER_READING - hits);
    ways *= (SAMPLES_PER_READING - hits) / (hits + 1);
    return hits === SAMPLES_PER_READING ? 1 : sum;
  });
}

export class TimedStep extends ScriptedStep {
  time: StepTime;
  /** Changes each reading on its way. */
  amend: (reading: TimeReading, host: string) => TimeReading = (reading) => reading;
  /** Hosts with up to this many ranks send every rank's counters. It must be set before the first reading. */
  fewRanks: number | undefined;
  readonly #folders = new Map<string, ReadingFolder>();
  readonly #random: () => number;
  readonly #counts: Map<TimeCounter, Float64Array>;
  readonly #ranksOf: Map<string | undefined, number[]>;

  constructor(size: number, hostCount = 1, seed = 1) {
    super(size, hostCount);
    this.#random = seededRandom(seed);
    this.#counts = new Map(timeCounters.map((name) => [name, new Float64Array(size)]));
    this.#ranksOf = groupBy(this.ranks.keys(), (rank) => this.hosts[rank % hostCount]);
    this.time = new StepTime(this.report().step);
  }

  /** Does what a coordinator does after each round of readings. */
  pass(seconds: number, behaviours: Behaviours): this {
    for (let passedMs = 0; passedMs < seconds * 1000; passedMs += READ_EVERY_MS) {
      for (const rank of this.ranks) rank.sinceMs = this.clockMs + READ_EVERY_MS;
      this.advance(READ_EVERY_MS).read(behaviours);
      for (const advisory of reconcileAdvisories(this.step, this.advice(), this.clockMs, isOfTime))
        this.apply({ type: 'advisory', advisory: packAdvisory(advisory) });
      for (const event of timeEvents(this.time, READ_EVERY_MS)) this.apply(event);
    }
    return this;
  }

  /** One round of readings, and nothing else. */
  read(behaviours: Behaviours, hosts = this.hosts): this {
    for (const host of hosts) this.time.take(host, this.readingOf(host, behaviours));
    return this;
  }

  advice(): Advice[] {
    const advice = finish(adviseOnTime(this.time));
    advice.forEach(requireFirstLinesSuffice);
    return advice;
  }

  /** Each as `open rank-slow 2`. */
  advisories(): string[] {
    return this.run.advisories.map(({ status, kind, culprits }) =>
      `${status} ${kind} ${culprits.join()}`.trim(),
    );
  }

  readingOf(host: string, behaviours: Behaviours): FoldedReading {
    const ranks = this.#ranksOf.get(host) ?? [];
    const places = ranks.map((rank) => this.#sample(rank, behaviours(rank)));
    const counters = [...this.#counts].map(([name, counts]) => [name, ranks.map((rank) => counts[rank])]);
    const reading: TimeReading = {
      spanMs: READ_EVERY_MS,
      ranks: packRanks(ranks),
      // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- It has every counter.
      counters: Object.fromEntries(counters) as TimeReading['counters'],
      gauges: {
        mpiThreads: ranks.map(() => 1),
        busyThreads: ranks.map(() => 1),
        cpus: ranks.map((_, index) => `${index}`),
        residentKiB: ranks.map(() => 65_536),
      },
      places: [...groupBy(places, ({ site }) => site)].map(([site, own]) => {
        const afterMs = own.reduce((sum, { useful }) => sum + useful * READ_EVERY_MS, 0);
        return { call: 'MPI_Allreduce', site, afterMs, waitingMs: own.length * READ_EVERY_MS - afterMs };
      }),
    };
    return remember(this.#folders, host, () => new ReadingFolder(this.fewRanks)).fold(
      this.amend(reading, host),
    );
  }

  #sample(rank: number, given: Behaviour | number): { site: string; useful: number } {
    const behaviour = typeof given === 'number' ? { useful: given } : given;
    const { useful, isAfterPoll, callsPerSecond = 10, site = 'solve.c:10', perSecond } = behaviour;
    const draw = this.#random();
    const hits = remember(chances, useful, () => chancesOfAtMost(useful)).findIndex(
      (chance) => draw < chance,
    );
    const gains: Behaviour['perSecond'] = {
      outside: isAfterPoll ? 0 : (hits * 1000) / READ_EVERY_MS,
      afterPoll: isAfterPoll ? (hits * 1000) / READ_EVERY_MS : 0,
      blocked: ((SAMPLES_PER_READING - hits) * 1000) / READ_EVERY_MS,
      runningMs: 1000,
      calls: callsPerSecond,
      procMs: 1000,
      cpuMs: 1000,
      ...perSecond,
    };
    for (const [name, counts] of this.#counts)
      counts[rank] = (counts[rank] ?? 0) + ((gains[name] ?? 0) * READ_EVERY_MS) / 1000;
    return { site, useful: hits / SAMPLES_PER_READING };
  }
}
