import { randomUUID } from 'node:crypto';
import {
  formatCount,
  formatDuration,
  messageOf,
  risenCounters,
  truncate,
  limits,
  BENCH_ENDED,
  BENCH_RESULTS,
  type BenchMessage,
  type BenchFailure,
  type RankSummary,
  type HostRanks,
} from '@rankwatch/core';
import { readPorts } from '../host/ports.ts';
import { descendantsOf, statusOf, type ProcessId } from '../host/processes.ts';
import { endProcesses } from '../host/end-processes.ts';
import type { WatchedRun } from '../runs/watched-run.ts';
import { AddressBook } from './address-book.ts';
import type { Child, ChildEnd } from './child.ts';
import type { LaunchedRanks } from './launched-ranks.ts';
import type { RankProcesses } from './rank-processes.ts';
import { ResultBatcher } from './result-batcher.ts';
import type { RankLine } from './rank-lines.ts';

/** A rank's peers notice its death before the agent does. This lets the death itself be reported with their errors. */
const GATHER_FAILURES_MS = 100;
const GRACE_MS = 500;
const LOOK_EVERY_MS = 100;
const SUSPENDED_LOOK_MS = 500;
/** Some libraries never return from it, though every result is in. */
const FINALIZE_TIMEOUT_MS = 5000;
/** A launcher that cannot reach a host may wait for ever, with no rank there to give a finding. A longer stall limit holds too. */
const START_TIMEOUT_MS = 30_000;

export interface BenchRunOptions {
  run: WatchedRun;
  hostRanks: HostRanks;
  processes: RankProcesses;
  /** A rank that stays suspended for so long is ended, since its peers have given it up. Null lets it be. */
  suspendedTimeoutMs: number | null;
  stallAfterMs: number;
  send: (message: BenchMessage) => void;
}

/** This host's ranks of one benchmark. The first failure ends them all. */
export class BenchRun {
  readonly addresses: AddressBook;
  /** Resolves once no rank is left, and the run has been told so. */
  readonly ended: Promise<void>;
  readonly #run: WatchedRun;
  readonly #batcher: ResultBatcher;
  readonly #children: Child[] = [];
  readonly #suspendedTimeoutMs: number | null;
  readonly #launched: LaunchedRanks | undefined;
  #hasHeardRank = false;
  #unfinalizedCount: number;
  #failureCount = 0;
  #failureTimer: NodeJS.Timeout | undefined;
  #finalizeTimer: NodeJS.Timeout | undefined;
  #ending: Promise<void> | undefined;
  #endedByAgent = new Set<ProcessId | undefined>();
  #isOver = false;

