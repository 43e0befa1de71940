import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { limits, messageOf, RankwatchError, truncate, type Order } from '@rankwatch/core';
import type { ReportedRun, Uplink } from '../uplink/uplink.ts';
import { FollowedJob } from './followed-job.ts';
import { writeOrder, type JobOrder } from './job-folder.ts';
import { localRunner } from './local-runner.ts';
import { directoryOf, type Runner } from './runner.ts';
import { slurmRunner } from './slurm-runner.ts';

const HANDLE = 'handle';
const LOOK_EVERY_MS = 50;

export interface JobServiceOptions {
  uplink: Uplink;
  retire: (run: ReportedRun) => void;
  rankwatch: string[];
  allowsCommands: boolean;
}

const runnerFor = ({ spec }: JobOrder): Runner => (spec.slurm ? slurmRunner : localRunner);

/** Starts jobs for one hub, each under a `watch` of its own, and follows them. */
export class JobService {
  readonly #options: JobServiceOptions;
  readonly #closing = new AbortController();

  constructor(options: JobServiceOptions) {
    this.#options = options;
  }

  handle({ type, meta, job }: Order<'submit' | 'follow'>): void {
    const { uplink } = this.#options;
    const order = { meta, spec: job.spec };
    const answer = (problem: string | null): void => uplink.send({ type: 'checked', run: meta.id, problem });
    if (type === 'submit') {
      this.#submit(order).then(
        () => answer(null),
        (error: unknown) => answer(truncate(messageOf(error), limits.textLength)),
      );
    } else if (!uplink.runs.has(meta.id)) {
      // A folder that cannot be removed costs only its space.
      this.#follow(order).catch(() => {});
    }
  }

  close(): void {
    this.#closing.abort();
  }

  /** The hub refuses this too, but an agent does not rest on that. */
  #mayRun({ spec }: JobOrder): boolean {
    const isBuiltIn =
      spec.benchmark !== null &&
      spec.command.length + spec.environment.length === 0 &&
      spec.directory === null;
    return isBuiltIn || this.#options.allowsCommands;
  }

  async #submit(order: JobOrder): Promise<void> {
    if (!this.#mayRun(order))
      throw new RankwatchError('forbidden', 'its agent was not started with --allow-commands');
    if (!statSync(directoryOf(order), { throwIfNoEntry: false })?.isDirectory())
      throw new RankwatchError(
        'usage',
        `it has no folder ${directoryOf(order)}; choose another with --directory`,
      );
    const runner = runnerFor(order);
    const folder = runner.folderOf(order);
    writeOrder(folder, order);
    try {
      writeFileSync(
        path.join(folder, HANDLE),
        await runner.start(order, [...this.#options.rankwatch, 'job', folder]),
      );
    } catch (error) {
      rmSync(folder, { recursive: true, force: true });
      throw error;
    }
  }

  async #follow(order: JobOrder): Promise<void> {
    const { uplink, retire } = this.#options;
    const { signal } = this.#closing;
    const runner = runnerFor(order);
    const handle = this.#mayRun(order) || !order.spec.slurm ? readHandle(runner, order) : undefined;
    const job = new FollowedJob(order, runner, handle);
    uplink.add(job);
    if (!(await job.follow(signal))) return;
    uplink.flush();
    while (!uplink.hasDelivered(job.feed)) {
      if (signal.aborted) return;
      await pause(LOOK_EVERY_MS);
    }
    retire(job);
    if (handle !== undefined) await job.removeFiles();
  }
}

function readHandle(runner: Runner, order: JobOrder): string | undefined {
  try {
    return /^\d+( \d+)?$/.exec(readFileSync(path.join(runner.folderOf(order), HANDLE), 'utf8'))?.[0];
  } catch {
    return undefined;
  }
}
