import {
  applyEvent,
  createActivityMeter,
  diagnose,
  limits,
  reconcileFindings,
  type BenchPlan,
  type Fact,
  type Finding,
  type HubMessage,
  type RunEvent,
  type RunState,
  type Samples,
} from '@rankwatch/core';
import type { AgentLink } from './agent-link.ts';
import { Directory } from './directory.ts';

/** Agents send at least once a second. */
const SILENT_AFTER_MS = 4000;
const ACTIVITY_EVERY_MS = 1000;
/** Samples alone are saved this often. Facts are saved at once. */
const SAVE_SAMPLES_EVERY_MS = 5000;

export interface LiveRunOptions {
  state: RunState;
  /** Returns false if the store refused; the run then stays unsaved, and is offered again. */
  save: (state: RunState) => boolean;
  onFinding: (finding: Finding) => void;
}

/** A run that agents report on: it takes their news, diagnoses it, and asks for second observations. */
export class LiveRun {
  readonly state: RunState;
  readonly directory: Directory;
  readonly #options: LiveRunOptions;
  readonly #links = new Map<string, AgentLink>();
  readonly #silentMs = new Map<string, number>();
  readonly #viewers = new Map<number, number>();
  readonly #measureActivity: ReturnType<typeof createActivityMeter>;
  #diagnosesItself = false;
  #hasNews = false;
  #hasUnsavedFacts = false;
  #sinceSaveMs = 0;
  #sinceActivityMs = 0;

  constructor(options: LiveRunOptions) {
    this.#options = options;
    this.state = options.state;
    this.directory = new Directory(this.state.meta.id);
    this.#measureActivity = createActivityMeter(this.state);
  }

  get hasAgent(): boolean {
    return this.#links.size > 0;
  }

  /** Nobody reports on it and all is saved, so the store can serve it from here on. */
  get isDormant(): boolean {
    const isOver = this.state.end !== null || this.state.hosts.every((host) => host.silent);
    return !this.hasAgent && isOver && !this.#hasUnsavedFacts;
  }

  /** Makes the run a benchmark. A host that never reports on it then goes silent, like any other. */
  plan(plan: BenchPlan): void {
    this.#record({ type: 'bench', ...plan });
    for (const host of plan.hosts) this.#record({ type: 'cursor', host, seq: 0 });
    this.#save();
  }

  /** Whether ranks of a benchmark are known to be running on the host. */
  occupies(host: string): boolean {
    const { bench, hostsByName } = this.state;
    return bench !== null && hostsByName.get(host)?.silent === false && !bench.endedHosts.has(host);
  }

