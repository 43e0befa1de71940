import { setImmediate as nextTurn } from 'node:timers/promises';
import { createAgent, type Agent, type WatchedRun } from '@rankwatch/agent';
import { Coordinator } from '@rankwatch/coordinator';
import {
  ABORTED_STATUS,
  createNarrator,
  createRunState,
  messageOf,
  type EndedBy,
  type LaunchSpec,
  type RunEvent,
  type RunMeta,
} from '@rankwatch/core';
import { front } from '../front/connection.ts';
import { findAllocation, isBeingCancelled, ownHost } from '../nodes/allocation.ts';
import { inform, say } from '../output/say.ts';
import { offerDashboard } from '../own-run/own-dashboard.ts';
import { createRunSecret, OwnRun, type LogSink } from '../own-run/own-run.ts';
import { RunFiles, type ResultFiles } from '../own-run/run-files.ts';
import { nativeFolder, version } from '../runtime/installation.ts';
import { localPrincipal } from '../runtime/local-user.ts';
import { keepHeapSmall } from '../runtime/memory.ts';
import type { CapturedOutput } from './captured-output.ts';
import { OtherHosts } from './other-hosts.ts';
import { startCommand, type WatchedCommand } from './watched-command.ts';

/** In an allocation, which may end with SIGKILL. */
const SAVE_EVERY_MS = 30_000;
const SAVE_STEPS_EVERY_MS = 5000;

export interface WatchPlan {
  meta: RunMeta;
  command: string[];
  abortOn: LaunchSpec['abortOn'];
  /** Where to start agents, if not on the allocation's nodes. */
  hosts?: string[] | undefined;
  rsh?: string[] | undefined;
  files: ResultFiles;
  output: CapturedOutput | undefined;
  servesDashboard: boolean;
  /** Whether a finding has its ranks' stacks taken. */
  takesStacks: boolean;
  openSink: (agent: Agent, own: OwnRun) => LogSink | Promise<LogSink>;
  /** An agent started it, and nobody is there to send a second signal. */
  isLaunched?: boolean;
}

/** One watched command, which starts at once. From then on, nothing that fails in here may end it. */
export class Watch {
  readonly #plan: WatchPlan;
  readonly #agent = createAgent({ version, nativeFolder, host: ownHost() });
  readonly #narrator = createNarrator(say, inform);
  readonly #allocation = findAllocation();
  readonly #own: OwnRun;
  readonly #others: OtherHosts;
  readonly #ranks: WatchedRun;
  readonly #command: WatchedCommand;
  readonly #files: RunFiles;
  #sink: LogSink | undefined;
  #isEnding = false;
  #isSaveDue = false;
  #savedAt = 0;

