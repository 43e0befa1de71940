/** A scripted job, and the hub's view of it. Everything goes through the reducer. For tests only. */
import { diagnose } from '../diagnosis/diagnose.ts';
import { reconcileFindings } from '../diagnosis/reconcile.ts';
import { HistoryRecorder } from '../history/recorder.ts';
import type { RankDetail } from '../model/detail.ts';
import type { Conclusion } from '../model/finding.ts';
import type { RunEnd } from '../model/ending.ts';
import type { RunEvent, RunMeta } from '../model/run.ts';
import { applyEvent } from '../state/reducer.ts';
import { createRunState, type RunState } from '../state/run-state.ts';
import { RankScript } from './rank-script.ts';

export const STALL_MS = 10_000;

export const META: RunMeta = {
  id: 'run001',
  name: 'app',
  command: ['mpirun', './app'],
  directory: '/home/ada',
  startedAt: 1000,
  stallAfterMs: STALL_MS,
};

export class Job {
  run: RunState = createRunState(META, 'ada');
  readonly ranks: RankScript[];
  readonly hosts: string[];
  clockMs = 0;
  /** How far each host's clock is ahead. */
  readonly skewMs: Record<string, number> = {};
  readonly portChanges: Record<string, string[]> = {};
  #recorder: HistoryRecorder | undefined;

  /** Ranks are dealt to the hosts `n0`, `n1`, ... in turn, whose addresses are 10.0.0.0, 10.0.0.1, ... */
  constructor(size: number, hostCount = 1) {
    this.ranks = Array.from({ length: size }, (_, rank) => new RankScript(rank, size));
    this.hosts = Array.from({ length: hostCount }, (_, index) => `n${index}`);
    this.apply({ type: 'world', index: 1, size, library: 'Test MPI' });
  }

  rank(rank: number): RankScript {
    const script = this.ranks[rank];
    if (!script) throw new RangeError(`there is no rank ${rank}`);
    return script;
  }

  apply(event: RunEvent): this {
    applyEvent(this.run, event);
    return this;
  }

  /** What the host would send now. A rank in the state `unknown` is one that it has never seen. */
  samplesOf(host: string, answered = this.run.round): Extract<RunEvent, { type: 'samples' }> {
    const skewMs = this.skewMs[host] ?? 0;
    const own = this.ranks.filter(
      ({ state }, rank) => this.hosts[rank % this.hosts.length] === host && state !== 'unknown',
    );
    const machine = {
      kernel: '6.1',
      version: '1.0.0',
      hardware: '',
      drivers: '',
      firmware: '',
      addresses: [`10.0.0.${this.hosts.indexOf(host)}`],
      portChanges: this.portChanges[host] ?? [],
    };
    const summaries = own.map(({ summary }) => ({ ...summary, sinceMs: summary.sinceMs + skewMs }));
    const details = own.filter(({ state }) => state !== 'unwatched').map(({ detail }) => copyOf(detail));
    return {
      type: 'samples',
      host,
      world: 1,
      clockMs: this.clockMs + skewMs,
      answered,
      summaries,
      details,
      stacks: [],
      machine,
    };
  }

  report(hosts = this.hosts): this {
    for (const host of hosts) this.apply(this.samplesOf(host));
    return this;
  }

  /** A first observation, and a second that was requested after it. */
  confirm(hosts = this.hosts): this {
    return this.report(hosts).apply({ type: 'round' }).report(hosts);
  }

  /** Lets the stall limit pass. */
  stall(hosts = this.hosts): this {
    this.clockMs += STALL_MS;
    return this.confirm(hosts);
  }

  end(outcome: RunEnd['outcome'], exitCode = 0): this {
    return this.apply({ type: 'ended', end: { outcome, exitCode, endedAt: 2000 } });
  }

  /** Brings the run's findings up to date, as a hub does. */
  reconcile(): this {
    const changed = reconcileFindings(this.run, this.run.end ? [] : this.conclusions(), this.clockMs);
    for (const finding of changed) this.apply({ type: 'finding', finding });
    return this;
  }

  /** Lets time pass, has the hosts report, and takes a step of history, as a hub does. */
  step(elapsedMs = 1000, hosts = this.hosts): this {
    this.clockMs += elapsedMs;
    this.report(hosts);
    this.#recorder ??= new HistoryRecorder(this.run);
    const step = this.#recorder.next(elapsedMs);
    return step ? this.apply({ type: 'step', step }) : this;
  }

  conclusions(): Conclusion[] {
    return diagnose(this.run).conclusions;
  }

  /** Each conclusion as `proven deadlock 0,1`. */
  headlines(): string[] {
    return this.conclusions().map(
      ({ certainty, kind, culprits }) => `${certainty} ${kind} ${culprits.join()}`,
    );
  }
}

/** A job with one rank for each script. */
export function jobOf(...scripts: ((rank: RankScript) => unknown)[]): Job {
  return spreadJobOf(1, ...scripts);
}

export function spreadJobOf(hostCount: number, ...scripts: ((rank: RankScript) => unknown)[]): Job {
  const job = new Job(scripts.length, hostCount);
  scripts.forEach((script, rank) => script(job.rank(rank)));
  return job;
}

/** What has been sent must not change when the script goes on. */
function copyOf(detail: RankDetail): RankDetail {
  return {
    ...detail,
    threads: detail.threads.map((thread) => ({ ...thread, recent: [...thread.recent] })),
    requests: detail.requests.map((request) => ({ ...request })),
    communicators: detail.communicators.map((comm) => ({ ...comm, history: [...comm.history] })),
    channels: detail.channels.map((channel) => ({ ...channel })),
  };
}
