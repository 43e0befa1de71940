import {
  applyEvent,
  fromHostTime,
  isLost,
  outcomeOfStep,
  RankwatchError,
  type Diagnosis,
  type EndedBy,
  type Finding,
  type RunReport,
  type HostState,
  type HubMessage,
  type LaunchSpec,
  type Order,
  type RunEnd,
  type RunEvent,
  type RunState,
  type StepState,
} from '@rankwatch/core';
import { AbortPolicy } from './abort-policy.ts';
import { CopyFeeder } from './copy-feeder.ts';
import type { DiagnosisPort } from './diagnosis-port.ts';
import type { LiveRun } from './live-run.ts';
import { forgetRanks } from './lost-ranks.ts';
import { Reporters, type Reporter } from './reporters.ts';
import { Silence, SILENT_AFTER_MS } from './silence.ts';
import { StackRequests } from './stack-requests.ts';
import { StepDiagnoser } from './step-diagnoser.ts';
import { StepJoiner } from './step-joiner.ts';

const SHOWN_IN_HISTORY: ReadonlySet<RunEvent['type']> = new Set(['warning', 'attachment', 'ending']);

export interface CoordinatorOptions {
  run: RunState;
  /** Called with each event once the run has taken it. */
  onEvent?: (event: RunEvent) => void;
  /** Whether a finding has its ranks' stacks taken. */
  takesStacks?: boolean;
  abortOn?: LaunchSpec['abortOn'];
  /** Called once, after the run has been frozen. Its host ends the command. */
  onAbort?: () => void;
  /** Asks the scheduler whether it is ending the job. */
  isCancelled?: () => Promise<boolean>;
  /** Ends the job, where its agents cannot. */
  onStop?: (order: Pick<Order, 'id' | 'person'>) => void;
  /** A new agent on a host may lack ranks that the last one had, and its first batch tells of all that it has. */
  mayLoseRanks?: boolean;
  /** Without it, every pass of the diagnosis is made at once, on this thread. */
  diagnosis?: DiagnosisPort | undefined;
}

/** The one place where a run's reports meet and are diagnosed. What it concludes is the run's log. */
export class Coordinator implements LiveRun {
  readonly run: RunState;
  readonly reporters: Reporters;
  readonly stacks: StackRequests;
  protected readonly silence: Silence;
  readonly #options: CoordinatorOptions;
  readonly #joiner: StepJoiner;
  readonly #abortPolicy: AbortPolicy;
  readonly #copy: CopyFeeder;
  readonly #diagnosers = new Map<StepState, StepDiagnoser>();
  /** How far the log had got when each came, until its first batch. */
  readonly #newcomers = new WeakMap<Reporter, number>();
  #isFrozen: boolean;
  #release: HubMessage | undefined;
  #isHistoryDue = false;
  #awaitedHost = 0;

  constructor(options: CoordinatorOptions) {
    const { run, abortOn = 'never' } = options;
    this.#options = options;
    this.run = run;
    this.reporters = new Reporters(run);
    this.stacks = new StackRequests(this.reporters);
    this.silence = new Silence(run);
    this.#joiner = new StepJoiner(run);
    this.#abortPolicy = new AbortPolicy(abortOn);
    this.#copy = new CopyFeeder(run, options.diagnosis?.openCopy);
    this.#isFrozen = run.endedBy !== null || run.end !== null;
    // A run that comes back from the store went unseen from its last entry until now.
    for (const step of run.steps.values()) if (step.outcome === null) this.#diagnoserOf(step).tick(0, true);
  }

  /** It is being ended. What its ranks do from here on is only the consequence. */
  get isFrozen(): boolean {
    return this.#isFrozen;
  }

