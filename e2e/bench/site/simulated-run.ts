import {
  createSiteRunMeta,
  HostReport,
  ReportPace,
  SamplePace,
  type ReportedRun,
  type RunMessage,
} from '@rankwatch/agent';
import {
  isInsideMpi,
  unpackRanks,
  type ActivityRequest,
  type RankDetail,
  type RankSummary,
  type RunState,
} from '@rankwatch/core';
import { stepInfo } from '@rankwatch/core/testing';
import * as madeUp from './made-up.ts';
import { hostName, type PlayedJob, type Trouble } from './orders.ts';

const STEP = '0';
const COMMAND = ['./solver', '--input', 'mesh.h5'];
/** As the agent's `TimeReader` has them. */
const READING = { earlyEveryMs: 4500, earlyForMs: 60_000, laterEveryMs: 9000 };
/** The agent takes one stack after another, and sends each as it has it. */
const STACK_MS = 300;

/** What the ranks have done since the sample that first saw them stand. */
interface Standstill {
  trouble: Trouble;
  sinceMs: number;
  samples: number;
  summaries: RankSummary[];
  details?: RankDetail[];
  isOverdue?: boolean;
}

/** One host's part of a job: made-up ranks behind the site agent's own report and paces. */
export class SimulatedRun implements ReportedRun {
  readonly sends = 'report';
  readonly run: RunState;
  readonly job: PlayedJob;
  readonly reportPace: ReportPace;
  /** The hub has it, on the present connection. */
  isOpened = false;
  isReleased = false;
  /** How far it had got when the hub was to confirm it. */
  awaitedSeq: number | undefined;
  /** By its agent's clock. */
  dueAt = 0;
  readonly #host: number;
  readonly #report: HostReport;
  readonly #pace: SamplePace;
  readonly #flush: () => void;
  readonly #ranks: number[];
  readonly #size: number;
  readonly #time: madeUp.MadeUpTime;
  readonly #startedAt = performance.now();
  #hubRun: string | null = null;
  #trouble: Trouble | null = null;
  #standstill: Standstill | undefined;
  #request: ActivityRequest | undefined;
  #readAtMs = 0;
  #isSampling = true;
  #wasStanding = false;

