/** Jobs of a site, as a hub comes to hold them. Their ranks are made up, and their hosts' clocks follow `Date`. */
import {
  ageOf,
  applyEvent,
  createRunState,
  jobSchema,
  packRanks,
  SITE_ORIGIN,
  type Job,
  type Mount,
  type PackedAdvisory,
  type RunEvent,
  type RunState,
  type StepInfo,
  type TimeSummary,
} from '@rankwatch/core';
import { RankScript, TimedStep } from '@rankwatch/core/testing';
import type { ListedJob } from '../site/listed-job.ts';
import { computing, finding, metaOf, step } from './samples.ts';

function sampledSummary(): TimeSummary {
  const { timeTotal } = new TimedStep(2).pass(4, () => 0.5).step;
  if (!timeTotal) throw new Error('the scripted step has no time');
  return timeTotal;
}

export interface JobOptions extends Partial<Job> {
  owner?: string;
  program?: string;
  /** Rank 0 is on the first, and rank 1 on the last. */
  hosts?: string[];
  isMirror?: boolean;
  startedAt?: number;
}

export class TestJob {
  readonly run: RunState;
  readonly #hosts: string[];
  readonly #program: string;

  constructor(id: string, options: JobOptions = {}) {
    const {
      owner = 'ada',
      program = 'melt',
      hosts = ['n1'],
      isMirror,
      startedAt = Date.now(),
      ...job
    } = options;
    this.run = createRunState({ ...metaOf(id, startedAt), name: program }, owner, isMirror);
    [this.#hosts, this.#program] = [hosts, program];
    const value = { uid: 1000, user: owner, jobId: '1', world: null };
    this.apply(
      { type: 'attachment', attachment: { id: SITE_ORIGIN, kind: SITE_ORIGIN, host: null, value } },
      { type: 'job', job: jobSchema.parse({ scheduler: 'slurm', id, user: owner, ...job }) },
    );
    this.startStep('0');
  }

  get listed(): ListedJob {
    const { meta, owner, job } = this.run;
    return {
      runId: meta.id,
      job: { cores: 2, restarts: 0, ...jobSchema.parse(job), user: owner },
      jobIds: ['1'],
      uid: 1000,
      nodeLists: [this.#hosts.join()],
      directory: '/',
      state: 'RUNNING',
      startedAt: meta.startedAt,
      endedAt: null,
      exitCode: 0,
    };
  }

  apply(...events: RunEvent[]): this {
    for (const event of events) applyEvent(this.run, event);
    return this;
  }

  /** Its hosts say that nothing has changed. */
  report(): this {
    const clockMs = Date.now() - this.run.meta.startedAt;
    return this.apply(
      ...this.#hosts.map((host): RunEvent => ({ type: 'host', host, clockMs, silent: false, machine: null })),
    );
  }

  startStep(id: string, changes: Partial<StepInfo> = {}): this {
    return this.apply(step({ id, command: [`/opt/${this.#program}`, '-v'], ...changes })).move(id);
  }

  /** Ranks 0 and 1 make a call. */
  move(id = '0', at = Date.now()): this {
    const sinceMs = at - this.run.meta.startedAt;
    for (const [rank, host = ''] of [this.#hosts[0], this.#hosts.at(-1)].entries())
      this.apply({
        type: 'samples',
        step: id,
        host,
        summaries: [{ ...computing(rank), sinceMs }],
        details: [],
        stacks: [],
      });
    return this.report();
  }

  /** Rank 0 has been blocked since `at`, in a call on that mount if one is given, and the run has that finding. */
  block(at: number, mount: Mount | null, call = 'write'): this {
    const blocked = {
      tid: 1,
      call: { tid: 1, name: call, file: `${mount?.point}/out`, holder: null },
      child: null,
      mount,
      isOverdue: true,
    };
    const { detail } = new RankScript(0, 2).with({ blocked, ops: computing(0).ops });
    const summary = `Rank 0 has been blocked outside MPI for over 60 s in ${call}().`;
    return this.move('0', at).apply(
      {
        type: 'samples',
        step: '0',
        host: this.#hosts[0] ?? '',
        summaries: [],
        details: [detail],
        stacks: [],
      },
      finding({
        kind: 'job-blocked',
        certainty: 'suspected',
        culprits: packRanks([0]),
        summary,
        openedAt: Date.now(),
      }),
    );
  }

  /** Its step has been sampled for so long, and its ranks have waited for that share of it. */
  sample(elapsedMs: number, waiting: number, id = '0'): this {
    const useful = { value: 1 - waiting, low: 1 - waiting, high: 1 - waiting };
    const efficiency = {
      parallel: useful,
      communication: useful,
      loadBalance: { value: 1, low: 1, high: 1 },
    };
    const total: TimeSummary = {
      ...sampledSummary(),
      elapsedMs,
      waiting,
      efficiency,
      measuredRanks: this.run.steps.get(id)?.size ?? 0,
    };
    const entry = { atMs: ageOf(this.run), callsPerSecond: null, paceMs: 0, recent: total, advisories: [] };
    return this.apply({ type: 'time', step: id, entry }, { type: 'time-total', step: id, total });
  }

  /** An advisory that rank 1 is slow. */
  advise(changes: Partial<PackedAdvisory> = {}): this {
    const advisory: PackedAdvisory = {
      id: 1,
      step: '0',
      kind: 'rank-slow',
      status: 'open',
      culprits: packRanks([1]),
      summary: 'Rank 1 is slow.',
      evidence: [],
      nextStep: '',
      openedAt: Date.now(),
      withdrawnAt: null,
      ...changes,
    };
    return this.apply({ type: 'advisory', advisory });
  }

  end(): this {
    return this.apply({ type: 'ended', end: { outcome: 'aborted', exitCode: 1, endedAt: Date.now() } });
  }
}
