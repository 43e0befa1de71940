import {
  applyEvent,
  HistoryRecorder,
  noNews,
  type BenchPlan,
  type Fact,
  type HostFault,
  type HubMessage,
  type JobPlan,
  type Output,
  type RunEvent,
  type RunState,
  type Samples,
} from '@rankwatch/core';
import type { AgentLink } from './agent-link.ts';
import { Diagnoser } from './diagnoser.ts';
import { Directory } from './directory.ts';
import { Links } from './links.ts';
import { Pace } from './pace.ts';
import { Silence } from './silence.ts';
import { StackRequests } from './stack-requests.ts';
import { Worlds } from './worlds.ts';

const STEP_EVERY_MS = 1000;
/** Many jobs fail as they start, so the history takes a step at every tick until then. */
const START_MS = 10_000;
/** Samples alone are saved this often, or less on a hub with so many runs that it would do little else. Facts are saved at once. */
const SAVE_SAMPLES_EVERY_MS = { atLeast: 5000, forEachRun: 100 };

export interface LiveRunOptions {
  state: RunState;
  /** Returns false if the store refused; the run then stays unsaved, and is offered again. */
  save: (state: RunState) => Promise<boolean>;
  /** Called with each event once the run has taken it. */
  onEvent: (event: RunEvent, state: RunState) => void;
}

/** A run that agents report on: it takes their news in order, and has it stored and diagnosed. */
export class LiveRun {
  readonly state: RunState;
  readonly directory: Directory;
  readonly links: Links;
  readonly stacks: StackRequests;
  readonly diagnoser: Diagnoser;
  readonly #options: LiveRunOptions;
  readonly #silence: Silence;
  readonly #worlds: Worlds;
  readonly #recorder: HistoryRecorder;
  readonly #saving: Pace;
  readonly #diagnosing: Pace;
  #release: HubMessage | undefined;
  #diagnosesItself = false;
  #hasNews = false;
  #hasUnsavedFacts = false;
  #savesUnderWay = 0;
  #sinceSaveMs = 0;
  #sinceStepMs = 0;
  #isStepDue = false;

  constructor(options: LiveRunOptions) {
    this.#options = options;
    this.state = options.state;
    this.directory = new Directory(this.state.meta.id);
    this.links = new Links(this.state.meta.id);
    this.stacks = new StackRequests(this.state, this.links);
    this.diagnoser = new Diagnoser({
      state: this.state,
      links: this.links,
      stacks: this.stacks,
      apply: (event) => this.#apply(event),
      record: (event) => this.#record(event),
    });
    this.#silence = new Silence(this.state);
    this.#worlds = new Worlds(this.state);
    this.#saving = new Pace(this.state);
    this.#diagnosing = new Pace(this.state);
    this.#recorder = new HistoryRecorder(this.state);
    // A run that comes back from the store went unseen from its last step until now.
    if (this.state.history.length > 0 && this.state.end === null) this.#takeStep();
  }

  get hasAgent(): boolean {
    return this.links.size > 0;
  }

  /** Nobody reports on it and all is saved, so the store can serve it from here on. */
  get isDormant(): boolean {
    const isOver = this.state.end !== null || this.state.hosts.every((host) => host.silent);
    return !this.hasAgent && isOver && !this.#hasUnsavedFacts && this.#savesUnderWay === 0;
  }

  /** Makes the run a benchmark. A host that never reports on it then goes silent, like any other. */
  plan(plan: BenchPlan, hostFaults: HostFault[] = []): void {
    this.#record({ type: 'launched' });
    this.#record({ type: 'bench', ...plan });
    if (hostFaults.length > 0) this.#record({ type: 'bench-news', ...noNews(), hostFaults });
    for (const host of plan.hosts) this.#record({ type: 'cursor', host, seq: 0 });
    this.#save();
  }

  planJob(job: JobPlan): void {
    this.#record({ type: 'launched' });
    this.#record({ type: 'job', ...job });
    this.#record({ type: 'cursor', host: job.host, seq: 0 });
    this.#save();
  }

