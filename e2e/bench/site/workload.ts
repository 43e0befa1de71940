/** The jobs of a simulated cluster, and the `squeue` that lists them for the hub. */
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sumOf } from '@rankwatch/core';
import { seededRandom } from '@rankwatch/core/testing';
import { repeat } from '../figures.ts';
import { hostName, type Order, type PlayedJob, type Trouble } from './orders.ts';

const JOBS_PER_USER = 10;
const FAILING_SHARE = 0.1;

/** It prints the table with the separator that it is asked for. The table has the hub's fields, in the hub's order. */
const SQUEUE = `#!/bin/sh
for word; do case $word in --Format=*) separator=\${word##*:};; esac; done
exec sed "s/\\t/$separator/g" "\${0%/*}/jobs"
`;

export interface Job extends PlayedJob {
  state: 'RUNNING' | 'COMPLETED' | 'FAILED' | 'CANCELLED';
  startedAt: number;
  endedAt?: number;
  /** It is in trouble now, or is to be, and does not end by itself. */
  isHeld: boolean;
  /** All that were played, in turn. */
  troubles: Trouble[];
}

export interface WorkloadOptions {
  folder: string;
  agents: number;
  jobs: number;
  ranksPerHost: number;
  order: (order: Order) => void;
}

/** Each job has whole hosts, and the next one takes them over. The k-th largest has about a k-th of the largest's. */
export class Workload {
  readonly all: Job[] = [];
  /** The latest on each set of hosts, largest first. */
  readonly current: Job[] = [];
  readonly sizes: number[];
  readonly random = seededRandom(19);
  readonly #options: WorkloadOptions;
  #orders: Order[] = [];

  constructor(options: WorkloadOptions) {
    const { folder, agents, jobs } = options;
    this.#options = options;
    const weight = sumOf(
      repeat(jobs, (index) => 1 / (index + 1)),
      (share) => share,
    );
    let [due, given] = [0, 0];
    this.sizes = repeat(jobs, (index) => {
      due += (agents - jobs) / weight / (index + 1);
      return 1 - given + (given = Math.round(due));
    });
    mkdirSync(folder);
    writeFileSync(join(folder, 'squeue'), SQUEUE, { mode: 0o755 });
    this.publish();
  }

  /** On the next set of hosts that has had none. */
  startNext(): void {
    const last = this.current.at(-1);
    this.current.push(this.#start(last ? last.firstHost + last.hosts : 0, this.sizes[this.current.length]!));
  }

  /** Ends a job that is well and has run for a while, and starts another. */
  replaceOne(olderThanMs: number): void {
    const index = Math.floor(this.random() * this.current.length);
    const job = this.current[index]!;
    if (job.isHeld || Date.now() - job.startedAt < olderThanMs) return;
    this.end(job, this.random() < FAILING_SHARE ? 'FAILED' : 'COMPLETED');
    this.current[index] = this.#start(job.firstHost, job.hosts);
  }

  /** A job that fails does so in its script, after its ranks have finished. */
  end(job: Job, state: Job['state']): void {
    Object.assign(job, { state, endedAt: Date.now() });
    if (state !== 'CANCELLED') this.#orders.push({ type: 'finish', jobId: job.jobId });
  }

  /** Takes effect at once. */
  stall(job: Job, trouble: Trouble | null): void {
    if (trouble) job.troubles.push(trouble);
    this.#options.order({ type: 'stall', jobId: job.jobId, trouble });
  }

  /** Slurm knows of a job before its hosts do. */
  publish(): void {
    const table = join(this.#options.folder, 'jobs');
    writeFileSync(`${table}.new`, this.all.map(rowOf).join(''));
    renameSync(`${table}.new`, table);
    for (const order of this.#orders.splice(0)) this.#options.order(order);
  }

  #start(firstHost: number, hosts: number): Job {
    const { jobs, ranksPerHost } = this.#options;
    // A few users have many jobs.
    const number = Math.floor(this.random() ** 2 * Math.ceil(jobs / JOBS_PER_USER));
    const jobId = String(100_000 + this.all.length);
    const played = { jobId, uid: 2000 + number, user: `user${number}`, firstHost, hosts, ranksPerHost };
    const job: Job = { ...played, state: 'RUNNING', startedAt: Date.now(), isHeld: false, troubles: [] };
    this.all.push(job);
    this.#orders.push({ type: 'start', job: played });
    return job;
  }
}

function rowOf({ jobId, uid, user, firstHost, hosts, ranksPerHost, state, startedAt, endedAt }: Job): string {
  const nodes = `n[${hostName(firstHost).slice(1)}-${hostName(firstHost + hosts - 1).slice(1)}]`;
  const [start, end] = [startedAt, endedAt ?? startedAt + 86_400_000].map((ms) => Math.floor(ms / 1000));
  const [account, partition] = [`project${uid % 40}`, hosts > 16 ? 'large' : 'batch'];
  const status = state === 'FAILED' ? 256 : 0;
  // oxfmt-ignore
  const fields = [
    jobId, jobId, 'N/A', '', uid, user, account, partition, state, 0,
    hosts * ranksPerHost, nodes, start, start, end, status, `/scratch/${user}`, `case-${jobId}`,
  ];
  return `${fields.join('\t')}\t\n`;
}
