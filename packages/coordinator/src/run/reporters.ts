import {
  groupBy,
  hostOf,
  limits,
  packRanks,
  unpackRanks,
  type ActivityRequest,
  type HubMessage,
  type RunState,
  type Sought,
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

interface ShownRank {
  step: string;
  rank: number;
  isListed: boolean;
}

/** Those who report on one run now, one a host, and what they are asked to look at. */
export class Reporters {
  /** The ranks whose tables are on somebody's screen, by step. */
  focused = new Map<string, number[]>();
  readonly #run: RunState;
  readonly #byHost = new Map<string, Reporter>();
  readonly #viewers = new Map<object, StepRanks[]>();
  /** What is on screen, by host. */
  #shown = new Map<string | undefined, ShownRank[]>();

  constructor(run: RunState) {
    this.#run = run;
  }

  get all(): Reporter[] {
    return [...this.#byHost.values()];
  }

  get count(): number {
    return this.#byHost.size;
  }

  get hasViewers(): boolean {
    return this.#viewers.size > 0;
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
        if (seq !== undefined) reporter.send({ type: 'stored', run: this.#run.meta.id, seq });
        if (seq === reporter.awaitedSeq) reporter.awaitedSeq = undefined;
      }
    };
  }

  /** Keeps the tables of these ranks coming, in place of those that this viewer had asked for. */
  focus(viewer: object, ranks: StepRanks[]): void {
    if (!this.#viewers.delete(viewer) && ranks.length === 0) return;
    if (ranks.length > 0) this.#viewers.set(viewer, ranks);
    const all = [...this.#viewers.values()]
      .flat()
      .flatMap(({ step, ranks: runs, isListed = false }) =>
        unpackRanks(runs).map((rank) => ({ step, rank, isListed })),
      );
    const followed = all.filter(({ isListed }) => !isListed).slice(-limits.focusedRanks);
    const listed = all.filter(({ isListed }) => isListed).slice(-limits.listedRanks);
    this.focused = new Map(
      [...groupBy(followed, ({ step }) => step)].map(([step, own]) => [step, own.map(({ rank }) => rank)]),
    );
    const before = this.#shown;
    this.#shown = groupBy([...followed, ...listed], ({ step, rank }) => this.#hostOf(step, rank));
    for (const reporter of this.#reportersOn([...before.keys(), ...this.#shown.keys()]))
      this.sendFocus(reporter);
  }

  sendFocus(reporter: Reporter): void {
    const shown = [undefined, reporter.host].flatMap((host) => this.#shown.get(host) ?? []);
    const focus = [...groupBy(shown, ({ step, isListed }) => `${step} ${isListed}`).values()].flatMap(
      (alike) => {
        const own =
          alike[0] &&
          inTermsOf(
            reporter,
            alike[0].step,
            alike.map(({ rank }) => rank),
          );
        return own ? { ...own, ...(alike[0]?.isListed && { isListed: true }) } : [];
      },
    );
    reporter.send({ type: 'focus', run: this.#run.meta.id, focus: focus.slice(0, limits.focusedRanks) });
  }

  askForActivity(host: string, id: string, request: ActivityRequest): void {
    const reporter = this.#byHost.get(host);
    const step = reporter?.stepIds?.get(id);
    if (step !== undefined) reporter?.send({ type: 'activity', run: this.#run.meta.id, step, request });
  }

  pull(host: string, id: string, ranks: number[], sought: Sought): void {
    const reporter = this.#byHost.get(host);
    const own = reporter && inTermsOf(reporter, id, ranks);
    if (own) reporter.send({ type: 'pull', run: this.#run.meta.id, ...own, sought });
  }

  askForStacks(step: string, ranks: number[]): void {
    for (const reporter of this.#reportersOn(ranks.map((rank) => this.#hostOf(step, rank)))) {
      const own = inTermsOf(reporter, step, ranks);
      if (own) reporter.send({ type: 'stacks', run: this.#run.meta.id, ...own });
    }
  }

  /** Nothing where any reporter may have the rank: no host has told of it, or the run's one reporter sends its log. */
  #hostOf(id: string, rank: number): string | undefined {
    const step = this.#run.isMirror ? undefined : this.#run.steps.get(id);
    return step && hostOf(step, rank)?.name;
  }

  #reportersOn(hosts: (string | undefined)[]): Reporter[] {
    if (hosts.includes(undefined)) return this.all;
    return [...new Set(hosts)].flatMap((host) => this.#byHost.get(host ?? '') ?? []);
  }
}

function inTermsOf({ stepIds }: Reporter, id: string, ranks: number[]): StepRanks | undefined {
  const step = stepIds ? stepIds.get(id) : id;
  return step === undefined ? undefined : { step, ranks: packRanks(ranks) };
}
