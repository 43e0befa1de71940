/** A scripted step, and a coordinator's view of it. Everything goes through the reducer. For tests only. */
import { diagnose } from '../diagnosis/diagnose.ts';
import { postMortem } from '../diagnosis/post-mortem.ts';
import { reconcileFindings } from '../diagnosis/reconcile.ts';
import { HistoryRecorder } from '../history/recorder.ts';
import type { RankDetail } from '../model/detail.ts';
import { packFinding, type Conclusion, type UnpackedFinding } from '../model/finding.ts';
import type { RunEnd } from '../model/ending.ts';
import type { EventOf, RunEvent } from '../model/events.ts';
import { fromHostTime, toHostTime } from '../model/host-time.ts';
import type { Machine } from '../model/outside.ts';
import type { RunMeta, StepInfo } from '../model/run.ts';
import { applyEvent } from '../state/reducer.ts';
import { createRunState, infoOf, type RunState, type StepState } from '../state/run-state.ts';
import { countWatchedRanks } from '../state/step-state.ts';
import { leadingStep } from '../views/steps.ts';
import { requireFirstLinesSuffice } from './first-lines.ts';
import { FoldedCopy, requireSame } from './folded-copy.ts';
import { RankScript } from './rank-script.ts';

export const STALL_MS = 10_000;

const MAX_FOLDED = 1024;

export const META: RunMeta = {
  id: 'run001',
  name: 'app',
  command: ['mpirun', './app'],
  directory: '/home/ada',
  startedAt: 1000,
  stallAfterMs: STALL_MS,
};

export function stepInfo(size: number, changes: Partial<StepInfo> = {}): StepInfo {
  return {
    id: '0',
    key: 'test',
    size,
    library: 'Test MPI',
    command: ['./app'],
    outcome: null,
    watchedRanks: 0,
    ...changes,
  };
}

export class ScriptedStep {
  run: RunState = createRunState(META, 'ada');
  readonly folded = new FoldedCopy(this.run);
  readonly ranks: RankScript[];
  readonly hosts: string[];
  clockMs = 0;
  /** How far each host's clock is ahead. */
  readonly skewMs: Record<string, number> = {};
  readonly portChanges: Record<string, string[]> = {};
  /** Beside each host's eth0. */
  readonly interfaces: Record<string, Machine['interfaces']> = {};
  #recorder: HistoryRecorder | undefined;

  /** Ranks are dealt to the hosts `n0`, `n1`, ... in turn, whose addresses are 10.0.0.0, 10.0.0.1, ... */
  constructor(size: number, hostCount = 1) {
    this.ranks = Array.from({ length: size }, (_, rank) => new RankScript(rank, size));
    this.hosts = Array.from({ length: hostCount }, (_, index) => `n${index}`);
    this.apply({ type: 'step', step: stepInfo(size) });
  }

  get step(): StepState {
    return this.run.steps.get('0') ?? leadingStep(this.run);
  }

