import { setImmediate as nextTurn } from 'node:timers/promises';
import { createAgent, type Agent, type Relay, type RunOrder, type WatchedRun } from '@rankwatch/agent';
import {
  ABORTED_STATUS,
  messageOf,
  type EndedBy,
  type JobSpec,
  type RunEnd,
  type RunEvent,
  type RunMeta,
} from '@rankwatch/core';
import { front } from '../front/connection.ts';
import { nativeFolder, version } from '../installation.ts';
import { keepHeapSmall } from '../memory.ts';
import { findAllocation, ownHost } from '../nodes/allocation.ts';
import { say } from '../output/say.ts';
import { createAbortRule } from '../own-run/abort-rule.ts';
import type { Audience } from '../own-run/audience.ts';
import { keepForReplay } from '../own-run/kept-recordings.ts';
import { createNarrator } from '../own-run/narrator.ts';
import type { OwnHub } from '../own-run/own-hub.ts';
import { writeResults, type ResultFiles } from '../own-run/results.ts';
import type { CapturedOutput } from './captured-output.ts';
import { startJob, type Job } from './job.ts';
import { OtherHosts } from './other-hosts.ts';
import { keepInSubmitFolder } from './submit-folder.ts';

const LOOK_EVERY_MS = 250;
/** In an allocation, which may end with SIGKILL. */
const SAVE_EVERY_MS = 30_000;

export interface WatchPlan {
  meta: RunMeta;
  command: string[];
  abortOn: JobSpec['abortOn'];
  /** Where to start agents, if not on the allocation's nodes. */
  hosts?: string[] | undefined;
  rsh?: string[] | undefined;
  files: ResultFiles;
  output: CapturedOutput | undefined;
  servesDashboard: boolean;
  /** Whether a finding has its ranks' stacks taken. */
  takesStacks: boolean;
  findAudience: (agent: Agent, own: OwnHub, relay: Relay) => Audience;
  /** An agent started it. Nobody is there to send a second signal, and no hub to say that there are standing agents. */
  launched?: { invitesAgents: boolean };
}

/** One watched job, which starts at once. From then on, nothing that fails in here may end it. */
export class Watch {
  readonly #plan: WatchPlan;
  readonly #agent = createAgent({ version, nativeFolder, host: ownHost() });
  readonly #narrator = createNarrator();
  readonly #allocation = findAllocation();
  readonly #keep = this.#allocation && keepInSubmitFolder(this.#allocation);
  readonly #others: OtherHosts;
  readonly #run: WatchedRun;
  readonly #job: Job;
  readonly #abortOn: ReturnType<typeof createAbortRule>;
  #own: OwnHub | undefined;
  #audience: Audience | undefined;
  #endedBy: EndedBy | undefined;
  #isEnding = false;
  #savedWorld = 0;
  #lastFailure: unknown;