  attach(host: string, link: AgentLink, diagnosedBy: 'hub' | 'sender'): void {
    this.#links.set(host, link);
    this.#silentMs.set(host, 0);
    this.#diagnosesItself = diagnosedBy === 'hub';
    this.#record({ type: 'cursor', host, seq: this.#cursorOf(host) });
    this.#save();
    if (this.#hasUnsavedFacts) this.#acknowledge();
    this.#sendFocus();
    if (this.state.round > 0) link({ type: 'observe', run: this.state.meta.id, round: this.state.round });
    if (this.state.bench && this.#isDoomed) link({ type: 'abandon', run: this.state.meta.id });
  }

  detach(host: string, link: AgentLink): void {
    if (this.#links.get(host) === link) this.#links.delete(host);
  }

  takeFacts(host: string, firstSeq: number, facts: Fact[]): void {
    const held = this.#cursorOf(host);
    const wasDoomed = this.#isDoomed;
    if (firstSeq > held + 1) {
      const text = `${firstSeq - held - 1} events from ${host} were lost while it could not reach the hub.`;
      this.#record({ type: 'warning', warning: { rank: null, text } });
    }
    for (const fact of facts.slice(Math.max(0, held + 1 - firstSeq))) {
      if (fact.type === 'share-ended' && fact.host !== host) continue;
      if (fact.type === 'ending') this.#diagnose();
      if (fact.type !== 'finding' || !this.#diagnosesItself) this.#record(fact);
      if (fact.type === 'ended' || fact.type === 'share-ended') this.#conclude();
    }
    if (this.state.bench && this.#isDoomed && !wasDoomed)
      this.#broadcast({ type: 'abandon', run: this.state.meta.id });
    this.#record({ type: 'cursor', host, seq: Math.max(held, firstSeq + facts.length - 1) });
    this.#save();
  }

  takeSamples(host: string, samples: Samples): void {
    const answeredBefore = this.state.hostsByName.get(host)?.answered;
    this.#silentMs.set(host, 0);
    applyEvent(this.state, { type: 'samples', host, ...samples });
    this.#hasNews = true;
    // A proof is reported at once, so the answer that completes it does not wait for the next tick.
    if (samples.answered !== answeredBefore && this.#isRoundAnswered()) this.#diagnose();
  }

  /** Keeps a rank's tables coming until the returned function is called. */
  focus(rank: number): () => void {
    const count = (change: number): void => {
      const viewers = (this.#viewers.get(rank) ?? 0) + change;
      if (viewers > 0) this.#viewers.set(rank, viewers);
      else this.#viewers.delete(rank);
      this.#sendFocus();
    };
    count(1);
    return () => count(-1);
  }

  /** Returns false if there is no agent to tell. */
  requestStop(person: string): boolean {
    this.#broadcast({ type: 'stop', run: this.state.meta.id, person });
    return this.hasAgent;
  }

  tick(elapsedMs: number): void {
    if (this.state.end === null) {
      this.#noteSilence(elapsedMs);
      this.#noteActivity(elapsedMs);
      if (this.#hasNews) this.#diagnose();
      this.#sinceSaveMs += elapsedMs;
    }
    if (this.#hasUnsavedFacts || this.#sinceSaveMs >= SAVE_SAMPLES_EVERY_MS) this.#save();
  }

  /** It is being ended, or is a benchmark that has failed. What its ranks do from here on is only the consequence. */
  get #isDoomed(): boolean {
    return this.state.endedBy !== null || (this.state.bench?.failures.length ?? 0) > 0;
  }

  #record(event: RunEvent): void {
    applyEvent(this.state, event);
    this.#hasUnsavedFacts = true;
  }

  #save(): void {
    this.#sinceSaveMs = 0;
    if (!this.#options.save(this.state) || !this.#hasUnsavedFacts) return;
    this.#hasUnsavedFacts = false;
    this.#acknowledge();
  }

  #acknowledge(): void {
    for (const [host, link] of this.#links) {
      link({ type: 'stored', run: this.state.meta.id, seq: this.#cursorOf(host) });
    }
  }

  #diagnose(): void {
    this.#hasNews = false;
    if (!this.#diagnosesItself || this.#isDoomed || this.state.end !== null) return;
    const { conclusions, wantsObservation } = diagnose(this.state);
    this.#publish(reconcileFindings(this.state, conclusions, Date.now()));
    if (wantsObservation && this.#isRoundAnswered()) {
      applyEvent(this.state, { type: 'round' });
      this.#broadcast({ type: 'observe', run: this.state.meta.id, round: this.state.round });
    }
  }

  #conclude(): void {
    if (this.#diagnosesItself && this.state.end?.outcome === 'finished') {
      this.#publish(reconcileFindings(this.state, [], Date.now()));
    }
  }

  #publish(changed: Finding[]): void {
    for (const finding of changed) this.#record({ type: 'finding', finding });
    for (const finding of changed) this.#options.onFinding(finding);
  }

  #isRoundAnswered(): boolean {
    return this.state.hosts.every((host) => host.silent || host.answered === this.state.round);
  }

  #noteSilence(elapsedMs: number): void {
    for (const host of this.state.hosts.filter((each) => !each.silent)) {
      const silentMs = (this.#silentMs.get(host.name) ?? 0) + elapsedMs;
      this.#silentMs.set(host.name, silentMs);
      if (silentMs >= SILENT_AFTER_MS) this.#record({ type: 'host-silent', host: host.name });
    }
  }

  #noteActivity(elapsedMs: number): void {
    this.#sinceActivityMs += elapsedMs;
    if (this.#sinceActivityMs < ACTIVITY_EVERY_MS) return;
    this.#sinceActivityMs = 0;
    const point = this.#measureActivity();
    if (point) applyEvent(this.state, { type: 'activity', point });
  }

  #cursorOf(host: string): number {
    return this.state.hostsByName.get(host)?.seq ?? 0;
  }

  #sendFocus(): void {
    const ranks = [...this.#viewers.keys()].slice(-limits.focusedRanks);
    this.#broadcast({ type: 'focus', run: this.state.meta.id, ranks });
  }

  #broadcast(message: HubMessage): void {
    for (const link of this.#links.values()) link(message);
  }
}
