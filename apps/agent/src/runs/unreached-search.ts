import { existsSync } from 'node:fs';
import { uptime } from 'node:os';
import path from 'node:path';
import { groupBy, remember } from '@rankwatch/core';
import { listProcFolder, readProcFile } from '../host/proc.ts';
import {
  chooseRank,
  findInAncestors,
  readEnvironment,
  readLaunched,
  type Launched,
} from '../ranks/launched.ts';
import type { RankTracker } from '../ranks/rank-tracker.ts';
import { UnreachedRank } from '../ranks/unreached-rank.ts';
import type { Place } from '../segments/segment.ts';
import { runVariableOf } from './probe-environment.ts';

/** More often under a short stall limit, so that a finding has its ranks' hosts from the start. */
const SEARCH_EVERY_MS = 2000;
/** Every process has been read by the time that it is this old. */
const READ_WITHIN_MS = 3 * SEARCH_EVERY_MS;
/** A slow file system can hold a program between mapping its libraries and running them. */
const LOADING_MS = 10_000;

const keyOf = ({ world, rank }: Place): string => `${world} ${rank}`;

/**
 * Finds the run's ranks that have no segment. It reads a process once, at the second search that lists it, when a launcher's child
 * has had time to become its program. After that it reads only those of the run's that no segment accounts for.
 */
export class UnreachedSearch {
  readonly #folder: string;
  readonly #everyMs: number;
  readonly #ranks = new Map<string, UnreachedRank>();
  /** When each place, and each pid, was last known to have had a segment. A rank's wrapper and children may outlive it. */
  readonly #reachedAtMs = new Map<string | number, number>();
  /** `done`: it is no rank of this run, or one that the probe has reached. */
  #pids: Map<number, 'new' | 'open' | 'done'>;
  #searchedAtMs = -Infinity;
  #folderLostAtMs = -Infinity;

  constructor(folder: string, stallAfterMs: number, isFirst: boolean) {
    this.#folder = folder;
    this.#everyMs = Math.min(SEARCH_EVERY_MS, stallAfterMs / 4);
    this.#pids = new Map(isFirst ? listProcFolder('')?.map((pid) => [pid, 'done']) : []);
  }

  noteFolderLost(clockMs: number): void {
    this.#folderLostAtMs = clockMs;
  }

  sample(clockMs: number, trackers: readonly RankTracker[]): UnreachedRank[] {
    for (const { place, file } of trackers)
      if (place) this.#reachedAtMs.set(keyOf(place), clockMs).set(file.named?.pid ?? 0, clockMs);
    if (clockMs - this.#searchedAtMs >= this.#everyMs) this.#search(clockMs);
    for (const rank of this.#ranks.values()) rank.sample();
    return [...this.#ranks.values()];
  }

  forget({ place }: UnreachedRank): void {
    this.#ranks.delete(keyOf(place));
    this.#reachedAtMs.set(keyOf(place), this.#searchedAtMs);
  }

  #search(clockMs: number): void {
    const before = this.#pids;
    this.#searchedAtMs = clockMs;
    this.#pids = new Map(listProcFolder('')?.map((pid) => [pid, before.has(pid) ? 'done' : 'new']));
    const due = [...before].filter(([pid, state]) => state !== 'done' && this.#pids.has(pid));
    const own = due.flatMap(([pid]) => readLaunched(pid) ?? []).filter((each) => this.#isOwn(each));
    for (const [key, alike] of groupBy(own, keyOf)) {
      const isReached = this.#reachedAtMs.has(key) || alike.some((each) => this.#hasSegment(each));
      if (isReached) this.#reachedAtMs.set(key, clockMs);
      else this.#look(key, alike, clockMs);
    }
    for (const [key, atMs] of this.#reachedAtMs)
      if (clockMs - atMs > READ_WITHIN_MS) this.#reachedAtMs.delete(key);
  }

  #look(key: string, alike: Launched[], clockMs: number): void {
    for (const { pid } of alike) this.#pids.set(pid, 'open');
    const process = chooseRank(alike);
    if (!process) return;
    // Linux gives a process's start in hundredths of a second since boot.
    const startedAtMs = Math.round(clockMs - (uptime() * 1000 - process.startTime * 10));
    const wasStarting = this.#ranks.has(key);
    const rank = remember(this.#ranks, key, () => new UnreachedRank(process, Math.max(0, startedAtMs)));
    rank.process = process;
    if (!process.hasMpi) return void (rank.mpiSinceMs = undefined);
    rank.mpiSinceMs ??= clockMs;
    // A finding against an unwatched rank is never withdrawn, so those who waited for it get time to leave MPI_Init.
    if (wasStarting && rank.mpiSinceMs === clockMs) return;
    rank.unwatchedReason ??= this.#causeOf(process, startedAtMs);
    if (rank.unwatchedReason !== undefined || clockMs - rank.mpiSinceMs >= LOADING_MS)
      rank.unwatchedProgram = process.program;
  }

  /** A script may have cleared its environment, so the nearest ancestor that names a run decides. */
  #isOwn({ pid }: Launched): boolean {
    return (
      findInAncestors(pid, (each) => readEnvironment(each)['RANKWATCH_RUN']) === runVariableOf(this.#folder)
    );
  }

  /** A rank's forked child maps its segment too, and a rank in a container has another pid in its segment's name. */
  #hasSegment({ pid }: Launched): boolean {
    return this.#reachedAtMs.has(pid) || /\.segment$/m.test(readProcFile(`${pid}/maps`) ?? '');
  }

  /** Only causes that are certain, and that waiting would not mend. */
  #causeOf({ pid, environment }: Launched, startedAtMs: number): string | undefined {
    const { LD_PRELOAD = '', RANKWATCH_DIR, RANKWATCH_RUN } = environment;
    if (!LD_PRELOAD.includes('librankwatch-probe'))
      return 'the probe is not in LD_PRELOAD; a script that sets it must keep what it held';
    if (!RANKWATCH_DIR || !RANKWATCH_RUN) return 'RANKWATCH_DIR or RANKWATCH_RUN was unset';
    const maps = readProcFile(`${pid}/maps`);
    if (maps && !maps.includes('.so')) return 'the program is linked statically';
    const parent = path.dirname(this.#folder);
    if (startedAtMs <= this.#folderLostAtMs) return `the run's folder in ${parent} had been removed`;
    const isHidden = existsSync(`/proc/${pid}/root/`) && !existsSync(`/proc/${pid}/root${this.#folder}`);
    return isHidden ? `${parent} is out of sight there, as in a container that does not bind it` : undefined;
  }
}
