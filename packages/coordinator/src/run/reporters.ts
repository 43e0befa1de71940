import {
  groupBy,
  limits,
  packRanks,
  unpackRanks,
  type ActivityRequest,
  type HubMessage,
  type StepRanks,
} from '@rankwatch/core';

/** One connection's part in one run. */
export interface Reporter {
  readonly host: string;
  send(message: HubMessage): void;
  /** An agent numbers its own steps. This has its id for each of the run's, and is null for the sender of a log. */
  readonly stepIds: Map<string, string> | null;
  /** The end of a batch that it waits to hear is stored. */
  awaitedSeq: number | undefined;
}

/** Those who report on one run now, one a host, and what they are asked to look at. */
export class Reporters {
  readonly #run: string;
  readonly #byHost = new Map<string, Reporter>();
  readonly #viewers = new Map<object, StepRanks[]>();

  constructor(run: string) {
    this.#run = run;
  }

  get all(): Reporter[] {
    return [...this.#byHost.values()];
  }

  add(reporter: Reporter): void {
    this.#byHost.set(reporter.host, reporter);
  }

  /** False for an old connection that has been replaced. */
  has(reporter: Reporter): boolean {
    return this.#byHost.get(reporter.host) === reporter;
  }

  remove(reporter: Reporter): void {
    if (this.has(reporter)) this.#byHost.delete(reporter.host);
  }

  broadcast(message: HubMessage): void {
    for (const reporter of this.#byHost.values()) reporter.send(message);
  }

  /** Returns a function that confirms what has come so far, to be called once that is stored. */
  prepareConfirmation(): () => void {
    const awaited = this.all.map((reporter) => ({ reporter, seq: reporter.awaitedSeq }));
    return () => {
      for (const { reporter, seq } of awaited) {
        if (seq !== undefined) reporter.send({ type: 'stored', run: this.#run, seq });
        if (seq === reporter.awaitedSeq) reporter.awaitedSeq = undefined;
      }
    };
  }

  /** Keeps the tables of these ranks coming, in place of those that this viewer had asked for. */
  focus(viewer: object, ranks: StepRanks[]): void {
    if (!this.#viewers.delete(viewer) && ranks.length === 0) return;
    if (ranks.length > 0) this.#viewers.set(viewer, ranks);
    for (const reporter of this.#byHost.values()) this.sendFocus(reporter);
  }

  /** The ranks on somebody's screen, by step. */
  get focused(): Map<string, number[]> {
    const all = [...this.#viewers.values()]
      .flat()
      .flatMap(({ step, ranks }) => unpackRanks(ranks).map((rank) => ({ step, rank })))
      .slice(-limits.focusedRanks);
    return new Map(
      [...groupBy(all, ({ step }) => step)].map(([step, own]) => [step, own.map(({ rank }) => rank)]),
    );
  }

  sendFocus(reporter: Reporter): void {
    const focus = [...this.focused].flatMap(([step, ranks]) => inTermsOf(reporter, step, ranks) ?? []);
    reporter.send({ type: 'focus', run: this.#run, focus });
  }

  askForActivity(host: string, id: string, request: ActivityRequest): void {
    const reporter = this.#byHost.get(host);
    const step = reporter?.stepIds?.get(id);
    if (step !== undefined) reporter?.send({ type: 'activity', run: this.#run, step, request });
  }

  askForStacks(step: string, ranks: number[]): void {
    for (const reporter of this.#byHost.values()) {
      const own = inTermsOf(reporter, step, ranks);
      if (own) reporter.send({ type: 'stacks', run: this.#run, ...own });
    }
  }
}

function inTermsOf({ stepIds }: Reporter, id: string, ranks: number[]): StepRanks | undefined {
  const step = stepIds ? stepIds.get(id) : id;
  return step === undefined ? undefined : { step, ranks: packRanks(ranks) };
}
