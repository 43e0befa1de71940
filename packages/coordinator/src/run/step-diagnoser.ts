import {
  countWatchedRanks,
  firstRanks,
  infoOf,
  isOpen,
  someRank,
  limits,
  messageOf,
  postMortem,
  quietMs,
  reconcileFindings,
  truncate,
  wantedForPostMortem,
  type Conclusion,
  type Diagnosis,
  type Finding,
  type RunEnd,
  type StepState,
} from '@rankwatch/core';
import { HistoryWriter } from './history-writer.ts';
import { StepAdvisor, type StepAdvisorOptions } from './step-advisor.ts';
import { StepPasses, type StepPassesOptions } from './step-passes.ts';
import { StepPulls, type Pull } from './step-pulls.ts';
import { StepTimer } from './step-timer.ts';

/** A scheduler that cancels a job signals its ranks and its `watch` at about the same time, in no fixed order. */
const DEATH_SETTLES_MS = 750;
/** A rank that leaves its wait may have given up, at a timeout of its own, and be about to fail. */
const GIVING_UP_MS = 2000;

/** A finding's report shows the whole tables of so many culprits. Each can take 50 KB, and a site may have thousands of findings at once. */
const SHOWN_CULPRITS = 2;

export interface StepDiagnoserOptions
  extends StepAdvisorOptions, Pick<StepPassesOptions, 'port' | 'copy' | 'mayBegin'> {
  /** Called as a pass begins. What it returns is called with the result, once its findings are out. */
  onPass: () => (diagnosis: Diagnosis) => void;
  pull: Pull;
  onFinding: (step: StepState, finding: Finding) => void;
  /** Stacks come one by one, and each changes a finding's words. So those wait for the last. */
  awaitsStacks: () => boolean;
  /** Resolves once it is known whether the job is being cancelled, and the run has been frozen if so. */
  ruleOutCancellation: () => Promise<void>;
}

/** Keeps one live step's findings and history up to date. */
export class StepDiagnoser {
  /** For how long its hosts have all said that it is over. */
  overMs = 0;
  readonly passes: StepPasses;
  readonly advisor: StepAdvisor;
  readonly timer: StepTimer;
  readonly pulls: StepPulls;
  readonly #step: StepState;
  readonly #options: StepDiagnoserOptions;
  readonly #history: HistoryWriter;
  #hasNewFinding = false;
  #sinceDeathMs = 0;
  #preparedSeq: number | undefined;
  /** Set while a finding is held only because its waiting ranks may be giving up. */
  #heldMs: number | undefined;
  #cancellation: 'unasked' | 'asked' | 'ruled-out' = 'unasked';

  constructor(step: StepState, options: StepDiagnoserOptions) {
    this.#step = step;
    this.#options = options;
    this.passes = new StepPasses(step, {
      ...options,
      mayBegin: () => this.mayBlame && options.mayBegin(),
      begin: (isLast) => {
        const [onDone, wasPending] = [options.onPass(), this.pulls.isPending];
        return (diagnosis) => {
          this.pulls.ask(diagnosis.wanted);
          // Conclusions that rest on what outlines leave out wait for that.
          const { isPending } = this.pulls;
          if (isLast || !(wasPending || isPending)) this.#take(diagnosis, isLast);
          else this.passes.isStale ||= !isPending;
          onDone(isPending ? { ...diagnosis, wantsObservation: true } : diagnosis);
        };
      },
      onFailure: (error) => this.#fail(error),
    });
    this.advisor = new StepAdvisor(step, options);
    this.timer = new StepTimer(step, { ...options, advise: (advice) => this.advisor.takeTimeAdvice(advice) });
    this.pulls = new StepPulls(step, options.pull);
    this.#history = new HistoryWriter(step);
  }

  /** Nobody is blamed for a death until it is known not to be part of a cancellation. */
  get mayBlame(): boolean {
    return this.#step.ranks.count('died') === 0 || this.#cancellation === 'ruled-out';
  }

  get mayEnd(): boolean {
    return this.mayBlame && !this.pulls.isPending;
  }

