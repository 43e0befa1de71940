import { gzipSync } from 'node:zlib';
import type { Logger } from 'pino';
import type { LiveRun } from '@rankwatch/coordinator';
import {
  formatRanks,
  hostOf,
  isDueForCompaction,
  messageOf,
  runListing,
  searchTextOf,
  stepSummary,
  writeRecording,
  type RunState,
} from '@rankwatch/core';
import { withShortCommand, type RunEntry, type RunStore } from '../store/run-store.ts';

const CULPRIT_RANGES = 64;

/** How far the store holds a run's log, and how long that was when it was last written whole, and has grown since. */
interface Position {
  seq: number;
  wholeLength: number;
  appendedLength: number;
}

const UNSTORED: Position = { seq: 0, wholeLength: 0, appendedLength: 0 };

/** Appends live runs' logs to the store. All that are due share a transaction, and so one wait for the disk. */
export class RunWriter {
  /** Why the last attempt failed, until one succeeds. */
  problem: string | undefined;
  readonly #store: RunStore;
  readonly #log: Logger;
  readonly #positions = new WeakMap<RunState, Position>();
  #due = new Set<LiveRun>();
  #next: Promise<boolean> | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(store: RunStore, log: Logger) {
    this.#store = store;
    this.#log = log;
  }

  /** For a run that was read from the store. Its events have new numbers now, so a change writes it whole. */
  noteLoaded(run: RunState): void {
    this.#positions.set(run, { seq: run.seq, wholeLength: 0, appendedLength: Infinity });
  }

  isSaved(run: RunState): boolean {
    return this.#positions.get(run)?.seq === run.seq;
  }

  /** Resolves to whether it is on the disk as it is now. Its reporters are then told so. */
  save(live: LiveRun): Promise<boolean> {
    this.#due.add(live);
    this.#next ??= this.#last.then(() => this.#writeDue());
    this.#last = this.#next;
    return this.#next;
  }

  /** Resolves once nothing is being written. */
  async idle(): Promise<void> {
    await this.#last;
  }

  async #writeDue(): Promise<boolean> {
    const due = [...this.#due];
    [this.#due, this.#next] = [new Set(), undefined];
    try {
      const confirmations = due.map(({ reporters }) => reporters.prepareConfirmation());
      const writes = due.flatMap(({ run }) => this.#prepare(run) ?? []);
      if (writes.length > 0) await this.#store.write(writes.map(({ entry }) => entry));
      for (const { run, position } of writes) this.#positions.set(run, position);
      for (const confirm of confirmations) confirm();
      if (writes.length > 0 && this.problem !== undefined) this.#log.info('runs are stored again');
      if (writes.length > 0) this.problem = undefined;
      if (writes.some(({ entry }) => entry.replaces)) await this.#store.prune();
      return true;
    } catch (err) {
      if (this.problem !== messageOf(err))
        this.#log.error(
          { err },
          'cannot store runs, and will keep trying; nothing is lost while the hub runs',
        );
      this.problem = messageOf(err);
      return false;
    }
  }

  #prepare(run: RunState): { run: RunState; entry: RunEntry; position: Position } | undefined {
    if (this.isSaved(run)) return undefined;
    const { seq, wholeLength, appendedLength } = this.#positions.get(run) ?? UNSTORED;
    const from = run.end || isDueForCompaction(wholeLength, appendedLength) ? 0 : seq;
    const text = writeRecording(run, from);
    const lengths =
      from === 0
        ? { wholeLength: text.length, appendedLength: 0 }
        : { wholeLength, appendedLength: appendedLength + text.length };
    return {
      run,
      entry: entryOf(run, from, gzipSync(text, { level: 1 })),
      position: { seq: run.seq, ...lengths },
    };
  }
}

/** With the rows that have changed since `seq`. */
export function entryOf(run: RunState, seq: number, chunk: Buffer): RunEntry {
  const listing = withShortCommand(runListing(run));
  const isNew = (part: object): boolean => (run.seqOf.objects.get(part) ?? 0) > seq;
  const steps = [...run.steps.values()]
    .filter((step) => isNew(step) || step.outcome === null)
    .map(stepSummary);
  return {
    listing,
    jobId: run.job?.id,
    searchText: searchTextOf(run, listing),
    steps: steps.map(({ id, worldSize, watchedRanks, outcome }) => ({
      id,
      worldSize,
      watchedRanks,
      outcome,
    })),
    findings: run.findings
      .filter(isNew)
      .map(({ id, step, kind, layer, certainty, status, culprits, summary, openedAt }) => {
        const own = run.steps.get(step);
        const hosts = [...new Set(culprits.flatMap((rank) => (own && hostOf(own, rank)?.name) ?? []))];
        return {
          id,
          step,
          kind,
          layer,
          certainty,
          status,
          summary,
          openedAt,
          hosts,
          culprits: formatRanks(culprits, CULPRIT_RANGES),
        };
      }),
    chunk,
    replaces: seq === 0,
  };
}
