import { setTimeout as pause } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gzip, gzipSync } from 'node:zlib';
import type { Logger } from 'pino';
import type { LiveRun } from '@rankwatch/coordinator';
import {
  formatRanks,
  hostsOfRuns,
  RankSet,
  isDueForCompaction,
  isOpen,
  messageOf,
  remember,
  runListing,
  searchTextOf,
  stepSummary,
  writeRecording,
  type RunState,
} from '@rankwatch/core';
import { nextTurn } from '../slices.ts';
import { withShortCommand, type RunEntry, type RunStore } from '../store/run-store.ts';

const CULPRIT_RANGES = 64;
/** A longer one is compressed on another thread, while the hub goes on. */
const LONG_TEXT = 256 * 1024;

/** Saving a run takes at most a fifth of the hub's time, unless it is over in a moment. */
const REST = { perWork: 4, aboveMs: 5 };
/** A transaction takes no further run after this long, since the hub answers nobody until it ends. */
const PREPARING_MS = 20;
/** Transactions rest likewise, while the next one's runs gather, but no longer than this. */
const LONGEST_GATHER_MS = 500;

/** How far the store holds a run's log, and how long that was when it was last written whole, and has grown since. */
interface Position {
  seq: number;
  wholeLength: number;
  appendedLength: number;
}

interface Write {
  run: RunState;
  entry: RunEntry;
  position: Position;
}

interface PendingSave {
  saved: Promise<boolean>;
  settle: (isSaved: boolean) => void;
}

function createPendingSave(): PendingSave {
  let settle: PendingSave['settle'];
  return { saved: new Promise((resolve) => (settle = resolve)), settle: (isSaved) => settle(isSaved) };
}

const UNSTORED: Position = { seq: 0, wholeLength: 0, appendedLength: 0 };

/** Appends live runs' logs to the store. Those that are due share a transaction, and so one wait for the disk. */
export class RunWriter {
  /** Why the last attempt failed, until one succeeds. */
  problem: string | undefined;
  readonly #store: RunStore;
  readonly #log: Logger;
  readonly #positions = new WeakMap<RunState, Position>();
  readonly #restsUntil = new WeakMap<RunState, number>();
  readonly #due = new Map<LiveRun, PendingSave>();
  #gathersUntil = 0;
  #writing: Promise<void> | undefined;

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

  isResting(run: RunState): boolean {
    return performance.now() < (this.#restsUntil.get(run) ?? 0);
  }

  /** Resolves to whether it is on the disk as it is now. Its reporters are then told so. */
  save(live: LiveRun): Promise<boolean> {
    const { saved } = remember(this.#due, live, createPendingSave);
    this.#writing ??= this.#writeAllDue();
    return saved;
  }

  /** Resolves once nothing is being written. */
  async idle(): Promise<void> {
    await this.#writing;
  }

  async #writeAllDue(): Promise<void> {
    for (let hasGathered = false; this.#due.size > 0;) {
      const restMs = this.#gathersUntil - performance.now();
      await (hasGathered ? nextTurn() : restMs > 0 ? pause(restMs) : undefined);
      const [taken, count]: [PendingSave[], number] = [[], this.#due.size];
      const isSaved = await this.#writeSome(taken);
      for (const { settle } of taken) settle(isSaved);
      hasGathered = taken.length < count;
    }
    this.#writing = undefined;
  }

  /** One transaction, of the runs that have waited longest. It adds each to `taken`. */
  async #writeSome(taken: PendingSave[]): Promise<boolean> {
    const startedAt = performance.now();
    try {
      const [confirmations, writes]: [(() => void)[], Write[]] = [[], []];
      // A run that comes due again meanwhile waits for the next one.
      const due = [...this.#due];
      for (const [live, pending] of due) {
        if (taken.length > 0 && performance.now() - startedAt > PREPARING_MS) break;
        this.#due.delete(live);
        taken.push(pending);
        confirmations.push(live.reporters.prepareConfirmation());
        if (!this.isSaved(live.run)) writes.push(await this.#prepare(live.run));
      }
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
    } finally {
      const now = performance.now();
      this.#gathersUntil = now + Math.min(LONGEST_GATHER_MS, REST.perWork * (now - startedAt));
    }
  }

  /** It reads the run before it first waits, so the entry is of one moment. */
  async #prepare(run: RunState): Promise<Write> {
    const startedAt = performance.now();
    const { seq, wholeLength, appendedLength } = this.#positions.get(run) ?? UNSTORED;
    const from = run.end || isDueForCompaction(wholeLength, appendedLength) ? 0 : seq;
    const text = writeRecording(run, from);
    const lengths =
      from === 0
        ? { wholeLength: text.length, appendedLength: 0 }
        : { wholeLength, appendedLength: appendedLength + text.length };
    const [entry, position] = [entryOf(run, from), { seq: run.seq, ...lengths }];
    const workMs = performance.now() - startedAt;
    if (workMs > REST.aboveMs) this.#restsUntil.set(run, performance.now() + REST.perWork * workMs);
    const chunk =
      text.length > LONG_TEXT ? await promisify(gzip)(text, { level: 1 }) : gzipSync(text, { level: 1 });
    return { run, entry: { ...entry, chunk }, position };
  }
}

/** With the rows that have changed since `seq`, and nothing for the log. */
export function entryOf(run: RunState, seq: number): RunEntry {
  const listing = withShortCommand(runListing(run));
  const isNew = (part: object): boolean => (run.seqOf.objects.get(part) ?? 0) > seq;
  const steps = [...run.steps.values()]
    .filter((step) => isNew(step) || step.outcome === null)
    .map(stepSummary);
  return {
    // How a run does now would be out of date by the time that it is read from the store.
    listing: run.end ? listing : { ...listing, efficiency: null },
    jobId: run.job?.id,
    searchText: searchTextOf(run, listing),
    steps: steps.map(({ id, worldSize, watchedRanks, outcome }) => ({
      id,
      worldSize,
      watchedRanks,
      outcome,
    })),
    // A finding comes before its ranks in a log, so the hosts that it blames may be known only later.
    findings: run.findings
      .filter(
        (finding) => isNew(finding) || (isOpen(finding) && isNew(run.steps.get(finding.step)?.ranks ?? {})),
      )
      .map(({ id, step, kind, layer, certainty, status, culprits, summary, openedAt }) => {
        const own = run.steps.get(step);
        const hosts = own ? hostsOfRuns(own, culprits) : [];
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
          culprits: formatRanks(new RankSet(culprits), CULPRIT_RANGES),
        };
      }),
    chunk: Buffer.alloc(0),
    replaces: seq === 0,
  };
}