  constructor({ run, hostRanks, processes, suspendedTimeoutMs, stallAfterMs, send }: BenchRunOptions) {
    this.#run = run;
    this.#suspendedTimeoutMs = suspendedTimeoutMs;
    this.#unfinalizedCount = hostRanks.rankCount;
    this.addresses = new AddressBook(hostRanks, send);
    this.#batcher = new ResultBatcher(processes.routes, (batch) => {
      run.report.attach(BENCH_RESULTS, randomUUID(), batch);
      run.flush();
    });
    try {
      this.#launched = processes.launched?.(hostRanks.rankCount, (line) => this.#take(line));
      for (const member of processes.members) this.#children.push(this.#start(member));
    } catch (error) {
      const text = truncate(`it could not start its ranks: ${messageOf(error)}`, limits.textLength);
      this.#batcher.noteFault({ host: hostRanks.host, kind: 'absent', text });
      this.#fail({
        rank: null,
        peer: null,
        died: false,
        message: `${hostRanks.host} could not start its ranks: ${messageOf(error)}`,
      });
    }
    this.ended = this.#awaitEnd(hostRanks.host, processes, Math.max(START_TIMEOUT_MS, stallAfterMs));
  }

  end(): void {
    if (this.#ending || this.#isOver) return;
    this.#batcher.flush();
    this.#run.freeze();
    const children = this.#children.flatMap((child) => child.process ?? []);
    this.#endedByAgent = new Set(children.filter((each) => statusOf(each) !== 'gone'));
    // Only a launcher has descendants, and finding them takes a walk through /proc.
    const others = children.length === 1 ? children.flatMap(descendantsOf) : [];
    this.#ending = endProcesses([...children, ...others, ...(this.#launched?.close() ?? [])], GRACE_MS);
  }

  /** Ends the ranks after a failure, here or on another host. */
  endSoon(): void {
    this.#failureTimer ??= setTimeout(() => this.end(), GATHER_FAILURES_MS);
  }

  #start(member: RankProcesses['members'][number]): Child {
    const { rank } = member;
    let hasExplained = false;
    const onLine = (line: RankLine): void => {
      hasExplained ||= line.type === 'error';
      if (line.type === 'lookup')
        this.addresses.lookUp(line.rank, (address) => child.tell(`${line.rank} ${address}`));
      else if (line.type === 'address' && rank !== null) this.addresses.put(rank, line.address);
      else this.#take(line);
    };
    const child = member.start(onLine);
    void child.ended.then((end) => {
      if (this.#endedByAgent.has(child.process)) this.#noteLauncherOutput(end);
      else if (!hasExplained) this.#noteSilentEnd(rank, end);
    });
    if (rank !== null && this.#suspendedTimeoutMs !== null)
      this.#failIfSuspended(rank, child, this.#suspendedTimeoutMs);
    return child;
  }

  /** It counts looks and not the clock, since the agent may have been suspended along with the rank. */
  #failIfSuspended(rank: number, { process, ended }: Child, timeoutMs: number): void {
    let suspendedMs = 0;
    const timer = setInterval(() => {
      suspendedMs = process && statusOf(process) === 'stopped' ? suspendedMs + SUSPENDED_LOOK_MS : 0;
      if (suspendedMs <= timeoutMs) return;
      clearInterval(timer);
      this.#fail({
        rank,
        peer: null,
        died: true,
        message: `was suspended for over ${formatDuration(timeoutMs)}`,
      });
    }, SUSPENDED_LOOK_MS);
    void ended.then(() => clearInterval(timer));
  }

  #take(line: RankLine): void {
    this.#hasHeardRank = true;
    if (line.type === 'error')
      this.#fail({ rank: line.rank, peer: line.peer, died: false, message: line.message });
    else if (line.type === 'finalizing') this.#noteFinalizing();
    else if (line.type !== 'address' && line.type !== 'lookup') this.#batcher.take(line);
  }

  /** Where no rank got through MPI_Init, it may be the only word on why. */
  #noteLauncherOutput({ output }: ChildEnd): void {
    if (this.#launched && !this.#hasHeardRank && output)
      this.#run.report.warn(truncate(`The MPI launcher said: ${output}`, limits.textLength));
  }

  #noteLateStart(timeoutMs: number): void {
    if (this.#launched?.haveStarted() !== false) return;
    const message = `The MPI launcher has not started every rank within ${formatDuration(timeoutMs)}. It must reach the other hosts from the first`;
    this.#fail({ rank: null, peer: null, died: false, message });
  }

  #noteFinalizing(): void {
    if (--this.#unfinalizedCount > 0) return;
    // The launcher is ended first, or it would report the other hosts' ranks as killed.
    const timeoutMs = (this.#children.length > 0 ? 1 : 2) * FINALIZE_TIMEOUT_MS;
    this.#finalizeTimer = setTimeout(() => {
      const text = `MPI_Finalize did not return within ${formatDuration(timeoutMs)}, so the ranks were ended. Their results are complete.`;
      this.#run.report.warn(text);
      this.end();
    }, timeoutMs);
  }

  #noteSilentEnd(rank: number | null, { failure, output }: ChildEnd): void {
    if (failure === null) return;
    const what =
      rank === null ? describeLauncherEnd(failure, output, this.#launched ? [] : this.#ranks()) : failure;
    const message = truncate(output ? `${what}: ${output}` : what, limits.textLength);
    this.#fail({ rank, peer: null, died: rank !== null, message });
  }

  /** MPI's ranks are not the agent's children, and their launcher may take seconds to tell of a death. */
  #noteLoneDeath(): void {
    const [dead, ...others] = this.#ranks().filter(({ state }) => state === 'died');
    if (!dead || others.length > 0 || this.#ending || this.#failureCount > 0) return;
    this.#fail({ rank: dead.rank, peer: null, died: true, message: 'ended without finalizing' });
  }

  #ranks(): RankSummary[] {
    return this.#run.report.summaries().flatMap(([, summaries]) => summaries);
  }

  #fail(failure: BenchFailure): void {
    if ((this.#ending ?? ++this.#failureCount > limits.benchFailures) && !failure.died) return;
    this.#batcher.fail(failure);
    this.endSoon();
  }

  async #awaitEnd(host: string, { members, ports }: RankProcesses, startTimeoutMs: number): Promise<void> {
    // Across hosts, a host's lone death may be the launcher's answer to one elsewhere.
    const hasAllRanks = members[0]?.rank === null && !this.#launched;
    const startTimer = setTimeout(() => this.#noteLateStart(startTimeoutMs), startTimeoutMs);
    const watch = hasAllRanks ? setInterval(() => this.#noteLoneDeath(), LOOK_EVERY_MS) : undefined;
    await Promise.all(this.#children.map((child) => child.ended));
    await this.#launched?.ended;
    clearTimeout(startTimer);
    clearInterval(watch);
    this.#isOver = true;
    clearTimeout(this.#failureTimer);
    clearTimeout(this.#finalizeTimer);
    await this.#ending;
    const rises = risenCounters(ports, readPorts()).map(
      ({ port, counter, rise }) => `${counter} of ${port} rose by ${formatCount(rise)}`,
    );
    if (rises.length > 0)
      this.#batcher.noteFault({ host, kind: 'errors', text: truncate(rises.join(', '), limits.textLength) });
    this.#batcher.flush();
    await this.#run.finish();
    this.#run.report.attach(BENCH_ENDED, 'ended', null);
    this.#run.flush();
  }
}

/** Launchers name a pid. Where all ranks died in one moment, that is the only hint of which was first. */
function describeLauncherEnd(failure: string, output: string, ranks: RankSummary[]): string {
  const blamedPid = Number(/\bPID ([1-9]\d*)/.exec(output)?.[1]);
  const blamed = ranks.find(({ pid }) => pid === blamedPid);
  return `The MPI launcher ${failure}${blamed ? `, and blames rank ${blamed.rank}` : ''}`;
}