  constructor(plan: WatchPlan) {
    const { meta, abortOn, takesStacks } = plan;
    const { secret, tag } = createRunSecret();
    const coordinator = new Coordinator({
      run: createRunState(meta, localPrincipal('user').person),
      takesStacks,
      abortOn,
      onEvent: (event) => this.#hear(event),
      onAbort: () => this.#endCommand('abort-on', `--abort-on ${abortOn}`),
      isCancelled: () => isBeingCancelled(this.#allocation),
    });
    this.#plan = plan;
    this.#own = new OwnRun({
      coordinator,
      secret,
      onStop: (person) => this.#endCommand('stop', `${person} asked to stop it`),
    });
    this.#others = new OtherHosts(this.#own, plan);
    this.#files = new RunFiles(coordinator.run, plan.files, this.#allocation);
    this.#ranks = this.#agent.watch({
      meta,
      place: { tag, isAdoptable: false },
      onMessage: ({ type }) => type === 'freeze' && this.#ranks.freeze(),
    });
    process.on('uncaughtException', (error) => say(`internal error; the job goes on: ${messageOf(error)}`));
    this.#command = startCommand(plan.command, {
      environment: {
        ...this.#ranks.environment,
        RANKWATCH_AGENTS: this.#others.startsAgents ? 'coming' : undefined,
      },
      ranks: () => this.#ranks.processes(),
      output: plan.output,
      onCancel: (signal) => this.#cancel(signal),
    });
  }

  /** Resolves to the exit status. */
  async toEnd(): Promise<number> {
    const [own, ranks] = [this.#own, this.#ranks];
    const { coordinator, run } = own;
    const closeDashboard = await this.#start().catch((error: unknown) =>
      say(`internal error; the job goes on: ${messageOf(error)}`),
    );
    keepHeapSmall(this.#others.startsAgents ? 'hub' : 'agent');
    const timer = this.#allocation && setInterval(() => this.#save(), SAVE_EVERY_MS);

    const { status, failure, wasKilled } = await this.#command.exited;
    // A command that handled a signal and ended well has left behind only what it meant to.
    const endsLeftovers = run.endedBy !== null && (this.#isEnding || status !== 0);
    this.#isEnding = true;
    if (failure !== undefined) ranks.report.warn(`rankwatch ${failure}.`);
    // Ranks that lose their launcher die of that, and none of them is to blame.
    if (wasKilled) ranks.freeze();
    ranks.sample('final');
    ranks.flush();
    await nextTurn();
    coordinator.release(endsLeftovers);
    await Promise.all([
      endsLeftovers && this.#command.endLeftovers(),
      this.#others.awaitLastWord(),
      ranks.finish(),
    ]);
    if (status !== 0 && run.endedBy === null && (await isBeingCancelled(this.#allocation)))
      coordinator.freeze('signal');
    await nextTurn();

    this.#look();
    const reading = this.#plan.output?.finish();
    if (reading) coordinator.apply(reading);
    const exitCode = run.endedBy === 'abort-on' ? ABORTED_STATUS : status;
    const outcome = run.endedBy === null ? (status === 0 ? 'finished' : 'failed') : 'aborted';
    coordinator.end({ outcome, exitCode, endedAt: Date.now() });
    clearInterval(timer);
    await own.close();
    this.#files.update((await this.#sink?.close()) ?? false);
    if (!this.#plan.isLaunched) this.#files.keepForReplay();
    this.#narrator.tellEnd(run);
    this.#agent.close();
    await closeDashboard?.();
    return exitCode;
  }

  /** Resolves to what closes the dashboard. */
  async #start(): Promise<(() => Promise<void>) | undefined> {
    const [agent, own, allocation] = [this.#agent, this.#own, this.#allocation];
    const uplink = agent.addUplink({ onRefused: (reason) => say(`the job is no longer watched: ${reason}`) });
    uplink.add(this.#ranks);
    own.connect(uplink);
    own.start(() => this.#look());
    if (allocation) own.coordinator.apply({ type: 'job', job: allocation.job });
    await nextTurn();
    this.#sink = await this.#plan.openSink(agent, own);
    await this.#others.start(this.#ranks);
    const isRemote = allocation !== undefined || this.#others.startsAgents || 'SSH_CONNECTION' in process.env;
    return this.#plan.servesDashboard ? await offerDashboard(agent, own, isRemote) : undefined;
  }

  #look(): void {
    const { coordinator, run } = this.#own;
    const output = this.#plan.output?.read();
    if (output && output.end !== run.output?.end) coordinator.apply({ type: 'output', output });
    this.#narrator.tellWarnings(run);
    if (!coordinator.stacks.isPending && this.#narrator.tellStacks(run)) this.#saveSoon();
  }

  #save(): void {
    [this.#isSaveDue, this.#savedAt] = [false, performance.now()];
    if (this.#own.run.end) return;
    this.#sink?.flush();
    this.#files.update(this.#sink?.isConnected ?? false);
  }

  #saveSoon(): void {
    if (!this.#isSaveDue) setImmediate(() => this.#save());
    this.#isSaveDue = true;
  }

  #hear(event: RunEvent): void {
    const advisory =
      event.type === 'advisory' && this.#own.run.advisories.find(({ id }) => id === event.advisory.id);
    const isStepDue =
      this.#allocation &&
      (this.#own.run.steps.size === 1 || performance.now() - this.#savedAt > SAVE_STEPS_EVERY_MS);
    const finding =
      event.type === 'finding' && this.#own.run.findings.find(({ id }) => id === event.finding.id);
    const isWorthSaving = finding
      ? this.#narrator.tellFinding(finding)
      : advisory
        ? this.#narrator.tellAdvisory(advisory)
        : event.type === 'ending' || event.type === 'note' || (event.type === 'step' && isStepDue);
    if (isWorthSaving) this.#saveSoon();
  }

  /** Returns whether the command is to get the signal. */
  #cancel(signal: string): boolean {
    if (this.#plan.isLaunched) this.#endCommand('signal', `it was sent ${signal}`);
    else this.#freeze('signal');
    return !this.#plan.isLaunched;
  }

  /** This host's last look is taken at once, before the ranks die of what comes next. */
  #freeze(by: EndedBy): void {
    this.#command.noteProcesses();
    this.#look();
    this.#ranks.freeze();
    queueMicrotask(() => this.#own.coordinator.freeze(by));
  }

  #endCommand(by: EndedBy, reason: string): void {
    if (this.#isEnding) return;
    this.#isEnding = true;
    this.#freeze(by);
    say(`ending the job: ${reason}`);
    if (by === 'abort-on') front?.setExitStatus(ABORTED_STATUS);
    void this.#others.awaitLastLook().then(() => this.#command.end());
  }
}