  constructor(plan: WatchPlan) {
    this.#plan = plan;
    this.#abortOn = createAbortRule(
      plan.abortOn,
      (reason) => void (this.#endedBy ?? this.#endJob('abort-on', reason)),
    );
    this.#others = new OtherHosts(plan);
    this.#run = this.#agent.watch({
      meta: plan.meta,
      place: { tag: this.#others.tag, isAdoptable: false },
      onOrder: (order) => this.#obey(order),
    });
    process.on('uncaughtException', (error) => this.#tellFailure('internal error; the job goes on', error));
    this.#job = startJob(plan.command, {
      environment: {
        ...this.#run.environment,
        RANKWATCH_AGENTS: this.#others.startsAgents ? 'coming' : undefined,
      },
      ranks: () => this.#run.processes(),
      output: plan.output,
      onCancel: (signal) => this.#cancel(signal),
    });
  }

  /** Resolves to the exit status. */
  async toEnd(): Promise<number> {
    await this.#startDiagnosis().catch((error: unknown) =>
      this.#tellFailure('the job goes on unwatched', error),
    );
    keepHeapSmall(this.#others.startsAgents ? 'hub' : 'agent');
    const timers = [setInterval(() => this.#look(), LOOK_EVERY_MS)];
    if (this.#keep) timers.push(setInterval(() => this.#save(), SAVE_EVERY_MS));
    const { status, failure, wasKilled } = await this.#job.exited;
    const [run, own, endedBy] = [this.#run, this.#own, this.#endedBy];
    // A job that handled a signal and ended well has left behind only what it meant to.
    const endsLeftovers = endedBy !== undefined && (this.#isEnding || status !== 0);
    this.#isEnding = true;
    if (failure !== undefined)
      run.report({ type: 'warning', warning: { rank: null, text: `rankwatch ${failure}.` } });
    // Ranks that lose their launcher die of that, and none of them is to blame.
    if (wasKilled) run.freeze(null);
    run.sample('final');
    this.#look();
    this.#agent.flush();
    await nextTurn();
    await Promise.all([
      endsLeftovers && this.#job.endLeftovers(),
      own && this.#others.release(own, endsLeftovers),
    ]);
    const end = describeEnd(status, endedBy);
    await run.finish({ type: 'ended', end });
    await nextTurn();
    timers.forEach(clearInterval);

    this.#save((await this.#audience?.close()) ?? false);
    if (own && !this.#keep && !this.#plan.launched && this.#plan.files.save === undefined) keepForReplay(own);
    if (own?.state) this.#narrator.tellEnd(own.state);
    this.#agent.close();
    await own?.close();
    return end.exitCode;
  }

  async #startDiagnosis(): Promise<void> {
    // Loaded only now, so that the job does not wait for it.
    const { OwnHub } = await import('../own-run/own-hub.ts');
    const { findAudience, servesDashboard, launched } = this.#plan;
    const uplink = this.#agent.addUplink({
      onRefused: (reason) => say(`the job is no longer watched: ${reason}`),
    });
    uplink.add(this.#run);
    const own = await new OwnHub().start({
      uplink,
      onEvent: (event) => this.#hear(event),
      onOrder: (order) => this.#obey(order),
    });
    this.#own = own;
    await nextTurn();
    if (own.live) own.live.stacks.isAutomatic = this.#plan.takesStacks;
    if (launched?.invitesAgents) await this.#others.invite(own);
    this.#audience = own.relay && findAudience(this.#agent, own, own.relay);
    await this.#others.start(own, this.#run);
    const isRemote =
      this.#allocation !== undefined || this.#others.startsAgents || 'SSH_CONNECTION' in process.env;
    if (servesDashboard) await own.serve(isRemote);
  }

  /** Node reports a module that fails to load twice: to its importer, and as uncaught. */
  #tellFailure(consequence: string, error: unknown): void {
    if (error !== this.#lastFailure) say(`${consequence}: ${messageOf(error)}`);
    this.#lastFailure = error;
  }

  #look(): void {
    if (this.#plan.output) this.#run.feed.putOutput(this.#plan.output.read());
    const { state, live } = this.#own ?? {};
    if (state) this.#narrator.tellWarnings(state);
    if (state && !live?.stacks.isPending && this.#narrator.tellStacks(state))
      setImmediate(() => this.#save());
  }

  #save(isKeptElsewhere = this.#audience?.isConnected ?? false): void {
    if (!this.#own) return;
    this.#keep?.(this.#own);
    this.#audience?.flush();
    writeResults(this.#own, this.#plan.files, isKeptElsewhere);
  }

  #obey(order: RunOrder): void {
    if (order.type === 'stop') this.#endJob('stop', `${order.person} asked to stop it`);
    else if (order.type === 'peers' && this.#own)
      void this.#others.invite(this.#own).then(() => this.#audience?.flush());
  }

  #hear(event: RunEvent): void {
    const isFirstOfStep =
      event.type === 'world' && event.index > this.#savedWorld && this.#keep !== undefined;
    if (isFirstOfStep) this.#savedWorld = event.index;
    const isNews = event.type === 'finding' && this.#narrator.tellFinding(event.finding);
    if (isNews || isFirstOfStep) setImmediate(() => this.#save());
    if (event.type === 'finding' && this.#own) this.#abortOn(event.finding, this.#own);
  }

  /** Returns whether the job is to get the signal. */
  #cancel(signal: string): boolean {
    if (this.#plan.launched) this.#endJob('signal', `it was sent ${signal}`);
    else this.#freeze('signal');
    return !this.#plan.launched;
  }

  #freeze(by: EndedBy): void {
    this.#endedBy ??= by;
    this.#job.noteProcesses();
    this.#look();
    this.#run.freeze(by);
    setImmediate(() => this.#save());
  }

  #endJob(by: EndedBy, reason: string): void {
    if (this.#isEnding) return;
    this.#isEnding = true;
    this.#look();
    say(`ending the job: ${reason}`);
    this.#freeze(by);
    if (by === 'abort-on') front?.setExitStatus(ABORTED_STATUS);
    void Promise.resolve(this.#own && this.#others.gather(this.#own)).then(() => this.#job.end());
  }
}

function describeEnd(status: number, endedBy: EndedBy | undefined): RunEnd {
  const outcome = endedBy === undefined ? (status === 0 ? 'finished' : 'failed') : 'aborted';
  return { outcome, exitCode: endedBy === 'abort-on' ? ABORTED_STATUS : status, endedAt: Date.now() };
}