  get #isFolded(): boolean {
    return this.ranks.length <= MAX_FOLDED && this.folded.original === this.run;
  }

  rank(rank: number): RankScript {
    const script = this.ranks[rank];
    if (!script) throw new RangeError(`there is no rank ${rank}`);
    return script;
  }

  apply(event: RunEvent): this {
    applyEvent(this.run, event);
    if (this.#isFolded) this.folded.apply(event);
    return this;
  }

  /** What the host would send now. A rank in the state `unknown` is one that it has never seen. */
  eventsOf(host: string): [EventOf<'host'>, EventOf<'samples'>] {
    const skewMs = this.skewMs[host] ?? 0;
    const own = this.ranks.filter(
      ({ state }, rank) => this.hosts[rank % this.hosts.length] === host && state !== 'unknown',
    );
    const interfaces = [
      { name: 'eth0', ip: `10.0.0.${this.hosts.indexOf(host)}` },
      ...(this.interfaces[host] ?? []),
    ];
    const machine = {
      kernel: '6.1',
      version: '1.0.0',
      hardware: '',
      drivers: '',
      firmware: '',
      addresses: interfaces.map(({ ip }) => ip),
      interfaces,
      portChanges: this.portChanges[host] ?? [],
    };
    const summaries = own.map(({ summary }) => ({ ...summary, sinceMs: summary.sinceMs + skewMs }));
    const details = own.filter(({ state }) => state !== 'unwatched').map(({ detail }) => copyOf(detail));
    return [
      { type: 'host', host, clockMs: this.clockMs + skewMs, silent: false, machine },
      { type: 'samples', step: '0', host, summaries, details, stacks: [] },
    ];
  }

  take([host, samples]: [EventOf<'host'>, EventOf<'samples'>], answered = this.run.round): this {
    this.apply(host).apply(samples);
    Object.assign(this.run.hostsByName.get(host.host) ?? {}, { answered });
    return this;
  }

  putFinding(finding: UnpackedFinding): this {
    return this.apply({ type: 'finding', finding: packFinding(finding) });
  }

  askForLook(): this {
    this.run.round++;
    return this;
  }

  silence(host: string): this {
    const clockMs = fromHostTime(this.run.hostsByName.get(host)?.clockMs ?? toHostTime(0));
    return this.apply({ type: 'host', host, clockMs, silent: true, machine: null });
  }

  report(hosts = this.hosts): this {
    for (const host of hosts) this.take(this.eventsOf(host));
    return this;
  }

  /** A first observation, and a second that was requested after it. */
  confirm(hosts = this.hosts): this {
    return this.report(hosts).askForLook().report(hosts);
  }

  /** Lets the stall limit pass. */
  stall(hosts = this.hosts): this {
    this.clockMs += STALL_MS;
    return this.confirm(hosts);
  }

  end(outcome: RunEnd['outcome'], exitCode = 0): this {
    this.apply({
      type: 'step',
      step: { ...infoOf(this.step), outcome, watchedRanks: countWatchedRanks(this.step) },
    });
    if (this.#isFolded) requireSame(postMortem(this.step), this.folded.postMortem(this.step.id));
    return this.apply({ type: 'ended', end: { outcome, exitCode, endedAt: 2000 } });
  }

  /** Brings the run's findings up to date, as a coordinator does. */
  reconcile(): this {
    const changed = reconcileFindings(
      this.step,
      this.run.end ? [] : diagnose(this.step).conclusions,
      this.clockMs,
    );
    for (const finding of changed) this.apply({ type: 'finding', finding });
    return this;
  }

  /** Lets time pass, has the hosts report, and adds to the history, as a coordinator does. */
  advance(elapsedMs = 1000, hosts = this.hosts): this {
    this.clockMs += elapsedMs;
    this.report(hosts);
    this.#recorder ??= new HistoryRecorder(this.step);
    return this.apply({ type: 'history', step: '0', entry: this.#recorder.next(elapsedMs) });
  }

  /** Whole tables are the oracle: it throws if outlines give anything else, so every rule's test is one of them too. */
  conclusions(): Conclusion[] {
    const { conclusions, wantsObservation } = diagnose(this.step);
    const folded = this.#isFolded && this.folded.diagnose(this.step.id);
    if (folded) requireSame([conclusions, wantsObservation], [folded.conclusions, folded.wantsObservation]);
    conclusions.forEach(requireFirstLinesSuffice);
    return conclusions;
  }

  /** Each conclusion as `proven deadlock 0,1`. */
  headlines(): string[] {
    return this.conclusions().map(
      ({ certainty, kind, culprits }) => `${certainty} ${kind} ${culprits.join()}`,
    );
  }
}

/** A job with one rank for each script. */
export function scriptOf(...scripts: ((rank: RankScript) => unknown)[]): ScriptedStep {
  return spreadScriptOf(1, ...scripts);
}

export function spreadScriptOf(
  hostCount: number,
  ...scripts: ((rank: RankScript) => unknown)[]
): ScriptedStep {
  const job = new ScriptedStep(scripts.length, hostCount);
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