  /** Every host that still reports has answered the last request for a look. */
  get isRoundAnswered(): boolean {
    const { hosts, round } = this.run;
    // It goes on from the host that was last found to be behind, so a whole round costs one look at each.
    for (let looked = 0; looked < hosts.length; looked++) {
      const host = hosts[this.#awaitedHost];
      if (host && !host.silent && host.answered !== round) return false;
      this.#awaitedHost = (this.#awaitedHost + 1) % hosts.length;
    }
    return true;
  }

  get isDiagnosing(): boolean {
    return [...this.#diagnosers.values()].some(({ passes }) => passes.isUnderWay);
  }

  attach(reporter: Reporter): void {
    const { meta, round } = this.run;
    this.reporters.add(reporter);
    if (this.#options.mayLoseRanks) this.#newcomers.set(reporter, this.run.seq);
    this.silence.heard(reporter.host);
    if (this.#isFrozen) reporter.send({ type: 'freeze', run: meta.id });
    if (round > 0) reporter.send({ type: 'observe', run: meta.id, round });
    if (this.#release) reporter.send(this.#release);
  }

  take(reporter: Reporter, message: RunReport): void {
    if (message.type === 'activity' || message.type === 'time') {
      const step = this.#joiner.stepOf(reporter, message.step);
      const diagnoser = step && this.#diagnosers.get(step);
      if (message.type === 'time') diagnoser?.timer.take(reporter.host, message.reading);
      else if (this.#givesAdvisories) diagnoser?.advisor.take(reporter.host, message.activity);
    }
    if (message.type !== 'events') return;
    this.silence.heard(reporter.host);
    if (this.run.isLost) this.apply({ type: 'contact', isLost: false });
    for (const event of message.events) this.#takeEvent(reporter, event);
    const host = this.run.hostsByName.get(reporter.host);
    if (!host || !message.end) return;
    this.#forgetLostRanks(reporter, host);
    // An answer to a round that was never asked for confirms nothing.
    const before = host.answered;
    const { answered } = message.end;
    host.answered = answered <= this.run.round ? answered : 0;
    // A proof is reported at once, so the answer that completes it does not wait for the next tick.
    if (host.answered !== before && this.isRoundAnswered) this.#diagnose(true);
    this.#applyAbortPolicy(0);
  }

  readonly apply = (event: RunEvent): void => {
    this.#copy.forward(event);
    applyEvent(this.run, event);
    this.#isHistoryDue ||= SHOWN_IN_HISTORY.has(event.type) || (event.type === 'host' && event.silent);
    this.#options.onEvent?.(event);
  };

  stop({ id, person }: Pick<Order, 'id' | 'person'>): void {
    if (this.#options.onStop) return this.#options.onStop({ id, person });
    this.reporters.broadcast({ type: 'stop', run: this.run.meta.id, order: id, person });
  }

  tick(elapsedMs: number): void {
    if (this.run.end) return;
    for (const { name, clockMs } of this.silence.tick(elapsedMs)) {
      this.apply({ type: 'host', host: name, clockMs: fromHostTime(clockMs), silent: true, machine: null });
      for (const diagnoser of this.#diagnosers.values()) diagnoser.passes.isStale = true;
    }
    if (!this.run.isLost && isLost(this.run)) this.apply({ type: 'contact', isLost: true });
    this.#copy.tick(elapsedMs, this.#diagnosers.keys());
    this.#diagnose(false);
    this.stacks.tick();
    const { focused } = this.reporters;
    for (const [step, diagnoser] of this.#diagnosers) {
      diagnoser.tick(elapsedMs, this.#isHistoryDue, focused.get(step.id));
      if (this.#givesAdvisories) diagnoser.advisor.tick(elapsedMs);
      diagnoser.timer.tick(elapsedMs, this.#givesAdvisories);
      diagnoser.overMs = this.#joiner.isOver(step) ? diagnoser.overMs + elapsedMs : 0;
      // Ranks that nobody has reported may be on a host whose agent is late.
      const waitMs = step.ranks.reported.length < step.size ? SILENT_AFTER_MS : 0;
      if (diagnoser.pulls.isPending && this.isRoundAnswered) this.#askForLook();
      if (diagnoser.overMs > waitMs && diagnoser.mayEnd && !this.#isFrozen && !this.endsStepsWithRun)
        this.#endStep(step, null);
    }
    this.#isHistoryDue = false;
    this.#applyAbortPolicy(elapsedMs);
  }

  /** Keeps the findings as they are, and has every host take its last look. `by` is null where the run has failed by itself. */
  freeze(by: EndedBy | null): void {
    const wasFrozen = this.#isFrozen;
    this.#diagnose(true, true);
    this.#isFrozen = true;
    if (by !== null && this.run.endedBy === null && this.run.end === null) this.apply({ type: 'ending', by });
    if (wasFrozen) return;
    this.reporters.broadcast({ type: 'freeze', run: this.run.meta.id });
    this.#askForLook();
  }

  /** The command has ended. Lets the agents go, also those that have yet to come. */
  release(endsRanks: boolean): void {
    this.#release = { type: 'release', run: this.run.meta.id, endsRanks };
    this.reporters.broadcast(this.#release);
  }

  end(end: RunEnd): void {
    const last = [...this.run.steps.values()].at(-1);
    for (const step of this.#diagnosers.keys())
      if (step !== last) this.#endStep(step, end.outcome === 'aborted' ? 'aborted' : null);
    const hasFailedStep = [...this.run.steps.values()].some(({ outcome }) => outcome === 'failed');
    // Ranks that only left without finalizing, or whose end nobody saw, are known to have failed from the command's status.
    const isExplanation = end.outcome === 'failed' && !hasFailedStep;
    if (last && (last.outcome === null || isExplanation))
      this.#endStep(last, isExplanation || end.outcome !== 'failed' ? end.outcome : null);
    this.apply({ type: 'ended', end });
    this.close();
  }

  close(): void {
    this.#copy.close();
  }

  /** Set for a kind of run that has one step, and tells by itself how that ended and why its ranks died. */
  protected get endsStepsWithRun(): boolean {
    return false;
  }

  protected get wantsAdvisories(): boolean {
    return true;
  }

  /** Whether a failure is known that explains all that the ranks may do from here on. */
  protected get isExplained(): boolean {
    return false;
  }

  get #givesAdvisories(): boolean {
    return !this.#isFrozen && !this.#release && this.wantsAdvisories;
  }

  /** An agent speaks only for its own host, and can state no finding and no end. */
  #takeEvent(reporter: Reporter, event: RunEvent): void {
    const { host } = reporter;
    switch (event.type) {
      case 'host':
        for (const diagnoser of this.#diagnosers.values()) diagnoser.passes.isStale = true;
        return this.apply({ ...event, host, silent: false });
      case 'step': {
        const isNew = !this.#joiner.stepOf(reporter, event.step.id);
        this.#joiner.join(reporter, event.step, this.apply);
        const step = this.#joiner.stepOf(reporter, event.step.id);
        const diagnoser = step?.outcome === null ? this.#diagnoserOf(step) : undefined;
        if (isNew) diagnoser?.pulls.repeatTo(host);
        // A copy that begins with its step has nothing to catch up on.
        if (step?.ranks.reported.length === 0) this.#copy.tick(0, this.#diagnosers.keys());
        return void (isNew && this.reporters.hasViewers && this.reporters.sendFocus(reporter));
      }
      case 'samples':
      case 'outlines': {
        const step = this.#joiner.stepOf(reporter, event.step);
        return step && this.apply({ ...event, host, step: step.id });
      }
      case 'source': {
        const step = this.#joiner.stepOf(reporter, event.excerpt.step);
        return step && this.apply({ type: 'source', excerpt: { ...event.excerpt, step: step.id } });
      }
      case 'warning': {
        const { step: localId = '', ...warning } = event.warning;
        const step = this.#joiner.stepOf(reporter, localId)?.id;
        return this.apply({ type: 'warning', warning: step === undefined ? warning : { step, ...warning } });
      }
      case 'attachment':
        return this.apply({
          type: 'attachment',
          attachment: { ...event.attachment, id: `${host} ${event.attachment.id}`, host },
        });
      default:
        throw new RankwatchError('forbidden', `an agent cannot state the event "${event.type}"`);
    }
  }

  /** What an earlier agent last said of a rank must not pass for the present. */
  #forgetLostRanks(reporter: Reporter, host: HostState): void {
    const seq = this.#newcomers.get(reporter);
    if (seq === undefined || !this.#newcomers.delete(reporter)) return;
    for (const step of this.#diagnosers.keys()) {
      if (!step.ranks.byHost.has(host.index)) continue;
      this.#joiner.endUnlessReported(reporter, step);
      forgetRanks(step, host, seq).forEach(this.apply);
    }
  }

  #diagnose(isUrgent: boolean, isLast = false): void {
    for (const { passes } of this.#diagnosers.values()) passes.ask(isUrgent, isLast);
  }

  get #mayDiagnose(): boolean {
    return !this.#isFrozen && !this.#release && !this.run.end && this.silence.isSettled && !this.isExplained;
  }

  /** A pass that began before a round was answered may lack only that answer, and another follows it. */
  #followUpPass(): (diagnosis: Diagnosis) => void {
    const answered = this.isRoundAnswered ? this.run.round : undefined;
    return ({ wantsObservation }) => {
      if (wantsObservation && answered === this.run.round && this.#mayDiagnose) this.#askForLook();
    };
  }

  #askForLook(): void {
    this.reporters.broadcast({ type: 'observe', run: this.run.meta.id, round: ++this.run.round });
  }

  #endStep(step: StepState, ofRun: RunEnd['outcome'] | null): void {
    const outcome = (this.endsStepsWithRun && ofRun) || outcomeOfStep(step, ofRun);
    if (outcome !== step.outcome) this.#diagnoserOf(step).end(outcome, this.endsStepsWithRun);
    this.#diagnosers.delete(step);
  }

  #applyAbortPolicy(elapsedMs: number): void {
    if (
      this.#isFrozen ||
      this.#release ||
      !this.#abortPolicy.isDue(this.run, elapsedMs, () => this.stacks.isPending)
    )
      return;
    this.freeze('abort-on');
    this.#options.onAbort?.();
  }

  #diagnoserOf(step: StepState): StepDiagnoser {
    const { takesStacks = true, isCancelled } = this.#options;
    const diagnoser =
      this.#diagnosers.get(step) ??
      new StepDiagnoser(step, {
        apply: this.apply,
        ask: (host, request) => this.reporters.askForActivity(host, step.id, request),
        port: this.#options.diagnosis,
        copy: this.#copy,
        mayBegin: () => this.#mayDiagnose && step.outcome === null && !this.#joiner.isOver(step),
        onPass: () => this.#followUpPass(),
        pull: (host, ranks, sought) => this.reporters.pull(host, step.id, ranks, sought),
        onFinding: (own: StepState, finding: Finding) => takesStacks && this.stacks.requestFor(own, finding),
        awaitsStacks: () => this.stacks.isPendingFor(step),
        ruleOutCancellation: async () => void ((await isCancelled?.()) && this.freeze('signal')),
      });
    this.#diagnosers.set(step, diagnoser);
    return diagnoser;
  }
}
