/** The runs of site agents, which the hub coordinates. docs/security.md says what it trusts of them. */
import path from 'node:path';
import {
  Coordinator,
  describeNewRun,
  type AgentSession,
  type CoordinatorOptions,
} from '@rankwatch/coordinator';
import {
  applyEvent,
  createRunState,
  jobSchema,
  policyFor,
  RankwatchError,
  remember,
  SITE_ORIGIN,
  siteOriginOf,
  type FromAgent,
  type RollOut,
  type RunMeta,
  type RunState,
  type SiteConfig,
  type SiteOrigin,
} from '@rankwatch/core';
import { FollowedJob } from './followed-job.ts';
import { JobEnder, type JobEnderOptions } from './job-ender.ts';
import { JobList } from './job-list.ts';
import type { ListedJob } from './listed-job.ts';
import { hasNode, siteRunId } from './slurm.ts';

const LIST_EVERY_MS = 15_000;

export interface SiteOptions extends Omit<JobEnderOptions, 'jobs'> {
  config: () => SiteConfig;
  /** Throws if the run does not fit into its owner's quota. */
  admit: (run: RunState) => void;
  onListed: (jobs: ListedJob[]) => void;
}

type Claim = NonNullable<FromAgent<'open'>['site']>;

const keyOf = ({ uid, jobId, world }: SiteOrigin): string => `${uid} ${jobId} ${world}`;

export class Site {
  readonly jobs: JobList;
  readonly #options: SiteOptions;
  readonly #ender: JobEnder;
  readonly #agents = new Set<AgentSession>();
  readonly #followed = new Map<string, FollowedJob>();
  /** The latest run of each job, or outside Slurm of each step. */
  readonly #byKey = new Map<string, FollowedJob>();
  readonly #byHost = new Map<string, Set<FollowedJob>>();
  #toldRollOut = '';