  /** `isDue`: something has happened in the run that its history should show. */
  tick(elapsedMs: number, isDue: boolean, focused?: readonly number[]): void {
    this.#history.tick(elapsedMs, isDue || this.#hasNewFinding, focused).forEach(this.#options.apply);
    this.#hasNewFinding = false;
    if (this.#heldMs !== undefined) this.#heldMs += elapsedMs;
    this.#preparePostMortem();
    if (this.mayBlame || this.#cancellation === 'asked') return;
    this.#sinceDeathMs += elapsedMs;
    if (this.#sinceDeathMs < DEATH_SETTLES_MS) return;
    this.#cancellation = 'asked';
    void this.#options.ruleOutCancellation().finally(() => (this.#cancellation = 'ruled-out'));
  }

  /** A clean finish withdraws every finding. A failure withdraws nothing, and may have a finding of its own. */
  end(outcome: RunEnd['outcome'], reportsOwnDeaths: boolean): void {
    const step = this.#step;
    this.timer.write();
    this.#options.apply({
      type: 'step',
      step: { ...infoOf(step), outcome, watchedRanks: countWatchedRanks(step) },
    });
    if (outcome === 'finished') this.advisor.finish();
    if (outcome === 'finished') this.#publish([]);
    else this.#publish(postMortem(step, reportsOwnDeaths), isOpen);
    this.#history.tick(0, true).forEach(this.#options.apply);
  }

  #take({ conclusions }: Diagnosis, isLast: boolean): void {
    const step = this.#step;
    this.#setUndiagnosed(false);
    if (conclusions.length + step.findings.length === 0) return;
    const held = conclusions.length > 0 ? [] : leftByWaiters(step);
    const holdsWords = !isLast && step.findings.length > 0 && this.#options.awaitsStacks();
    this.passes.isStale ||= holdsWords;
    this.#heldMs = held.length > 0 ? (this.#heldMs ?? 0) : undefined;
    this.#publish(
      conclusions,
      (finding) =>
        !(holdsWords && isOnlyReworded(step, finding)) &&
        (!held.includes(finding.id) || (this.#heldMs ?? 0) >= GIVING_UP_MS),
    );
  }

  /** Its findings stay as they are. */
  #fail(error: unknown): void {
    if (this.#step.isUndiagnosed) return;
    const text = truncate(
      `The diagnosis of step ${this.#step.id} failed: ${messageOf(error)}.`,
      limits.textLength,
    );
    this.#setUndiagnosed(true);
    this.#options.apply({ type: 'warning', warning: { rank: null, text } });
  }

  #setUndiagnosed(isUndiagnosed: boolean): void {
    if (isUndiagnosed !== (this.#step.isUndiagnosed ?? false))
      this.#options.apply({ type: 'step', step: { ...infoOf(this.#step), isUndiagnosed } });
  }

  #preparePostMortem(): void {
    const step = this.#step;
    const seq = step.run.seqOf.objects.get(step.ranks);
    if (seq === this.#preparedSeq || step.ranks.count('died') === 0) return;
    this.#preparedSeq = seq;
    this.pulls.ask(wantedForPostMortem(step));
  }

  #publish(conclusions: Conclusion[], isWanted: (finding: Finding) => boolean = () => true): void {
    for (const finding of reconcileFindings(this.#step, conclusions, Date.now()).filter(isWanted)) {
      this.#hasNewFinding = true;
      this.#options.apply({ type: 'finding', finding });
      this.#options.onFinding(this.#step, finding);
      if (isOpen(finding)) this.pulls.show(firstRanks(finding.culprits, SHOWN_CULPRITS));
    }
  }
}

function isOnlyReworded(
  { findings }: StepState,
  { id, status, certainty, layer, culprits }: Finding,
): boolean {
  const known = findings.find((each) => each.id === id);
  return (
    known?.status === status &&
    known.certainty === certainty &&
    known.layer === layer &&
    known.culprits.join() === culprits.join()
  );
}

/** The ids of the open findings of which a waiting rank has moved, and no culprit has. */
function leftByWaiters(step: StepState): number[] {
  const hasMoved = (rank: number): boolean => quietMs(step, rank) < step.run.meta.stallAfterMs;
  return step.findings
    .filter((each) => isOpen(each) && someRank(each.waiting, hasMoved) && !someRank(each.culprits, hasMoved))
    .map(({ id }) => id);
}
