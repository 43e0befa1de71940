import type { Coordinator } from '@rankwatch/coordinator';
import { infoOf, isLost, isOpen, verdictOf, type RunEnd, type SiteOrigin } from '@rankwatch/core';
import type { JobList, Jobs } from './job-list.ts';
import type { ListedJob } from './listed-job.ts';

/** Where no scheduler tells of a run's end, it has ended once it has had no step for this long. */
const IDLE_MS = { step: 2000, job: 60_000 };
const LOST_MS = 600_000;
/** For hosts that come late with a job that was short, or that ended while the hub was down. */
const LAST_REPORTS_MS = 8000;
/** Most jobs end with their last step, so Slurm is asked more often just then. */
const LIKELY_END_MS = 10_000;
const SHORT_RUN_MS = 600_000;

const FAILED = ['FAILED', 'OUT_OF_MEMORY', 'NODE_FAIL'];

/** Follows a site's run to the end of its job. The run's coordinator knows only of its steps. */
export class FollowedJob {
  readonly live: Coordinator;
  readonly origin: SiteOrigin;
  /** The hosts that have opened it on this hub. */
  readonly heard = new Set<string>();
  readonly #jobs: JobList;
  /** A list that is older may be from before the job. */
  readonly #sinceAt = performance.now();
  #listed: ListedJob | undefined;
  #idleMs = 0;
  #lostMs = 0;
  /** Set once its agents have been let go. With no end, its steps tell how it went. */
  #ending: { end: RunEnd | undefined; waitedMs: number } | undefined;

  constructor(live: Coordinator, origin: SiteOrigin, jobs: JobList) {
    this.live = live;
    this.origin = origin;
    this.#jobs = jobs;
  }

  get isEnding(): boolean {
    return this.#ending !== undefined;
  }

  get wantsNews(): boolean {
    const mayHaveEnded = (this.#idleMs > 0 && this.#idleMs < LIKELY_END_MS) || this.live.isFrozen;
    return (
      this.origin.jobId !== null && !this.#ending && (mayHaveEnded || this.#jobs.askedAt < this.#sinceAt)
    );
  }

  /** Nothing if the job is not listed, or is another user's, or has been requeued since. */
  findIn(jobs: Jobs | undefined): ListedJob | undefined {
    const listed = jobs?.get(this.origin.jobId ?? '');
    const { restarts = listed?.job.restarts } = this.live.run.job ?? {};
    return listed?.uid === this.origin.uid && listed.job.restarts === restarts ? listed : undefined;
  }

  /** While a job is completing, Slurm does not say why. A requeued job is pending, and so is not listed. */
  async isCancelled(): Promise<boolean> {
    while (this.origin.jobId !== null && !this.live.run.end) {
      const jobs = await this.#jobs.fresh();
      const listed = this.findIn(jobs);
      if (!listed) return jobs !== undefined && this.#listed !== undefined;
      if (listed.state !== 'COMPLETING') return endOf(listed)?.outcome === 'aborted';
    }
    return false;
  }

  /** After each query that succeeded. */
  hear(jobs: Jobs): void {
    if (this.origin.jobId === null || this.#ending) return;
    const listed = this.findIn(jobs);
    if (listed) {
      if (listed === this.#listed) return;
      this.#listed = listed;
      if (JSON.stringify(listed.job) !== JSON.stringify(this.live.run.job))
        this.live.apply({ type: 'job', job: listed.job });
      const end = endOf(listed);
      if (end) this.#beginEnd(end);
    } else if (this.#isGoneFrom(jobs)) {
      const isRequeued = this.#listed !== undefined || jobs.get(this.origin.jobId)?.uid === this.origin.uid;
      this.#beginEnd(isRequeued ? { outcome: 'aborted', exitCode: null, endedAt: Date.now() } : undefined);
    }
  }

  tick(elapsedMs: number): void {
    const { run, reporters } = this.live;
    const steps = [...run.steps.values()];
    this.#idleMs = steps.some(({ outcome }) => outcome === null) ? 0 : this.#idleMs + elapsedMs;
    this.#lostMs = isLost(run) ? this.#lostMs + elapsedMs : 0;
    if (!this.#ending) {
      const idleMs = this.origin.jobId === null && steps.length > 0 ? IDLE_MS.step : IDLE_MS.job;
      const isOver = this.#idleMs >= idleMs || this.#lostMs >= LOST_MS;
      return void (isOver && run.job?.restarts === undefined && this.#beginEnd(undefined));
    }
    this.#ending.waitedMs += elapsedMs;
    if (run.hosts.every(({ silent }) => !silent)) this.#withdrawSilence();
    const isWhole =
      reporters.count === 0 &&
      run.hosts.every(({ name }) => this.heard.has(name)) &&
      steps.length > 0 &&
      steps.every(({ ranks }) => ranks.reported.length === ranks.size);
    if (isWhole || this.#ending.waitedMs >= LAST_REPORTS_MS)
      this.#end(this.#ending.end ?? this.#endBySteps());
  }

  /** A job that Slurm has never shown, as under PrivateData, ends by its steps. */
  #isGoneFrom(jobs: Jobs): boolean {
    const isNews = this.#jobs.askedAt >= this.#sinceAt && this.live.run.job?.restarts !== undefined;
    return isNews && jobs.get(this.origin.jobId ?? '')?.state !== 'COMPLETING';
  }

  /** Nothing is diagnosed once the job has ended, but an agent that comes back shows that its host was not at fault. */
  #withdrawSilence(): void {
    for (const finding of this.live.run.findings.filter(
      (each) => isOpen(each) && each.kind === 'host-silent',
    ))
      this.live.apply({
        type: 'finding',
        finding: { ...finding, status: 'withdrawn', withdrawnAt: Date.now() },
      });
  }

  #beginEnd(end: RunEnd | undefined): void {
    this.#ending = { end, waitedMs: 0 };
    if (end?.outcome === 'aborted') this.live.freeze('signal');
    this.live.release(false);
  }

  #endBySteps(): RunEnd {
    const outcomes = [...this.live.run.steps.values()].map(({ outcome }) => outcome);
    const outcome = outcomes.includes('failed')
      ? 'failed'
      : outcomes.every((each) => each === 'finished')
        ? 'finished'
        : 'aborted';
    return { outcome, exitCode: null, endedAt: Date.now() };
  }

  /** Most of a site's jobs are short and healthy, and keep only their totals. */
  #end(end: RunEnd): void {
    const { live } = this;
    const { run } = live;
    live.end(end);
    const isShort = end.endedAt - run.meta.startedAt < SHORT_RUN_MS;
    if (isShort && run.findings.length + run.advisories.length === 0 && verdictOf(run).tone === 'healthy')
      for (const step of run.steps.values())
        live.apply({ type: 'step', step: { ...infoOf(step), isTotalsOnly: true } });
  }
}

function endOf({ state, exitCode, endedAt }: ListedJob): RunEnd | undefined {
  const outcome = state === 'COMPLETED' ? 'finished' : FAILED.includes(state) ? 'failed' : 'aborted';
  return endedAt === null ? undefined : { outcome, exitCode, endedAt };
}