  constructor(options: SiteOptions) {
    this.#options = options;
    this.jobs = new JobList(options.scheduler, options.log, (listed) => this.#hear(listed));
    this.#ender = new JobEnder({ ...options, jobs: this.jobs });
  }

  get rollOut(): RollOut {
    const { isEnabled, partitions, percent } = this.#options.config();
    return { isEnabled, partitions, percent };
  }

  /** Those whose site agent is connected. */
  hosts(): Set<string> {
    return new Set([...this.#agents].map(({ host }) => host));
  }

  /** For each of the site's runs that comes into the hub's memory. */
  coordinate(options: CoordinatorOptions): Coordinator {
    const live = new Coordinator({
      ...options,
      mayLoseRanks: true,
      isCancelled: async () => (await followed?.isCancelled()) ?? false,
      onStop: (order) => void (followed && this.#ender.stop(followed, order)),
    });
    const origin = options.run.end ? undefined : siteOriginOf(options.run);
    const followed = origin && new FollowedJob(live, origin, this.jobs);
    if (!followed) live.release(false);
    else {
      this.#followed.set(live.run.meta.id, followed);
      this.#byKey.set(keyOf(origin), followed);
      for (const { name } of live.run.hosts) this.#noteHost(name, followed);
    }
    return live;
  }

  arrive(agent: AgentSession): void {
    this.#agents.add(agent);
    agent.send({ type: 'roll-out', rollOut: this.rollOut });
    for (const { live, origin, isEnding } of this.#byHost.get(agent.host) ?? [])
      if (live.run.hostsByName.has(agent.host) && !isEnding)
        agent.send({ type: 'resume', origin, hubRun: live.run.meta.id });
  }

  leave(agent: AgentSession): void {
    this.#agents.delete(agent);
  }

  /** Resolves to the run that this host's ranks belong to, which it makes if they are the first. */
  async open(agent: AgentSession, meta: RunMeta, claim: Claim): Promise<RunState> {
    const { runs, admit } = this.#options;
    const resumed = claim.hubRun === null ? undefined : await runs.find(claim.hubRun);
    const isResumed =
      resumed && siteOriginOf(resumed)?.uid === claim.uid && resumed.hostsByName.has(agent.host);
    const listed = isResumed ? undefined : await this.#lookUp(claim, agent.host);
    const stored = listed && (await runs.find(listed.runId));

    // Nothing below waits, since the job's other hosts are being answered at the same time.
    const origin = {
      uid: claim.uid,
      user: claim.user,
      jobId: listed?.jobIds[0] ?? claim.jobId,
      world: claim.world,
    };
    const latest = this.#byKey.get(keyOf(origin));
    const isLatest = listed ? latest?.findIn(this.jobs.latest) !== undefined : latest?.isEnding === false;
    const run =
      (isResumed ? resumed : isLatest ? latest?.live.run : (runs.live(listed?.runId ?? '')?.run ?? stored)) ??
      this.#createRun(meta, origin, listed);
    admit(run);
    runs.open(run);
    const followed = this.#followed.get(run.meta.id);
    if (followed) this.#noteHost(agent.host, followed);
    followed?.heard.add(agent.host);
    if (listed && this.jobs.latest) followed?.hear(this.jobs.latest);
    agent.send({ type: 'assigned', run: meta.id, hubRun: run.meta.id, stallAfterMs: run.meta.stallAfterMs });
    return run;
  }

  tick(elapsedMs: number): void {
    const { config, runs } = this.#options;
    const [site, { rollOut }] = [config(), this];
    if (this.#toldRollOut !== (this.#toldRollOut = JSON.stringify(rollOut)))
      for (const agent of this.#agents) agent.send({ type: 'roll-out', rollOut });

    let wantsNews =
      this.#agents.size + this.#followed.size > 0 && performance.now() - this.jobs.askedAt > LIST_EVERY_MS;
    for (const [id, followed] of this.#followed) {
      const { run } = followed.live;
      followed.tick(elapsedMs);
      const mayEnd = rollOut.isEnabled && run.findings.length > 0;
      this.#ender.tick(followed, mayEnd ? policyFor(site, run.owner, run.job) : undefined, elapsedMs);
      wantsNews ||= followed.wantsNews && this.jobs.problem === undefined;
      if (!run.end && runs.live(id) === followed.live) continue;
      this.#followed.delete(id);
      for (const host of [...followed.heard, ...run.hostsByName.keys()])
        this.#byHost.get(host)?.delete(followed);
      if (this.#byKey.get(keyOf(followed.origin)) === followed) this.#byKey.delete(keyOf(followed.origin));
    }
    if (wantsNews) void this.jobs.fresh();
  }

  #noteHost(host: string, followed: FollowedJob): void {
    remember(this.#byHost, host, () => new Set()).add(followed);
  }

  /** Nothing where Slurm cannot be asked, or has forgotten the job. Throws if the job is not what the agent says. */
  async #lookUp({ jobId, uid, user }: Claim, host: string): Promise<ListedJob | undefined> {
    if (jobId === null) return undefined;
    // That query may well have the job, and the next one is seconds away.
    if (!this.jobs.latest?.has(jobId)) await this.jobs.answered();
    const known = this.jobs.latest?.get(jobId);
    // A job that was requeued since the last query would pass for its earlier start.
    const isCurrent = known?.state === 'RUNNING' && this.#followed.get(known.runId)?.live.isFrozen !== true;
    const listed = isCurrent && hasNode(known, host) ? known : (await this.jobs.fresh())?.get(jobId);
    if (listed && listed.uid !== uid)
      throw new RankwatchError('forbidden', `job ${jobId} is not that of ${user}`);
    // The nodes of a job that is completing are only those that it has yet to leave.
    if (listed && listed.state !== 'COMPLETING' && !hasNode(listed, host))
      throw new RankwatchError(
        'forbidden',
        `${host} is not a node of job ${jobId}; if Slurm has another name for it, give its agent that as --name`,
      );
    return listed;
  }

  #createRun({ command }: RunMeta, origin: SiteOrigin, listed: ListedJob | undefined): RunState {
    const { user, jobId } = origin;
    const job =
      listed?.job ?? (jobId === null ? null : jobSchema.parse({ scheduler: 'slurm', id: jobId, user }));
    const meta = describeNewRun({
      name: path.basename(command[0] ?? '') || (job?.name ?? 'job'),
      command,
      directory: listed?.directory ?? '',
      stallAfterMs: policyFor(this.#options.config(), user, job).stallAfterMs,
      codeRule: this.#options.config().codeRule,
    });
    const run = createRunState(
      { ...meta, id: listed?.runId ?? siteRunId(), startedAt: listed?.startedAt ?? meta.startedAt },
      user,
    );
    applyEvent(run, {
      type: 'attachment',
      attachment: { id: SITE_ORIGIN, kind: SITE_ORIGIN, host: null, value: origin },
    });
    if (job) applyEvent(run, { type: 'job', job });
    return run;
  }

  #hear(listed: ListedJob[]): void {
    const jobs = this.jobs.latest ?? new Map<string, ListedJob>();
    for (const [id, followed] of this.#followed) {
      // A run that began while Slurm did not answer has an id of its own.
      Object.assign(followed.findIn(jobs) ?? {}, { runId: id });
      followed.hear(jobs);
    }
    this.#options.onListed(listed);
  }
}