  constructor(job: PlayedJob, host: number, flush: () => void) {
    const meta = createSiteRunMeta();
    [this.job, this.#host, this.#flush] = [job, host, flush];
    this.#report = new HostReport(meta, hostName(host));
    this.run = this.#report.run;
    this.#pace = new SamplePace(this.run.meta, true);
    this.reportPace = new ReportPace(this.run, this.#pace);
    this.#size = job.hosts * job.ranksPerHost;
    const first = (host - job.firstHost) * job.ranksPerHost;
    this.#ranks = Array.from({ length: job.ranksPerHost }, (_, index) => first + index);
    this.#time = new madeUp.MadeUpTime(this.#ranks);
    this.#report.putHost(0, madeUp.machineOf(host));
    this.#putStep(null);
    // One rank's tables tell of the library and its settings.
    const details = madeUp.standingRanks([first], this.#size, 0, 'between calls').map(({ detail }) => detail);
    this.#report.putSamples(STEP, { summaries: this.#busySummaries(0), details });
  }

  get answers() {
    return this.#report.answers;
  }

  get readings() {
    return this.#report.readings;
  }

  get opening() {
    const { uid, user, jobId } = this.job;
    return {
      meta: { ...this.run.meta, command: COMMAND },
      site: { uid, user, jobId, world: null, hubRun: this.#hubRun },
    };
  }

  onOpened(): void {
    this.isOpened = true;
  }

  /** The agent learns of it at its next sample. */
  stall(trouble: Trouble | null): void {
    [this.#trouble, this.#standstill] = [trouble, undefined];
  }

  /** As a real agent's last look does, it reads every rank's tables. */
  finish(): void {
    if (!this.#isSampling) return;
    const clockMs = this.#advanceClock();
    const ranks = madeUp.standingRanks(this.#ranks, this.#size, clockMs, 'finished');
    const [summaries, details] = [ranks.map(({ summary }) => summary), ranks.map(({ detail }) => detail)];
    this.#report.putSamples(STEP, { summaries, details });
    this.#read(clockMs);
    this.#putStep('finished');
    this.#isSampling = false;
    this.#flush();
  }

  obey(message: RunMessage): void {
    if (message.type === 'observe') this.#sample(true);
    else if (message.type === 'activity') this.#request = message.request;
    else if (message.type === 'pull') this.#report.pull(message);
    else if (message.type === 'stacks') this.#takeStacks(unpackRanks(message.ranks));
    else if (message.type === 'assigned') {
      this.#hubRun = message.hubRun;
      this.run.meta.stallAfterMs = message.stallAfterMs;
    } else if (message.type === 'freeze' || message.type === 'release') {
      this.#sample(true);
      this.#isSampling = false;
      this.isReleased ||= message.type === 'release';
      this.#flush();
    }
  }

  /** Samples, and settles when it does so next. A sample of moving ranks that the next would replace unsent is not made up. */
  takeTurn(now: number): void {
    const isSeen = this.#trouble !== null || this.#wasStanding || this.reportPace.isHeartbeatDue(now);
    if (isSeen) this.#sample(false);
    const { sinceMs = this.#report.clockMs, trouble } = this.#standstill ?? {};
    const restMs = this.#pace.restMs(
      this.#report.clockMs - sinceMs,
      trouble !== undefined && trouble.kind !== 'mount',
    );
    this.dueAt = (Math.floor(now / restMs) + 1) * restMs;
  }

  #advanceClock(): number {
    const clockMs = Math.round(performance.now() - this.#startedAt);
    this.#report.putHost(clockMs);
    return clockMs;
  }

  #sample(isRound: boolean): void {
    if (!this.#isSampling) return;
    const clockMs = this.#advanceClock();
    this.#pace.beginSample(this.#ranks.length);
    this.#wasStanding = this.#trouble !== null;
    if (this.#trouble) this.#sampleStanding(this.#trouble, clockMs, isRound);
    else this.#report.putSamples(STEP, { summaries: this.#busySummaries(clockMs) });
    const everyMs = clockMs < READING.earlyForMs ? READING.earlyEveryMs : READING.laterEveryMs;
    if (clockMs - this.#readAtMs >= everyMs && !this.readings.has(STEP)) this.#read(clockMs);
    if (this.#request)
      this.answers.set(STEP, madeUp.activityOf(this.#request, this.#ranks, this.#size, clockMs));
    this.#request = undefined;
  }

  /** What has not changed is put only once, since the report would drop it. */
  #sampleStanding(trouble: Trouble, clockMs: number, isRound: boolean): void {
    const scripts = (sinceMs: number) => madeUp.standingRanks(this.#ranks, this.#size, sinceMs, trouble);
    if (!this.#standstill) {
      const summaries = scripts(clockMs).map(({ summary }) => summary);
      this.#standstill = { trouble, sinceMs: clockMs, samples: 0, summaries };
    }
    const standstill = this.#standstill;
    // The first sample finds that they have moved, and only the second that they stand.
    if (++standstill.samples <= 2) this.#report.putSamples(STEP, { summaries: standstill.summaries });
    const quietMs = clockMs - standstill.sinceMs;
    const { stallAfterMs, tablesAfterMs } = this.#pace;
    const isWaiting = standstill.summaries.some(({ state }) => isInsideMpi(state));
    const isOverdue = quietMs >= stallAfterMs;
    const isDue = isWaiting ? isRound || quietMs >= tablesAfterMs : quietMs >= stallAfterMs / 2;
    if (!isDue || (standstill.details && (isWaiting || standstill.isOverdue === isOverdue))) return;
    standstill.details ??= scripts(standstill.sinceMs).map(({ detail }) => detail);
    standstill.isOverdue = isOverdue;
    const blocked = trouble.kind === 'mount' && madeUp.blockedOnMount(this.job.jobId, isOverdue);
    const details = blocked
      ? standstill.details.map((detail) => ({ ...detail, ...blocked }))
      : standstill.details;
    this.#report.putSamples(STEP, { summaries: standstill.summaries, details });
    this.#report.putHost(clockMs, madeUp.machineOf(this.#host, trouble));
  }

  #busySummaries(clockMs: number): RankSummary[] {
    return this.#ranks.map((rank) => madeUp.busySummary(rank, this.#size, clockMs));
  }

  #read(clockMs: number): void {
    this.#report.readings.set(STEP, this.#time.read(clockMs - this.#readAtMs, this.#trouble === null));
    this.#readAtMs = clockMs;
  }

  #putStep(outcome: 'finished' | null): void {
    const key = `slurm ${this.job.jobId}.0`;
    this.#report.putStep(stepInfo(this.#size, { key, library: madeUp.LIBRARY, command: COMMAND, outcome }));
  }

  #takeStacks(ranks: number[]): void {
    const own = ranks.filter((rank) => rank >= this.#ranks[0]! && rank <= this.#ranks.at(-1)!);
    const take = (rank: number): void => {
      if (!this.#isSampling) return;
      const summary = this.run.steps.get(STEP)!.ranks.get(rank);
      this.#report.putSamples(STEP, { stacks: [madeUp.stackOf(summary, this.#report.clockMs)] });
      this.#flush();
    };
    own.forEach((rank, index) => setTimeout(take, (index + 1) * STACK_MS, rank));
  }
}
