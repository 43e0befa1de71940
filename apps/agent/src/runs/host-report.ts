import {
  applyEvent,
  asRunning,
  createRunState,
  hasRank,
  isActive,
  limits,
  rankSummarySchema,
  TableFolder,
  truncate,
  type Activity,
  type EventOf,
  type Fold,
  type FromHub,
  type Machine,
  type RankSummary,
  type RunMeta,
  type RunState,
  type SourceExcerpt,
  type StepInfo,
  type StepState,
  type FoldedReading,
  type Warning,
} from '@rankwatch/core';

interface Samples extends Partial<Pick<EventOf<'samples'>, 'details' | 'stacks'>> {
  summaries?: RankSummary[];
  /** Whether all of a rank's summary is wanted even while it moves, as for one on somebody's screen. */
  isWanted?: (rank: number) => boolean;
  /** Whether its tables should travel whole, where like ranks' are folded. */
  isWantedWhole?: (rank: number) => boolean;
}

/** A rank that entered or left a call this recently did so since the sample before. */
const MOVING_WITHIN_MS = 250;

/** What an agent has to tell of one run: the run as far as its own host shows it. What has not changed makes no event. */
export class HostReport {
  readonly run: RunState;
  /** Answers on the activity of its steps, which are no part of the run. Whoever sends them takes them out. */
  readonly answers = new Map<string, Activity>();
  /** The same for their time. The next is taken only once this one has been sent. */
  readonly readings = new Map<string, FoldedReading>();
  /** By step, the ranks that somebody's screen lists. */
  listed: ReadonlyMap<string, ReadonlySet<number>> = new Map();
  readonly #host: string;
  readonly #folders = new WeakMap<StepState['ranks'], TableFolder>();
  #clockMs = 0;

  constructor(meta: RunMeta, host: string) {
    this.run = createRunState(meta, '');
    this.#host = host;
    this.putHost(0);
  }

  get clockMs(): number {
    return this.#clockMs;
  }

  putHost(clockMs: number, machine: Machine | null = null): void {
    const isNew = machine !== null && JSON.stringify(machine) !== JSON.stringify(this.run.hosts[0]?.machine);
    this.#clockMs = clockMs;
    applyEvent(this.run, {
      type: 'host',
      host: this.#host,
      clockMs,
      silent: false,
      machine: isNew ? machine : null,
    });
  }

  putStep(step: StepInfo): void {
    applyEvent(this.run, { type: 'step', step });
  }

  /** With `isRepeat`, also the summaries that have not changed. */
  putSamples(id: string, samples: Samples, isRepeat = false): void {
    const step = this.run.steps.get(id);
    if (!step) return;
    const summaries = this.#shorten(step, samples).filter(
      (summary) =>
        isRepeat ||
        step.ranks.hostIndex(summary.rank) === -1 ||
        !isSame(summary, step.ranks.get(summary.rank)),
    );
    const { details, folds } = this.#folderOf(step).take(samples.details ?? [], samples.isWantedWhole);
    const { stacks = [] } = samples;
    if (summaries.length + details.length + stacks.length > 0)
      applyEvent(this.run, { type: 'samples', step: id, host: this.#host, summaries, details, stacks });
    this.#putFolds(id, folds);
  }

  pull({ step: id, ranks, sought }: FromHub<'pull'>): void {
    const step = this.run.steps.get(id);
    if (!step) return;
    const { details, folds } = this.#folderOf(step).pull(
      step.ranks.reported.filter((rank) => hasRank(ranks, rank)),
      sought,
    );
    if (details.length > 0)
      applyEvent(this.run, {
        type: 'samples',
        step: id,
        host: this.#host,
        summaries: [],
        details,
        stacks: [],
      });
    this.#putFolds(id, folds);
  }

  putSource(excerpt: SourceExcerpt): void {
    applyEvent(this.run, { type: 'source', excerpt });
  }

  warn(text: string, about: Partial<Warning> = {}): void {
    applyEvent(this.run, {
      type: 'warning',
      warning: { rank: null, ...about, text: truncate(text, limits.textLength) },
    });
  }

  attach(kind: string, id: string, value: unknown): void {
    applyEvent(this.run, { type: 'attachment', attachment: { id, kind, host: this.#host, value } });
  }

  /** The latest of every rank that has been seen, by step. */
  summaries(): [string, RankSummary[]][] {
    return [...this.run.steps].map(([id, { ranks }]) => [id, ranks.reported.map((rank) => ranks.get(rank))]);
  }

  /** The agent can no longer see the ranks, and what it last said of them must not pass for the present. */
  forgetRanks(): void {
    for (const [id, summaries] of this.summaries())
      if (this.run.steps.get(id)?.outcome === null)
        this.putSamples(id, {
          summaries: summaries.map((summary) => ({ ...summary, state: 'unwatched', ops: 0 })),
        });
  }

  /** A step that is reduced to its totals gets new columns, and so lets go of its tables. */
  #folderOf({ ranks, size }: StepState): TableFolder {
    const folder = this.#folders.get(ranks) ?? new TableFolder(size);
    this.#folders.set(ranks, folder);
    return folder;
  }

  #putFolds(step: string, folds: Fold[]): void {
    for (const fold of folds) applyEvent(this.run, { type: 'outlines', step, host: this.#host, fold });
  }

  /** Of a large step's ranks that move, nothing is used but that they run, and how many calls they complete in all. */
  #shorten({ id, size }: StepInfo, { summaries = [], details = [], isWanted }: Samples): RankSummary[] {
    if (size <= limits.focusedRanks) return summaries;
    const whole = new Set([...details.map(({ rank }) => rank), ...(this.listed.get(id) ?? [])]);
    return summaries.map((summary) => {
      const { rank, state, sinceMs, call } = summary;
      const isMoving = isActive(state) && this.#clockMs - sinceMs < MOVING_WITHIN_MS;
      const isPastInit = call !== null && !call.startsWith('MPI_Init');
      return isMoving && isPastInit && !whole.has(rank) && !isWanted?.(rank) ? asRunning(summary) : summary;
    });
  }
}

const FIELDS = rankSummarySchema.keyof().options;

function isSame(summary: RankSummary, known: RankSummary): boolean {
  return summary.sinceMs === known.sinceMs && FIELDS.every((field) => summary[field] === known[field]);
}