  /** Whether ranks of a benchmark are known to be running on the host. */
  occupies(host: string): boolean {
    const { bench, end, hostsByName } = this.state;
    const hasShare = bench?.shares.some((share) => share.host === host) && !bench.endedHosts.has(host);
    return end === null && hasShare === true && hostsByName.get(host)?.silent === false;
  }

  attach(host: string, link: AgentLink, diagnosedBy: 'hub' | 'sender'): void {
    const run = this.state.meta.id;
    this.links.add(host, link);
    this.#silence.heard(host);
    this.#diagnosesItself = diagnosedBy === 'hub';
    // A host that comes back adds nothing to store, and after a restart all of them come at once.
    const isBack = this.state.hostsByName.has(host);
    const cursor = { type: 'cursor', host, seq: this.#cursorOf(host) } as const;
    if (isBack) {
      this.#apply(cursor);
    } else {
      this.#record(cursor);
      this.#save();
    }
    // The agent waits to hear where to resume, and the run is shown even while the store refuses it.
    this.links.acknowledge(host, cursor.seq);
    link(this.links.focusMessage());
    if (this.#diagnosesItself && (this.#isDoomed || this.state.end?.outcome === 'failed'))
      link({ type: 'abandon', run });
    if (this.state.round > 0) link({ type: 'observe', run, round: this.state.round });
    if (this.#release) link(this.#release);
  }

  /** `isRelay`: the sender speaks for the run's other hosts too. */
  takeFacts(host: string, firstSeq: number, facts: Fact[], isRelay = false): void {
    const held = this.#cursorOf(host);
    const wasDoomed = this.#isDoomed;
    if (firstSeq > held + 1) {
      const text = `${firstSeq - held - 1} events from ${host} were lost while it could not reach the hub.`;
      this.#record({ type: 'warning', warning: { rank: null, text } });
    }
    for (const fact of facts.slice(Math.max(0, held + 1 - firstSeq))) {
      if (fact.type !== 'share-ended' || fact.host === host || isRelay) this.#takeFact(host, fact);
    }
    if (this.#diagnosesItself && this.#isDoomed && !wasDoomed) {
      this.links.broadcast({ type: 'abandon', run: this.state.meta.id });
      this.diagnoser.askForLook();
    }
    this.#record({ type: 'cursor', host, seq: Math.max(held, firstSeq + facts.length - 1) });
    if (this.state.end && this.#isStepDue) this.#takeStep();
    this.links.owe(host);
    this.#save();
  }

  /** `isSilent`: a relay has heard nothing of the host since these. */
  takeSamples(host: string, samples: Samples, isSilent = false): void {
    const answeredBefore = this.state.hostsByName.get(host)?.answered;
    this.#silence.heard(host);
    this.#apply({
      type: 'samples',
      host,
      ...(this.#joinsWorlds ? this.#worlds.translate(host, samples) : samples),
    });
    if (isSilent) this.#apply({ type: 'host-silent', host });
    this.#hasNews = true;
    // A proof is reported at once, so the answer that completes it does not wait for the next tick.
    if (samples.answered !== answeredBefore && this.diagnoser.isRoundAnswered) this.#diagnose();
  }

  takeOutput(output: Output): void {
    this.#apply({ type: 'output', ...output });
  }

  /** Returns false if there is no agent to tell. */
  requestStop(person: string): boolean {
    this.links.broadcast({ type: 'stop', run: this.state.meta.id, person });
    return this.hasAgent;
  }

  /** Lets the agents of a watched job's other hosts go, also those that have yet to come. */
  release(endsRanks: boolean): void {
    this.#release = { type: 'release', run: this.state.meta.id, endsRanks };
    this.links.broadcast(this.#release);
  }

  tick(elapsedMs: number, liveRuns = 1): void {
    if (this.state.end === null) {
      this.#advanceWorld();
      this.#noteSilence(elapsedMs);
      if (this.#hasNews) this.#diagnosing.attempt(() => this.#diagnose());
      this.#noteHistory(elapsedMs);
      this.#sinceSaveMs += elapsedMs;
    }
    const { atLeast, forEachRun } = SAVE_SAMPLES_EVERY_MS;
    if (this.#hasUnsavedFacts || this.#sinceSaveMs >= Math.max(atLeast, forEachRun * liveRuns)) this.#save();
  }

  /** It is being ended, or is a benchmark that has failed. What its ranks do from here on is only the consequence. */
  get #isDoomed(): boolean {
    return this.state.endedBy !== null || (this.state.bench?.failures.length ?? 0) > 0;
  }

  /** A benchmark is one job, and a sender has joined its hosts' already. */
  get #joinsWorlds(): boolean {
    return this.#diagnosesItself && this.state.bench === null;
  }

  #takeFact(host: string, fact: Fact): void {
    const hadEnded = this.state.end !== null;
    if (fact.type === 'ending') this.#diagnose();
    if (fact.type === 'ended') this.#advanceWorld();
    if (fact.type === 'world' && this.#joinsWorlds) {
      for (const event of this.#worlds.announce(host, fact)) this.#record(event);
    } else if (fact.type !== 'finding' || !this.#diagnosesItself) {
      this.#record(this.#inOwnTime(fact));
    }
    if (!hadEnded && this.state.end && this.#diagnosesItself) this.diagnoser.conclude();
  }

  /** A run that this hub launched has its start by this hub's clock, so its end must be too. */
  #inOwnTime(fact: Fact): Fact {
    if (!this.state.isLaunched) return fact;
    if (fact.type === 'ended') return { ...fact, end: { ...fact.end, endedAt: Date.now() } };
    return fact.type === 'share-ended' ? { ...fact, endedAt: Date.now() } : fact;
  }

  #advanceWorld(): void {
    for (const event of this.#worlds.advance()) this.#record(event);
  }

  #apply(event: RunEvent): void {
    applyEvent(this.state, event);
    this.#options.onEvent(event, this.state);
  }

  #record(event: RunEvent): void {
    this.#apply(event);
    this.#hasUnsavedFacts = true;
    this.#isStepDue ||= event.type !== 'cursor';
  }

  #save(): void {
    const save = (): void => {
      this.#sinceSaveMs = 0;
      this.#hasUnsavedFacts = false;
      this.#savesUnderWay++;
      const cursors = [...this.links.hosts].map((host) => [host, this.#cursorOf(host)] as const);
      void this.#options.save(this.state).then((isSaved) => {
        this.#savesUnderWay--;
        if (isSaved) for (const [host, seq] of cursors) this.links.acknowledge(host, seq);
        else this.#hasUnsavedFacts = true;
      });
    };
    // Whoever ends a run is about to exit.
    if (this.state.end) save();
    else this.#saving.attempt(save);
  }

  #diagnose(): void {
    if (!this.#silence.isSettled) return;
    this.#hasNews = false;
    if (!this.#diagnosesItself || this.#isDoomed || this.#release || this.state.end !== null) return;
    this.diagnoser.diagnose();
  }

  #noteSilence(elapsedMs: number): void {
    for (const host of this.#silence.tick(elapsedMs)) {
      this.#record({ type: 'host-silent', host });
      this.#hasNews = true;
    }
    for (const host of this.#diagnosesItself ? this.#silence.hopelessHosts(this.#isDoomed) : []) {
      const failure = {
        rank: null,
        peer: null,
        died: false,
        message: `The agent on ${host} stopped reporting`,
      };
      const fault = { host, kind: 'absent', text: 'its agent stopped reporting' } as const;
      this.#record({ type: 'bench-news', ...noNews(), failures: [failure], hostFaults: [fault] });
      this.#record({ type: 'share-ended', host, endedAt: Date.now() });
    }
  }

  #noteHistory(elapsedMs: number): void {
    this.#sinceStepMs += elapsedMs;
    const isStarting = (this.state.history.at(-1)?.atMs ?? 0) < START_MS;
    if (this.#isStepDue || isStarting || this.#sinceStepMs >= STEP_EVERY_MS) this.#takeStep();
  }

  #takeStep(): void {
    const step = this.#recorder.next(this.#sinceStepMs, this.links.focused);
    this.#sinceStepMs = 0;
    this.#isStepDue = false;
    if (step) this.#apply({ type: 'step', step });
  }

  #cursorOf(host: string): number {
    return this.state.hostsByName.get(host)?.seq ?? 0;
  }
}
