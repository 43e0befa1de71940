import {
  formatDuration,
  isOpen,
  messageOf,
  RankwatchError,
  truncate,
  type Order,
  type Policy,
  type RunState,
} from '@rankwatch/core';
import type { Logger } from 'pino';
import type { Registry } from '../runs/registry.ts';
import type { Store } from '../store/store.ts';
import type { FollowedJob } from './followed-job.ts';
import type { JobList } from './job-list.ts';
import type { ListedJob } from './listed-job.ts';
import { hasNode, type Scheduler } from './slurm.ts';

/** No person can have it, since no user's name has a colon. */
const POLICY = 'site:policy';
const TRY_AGAIN_AFTER_MS = 300_000;

export interface JobEnderOptions {
  scheduler: Scheduler;
  jobs: JobList;
  runs: Registry;
  store: Pick<Store, 'audit'>;
  log: Logger;
}

/** Ending a job ends all its steps, so each one that runs must be proven stuck, by hosts that still report. */
function isProvenStuck({ steps, hosts, isLost }: RunState): boolean {
  const live = [...steps.values()].filter(({ outcome }) => outcome === null);
  return (
    !isLost &&
    live.length > 0 &&
    live.every(
      ({ findings, ranks }) =>
        findings.some((finding) => isOpen(finding) && finding.certainty === 'proven') &&
        ranks.count('unwatched') === 0 &&
        ranks.reported.every((rank) => hosts[ranks.hostIndex(rank)]?.silent === false),
    )
  );
}

/** Slurm also has the steps that use no MPI, or that the probe has not reached. An mpirun has one at most, for its daemons. */
function requireNoOtherWork(run: RunState, steps: { id: string; name: string }[]): void {
  const keys = [...run.steps.values()].flatMap(({ key, outcome }) => (outcome === null ? (key ?? '') : []));
  // The agents of a `watch` are a step too.
  const others = steps.filter(
    ({ id, name }) =>
      name !== 'rankwatch' && !keys.some((key) => key.startsWith('slurm ') && key.endsWith(`.${id}`)),
  );
  const daemons = others.filter(({ name }) => /^(orted|prted|hydra_\w+)$/.test(name));
  const mpiruns = keys.filter((key) => !key.startsWith('slurm ')).length;
  const other = others.find((step) => !daemons.slice(0, mpiruns).includes(step));
  if (other)
    throw new RankwatchError(
      'unavailable',
      `its step ${other.id} (${truncate(other.name, 64)}) may still be working`,
    );
}

/** Ends a site's jobs through the scheduler: on somebody's order, or by the site's policy. */
export class JobEnder {
  readonly #options: JobEnderOptions;
  readonly #provenMs = new WeakMap<FollowedJob, number>();
  readonly #underWay = new WeakSet<FollowedJob>();
  readonly #toldOfDryRun = new WeakSet<FollowedJob>();

  constructor(options: JobEnderOptions) {
    this.#options = options;
  }

  /** The order has been stored and audited. It is settled as done once the run is being ended. */
  async stop(followed: FollowedJob, { id }: Pick<Order, 'id'>): Promise<void> {
    const { live } = followed;
    if (this.#underWay.has(followed)) return;
    this.#underWay.add(followed);
    try {
      await this.#options.scheduler.cancel(await this.#check(followed));
      live.freeze('stop');
    } catch (error) {
      const order = live.run.orders.get(id);
      if (order)
        live.apply({ type: 'order', order: { ...order, state: 'failed', problem: messageOf(error) } });
    }
    this.#underWay.delete(followed);
  }

  /** The grace period starts again whenever the proof lapses, and with a new hub. */
  tick(followed: FollowedJob, policy: Policy | undefined, elapsedMs: number): void {
    const { run, isFrozen, stacks } = followed.live;
    const holds = policy?.action === 'end' && !isFrozen && !followed.isEnding && isProvenStuck(run);
    if (!holds) return void this.#provenMs.delete(followed);
    const provenMs = (this.#provenMs.get(followed) ?? -elapsedMs) + elapsedMs;
    this.#provenMs.set(followed, provenMs);
    const isDone = this.#underWay.has(followed) || (policy.isDryRun && this.#toldOfDryRun.has(followed));
    if (provenMs < policy.graceMs || stacks.isPending || isDone || followed.origin.jobId === null) return;
    this.#underWay.add(followed);
    void this.#enforce(followed, policy).finally(() => this.#underWay.delete(followed));
  }

  async #enforce(followed: FollowedJob, { graceMs, isDryRun }: Policy): Promise<void> {
    const { scheduler, store, log } = this.#options;
    const { live } = followed;
    const { meta, job } = live.run;
    const why = `its hang had been proven for ${formatDuration(graceMs)}`;
    try {
      const listed = await this.#check(followed);
      requireNoOtherWork(live.run, await scheduler.stepsOf(listed));
      if (!this.#provenMs.has(followed)) return;
      if (isDryRun) {
        const text = `Dry run: the site's policy would have ended job ${job?.id} now, since ${why}.`;
        if (!live.run.notes.some((note) => note.text === text))
          await store.audit(POLICY, `would end job ${job?.id}`, meta.id);
        this.#toldOfDryRun.add(followed);
        return await this.#tell(live.run, text);
      }
      // Nothing is ended that could not be recorded.
      await store.audit(POLICY, `end job ${job?.id}`, meta.id);
      await scheduler.cancel(listed);
      live.freeze('policy');
      await this.#tell(live.run, `The site's policy ended job ${job?.id}, since ${why}.`);
    } catch (error) {
      this.#provenMs.set(followed, graceMs - TRY_AGAIN_AFTER_MS);
      await store
        .audit(POLICY, `failed to end job ${job?.id}`, meta.id)
        .catch((err: unknown) => log.error({ err }, 'the audit log cannot be written'));
      await this.#tell(live.run, `The site's policy could not end job ${job?.id}: ${messageOf(error)}.`);
    }
  }

  /** A job's number is reused after a requeue, and in time for another job. */
  async #check(followed: FollowedJob): Promise<ListedJob> {
    const { jobs } = this.#options;
    const refuse = (reason: string): never => {
      throw new RankwatchError('unavailable', reason);
    };
    if (followed.origin.jobId === null)
      refuse('it is no job of Slurm, so only its owner can end it, where it runs');
    const all = (await jobs.fresh()) ?? refuse(jobs.problem ?? 'Slurm does not answer');
    const listed = followed.findIn(all) ?? refuse('Slurm no longer lists this start of the job');
    if (listed.state !== 'RUNNING') refuse(`Slurm has it as ${listed.state.toLowerCase()}`);
    const stranger = followed.live.run.hosts.find(({ name }) => !hasNode(listed, name));
    return stranger ? refuse(`${stranger.name} is not among its nodes`) : listed;
  }

  async #tell(run: RunState, text: string): Promise<void> {
    const { runs, log } = this.#options;
    if (run.notes.some((note) => note.text === text)) return;
    log.warn({ run: run.meta.id, owner: run.owner }, text);
    await runs.addNote(run, { person: POLICY, at: Date.now(), text }).catch(() => {});
  }
}
