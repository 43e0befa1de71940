/**
 * Follows a rank that sleeps outside MPI, to tell whether it is blocked. A thread that moves bytes must wake up, and the
 * kernel counts that, so a few looks cover all the time between them. A rank whose main thread runs costs one read a look.
 */
import { limits, truncate, type Blocked } from '@rankwatch/core';
import type { SegmentSummary } from '@rankwatch/native';
import { readMount } from '../host/mounts.ts';
import { readProcFile, readTaskStat } from '../host/proc.ts';
import { childrenOf } from '../host/processes.ts';
import { readSleep } from '../host/sleeps.ts';
import { countSleeps, createThreadLister, RUNNING_SHARE } from '../host/threads.ts';
import { findBlockage, type Blockage, type Sleeper } from './blockage.ts';

const LOOKS_PER_LIMIT = 10;
const LOOK_AT_LEAST_EVERY_MS = 10_000;
/** For a thread that a stack has interrupted to get back to sleep, which takes longer on a crowded host. */
const AFTER_STACK_MS = { least: 1000, most: 5000 };
/** Processor time is counted in hundredths of a second. */
const CPU_SLACK_MS = 30;
/** Of a rank and its children together. */
const MAX_THREADS = 1024;
const GPU_DEVICE = / \/dev\/(nvidia|kfd|dri\/|dxg|accel)/;

type Threads = Pick<SegmentSummary, 'threads' | 'libraryThreads'>;

/** A time in which nothing has been seen to move. */
interface Spell {
  sinceMs: number;
  /** The threads that must not wake, each with its call. */
  calls: string;
  wakeUps: number;
  /** Of all threads, at its start. */
  cpuMs: number;
}

export class BlockedWatch {
  /** The same object for as long as nothing changes. */
  blocked: Blocked | null = null;
  readonly #pid: number;
  readonly #run: { readonly stallAfterMs: number };
  #listers = new Map<number, ReturnType<typeof createThreadLister>>();
  #spell: Spell | undefined;
  #lookedAtMs = -Infinity;
  #interruptedAtMs = -Infinity;
  #sleepers: Sleeper[] = [];

  constructor(pid: number, run: { readonly stallAfterMs: number }) {
    this.#pid = pid;
    this.#run = run;
  }

  reset(): void {
    this.#spell = undefined;
    this.blocked = null;
  }

  /** Taking a stack wakes every thread, which is no sign of life. */
  noteInterruption(clockMs: number): void {
    this.#interruptedAtMs = clockMs;
  }

  look(segment: Threads, clockMs: number, quietSinceMs: number): void {
    if (!this.#isDue(clockMs, quietSinceMs)) return;
    const wasInterrupted = this.#interruptedAtMs >= this.#lookedAtMs;
    const isFirst = this.#lookedAtMs <= quietSinceMs;
    const sleepers = this.#listSleepers(segment, clockMs);
    if (!sleepers && wasInterrupted && clockMs - this.#interruptedAtMs < AFTER_STACK_MS.most) return;
    this.#lookedAtMs = clockMs;
    this.#sleepers = sleepers ?? [];
    const blockage = findBlockage(this.#sleepers, () =>
      GPU_DEVICE.test(readProcFile(`${this.#pid}/maps`) ?? ''),
    );
    if (!blockage) return this.reset();

    const [before, now] = [this.#spell, measure(blockage, this.#sleepers, clockMs)];
    if (!before || hasMoved(before, now, wasInterrupted)) {
      this.reset();
      // The first look comes soon after the last MPI call, and the sleep is dated from that, as every other wait is.
      const sinceMs = isFirst ? Math.max(quietSinceMs, clockMs - this.#run.stallAfterMs / 2) : clockMs;
      this.#spell = { ...now, sinceMs };
      return;
    }
    before.wakeUps = now.wakeUps;
    const isOverdue = clockMs - before.sinceMs >= this.#run.stallAfterMs;
    const { call = null } = blockage.cause;
    if (isOverdue !== this.blocked?.isOverdue || JSON.stringify(call) !== JSON.stringify(this.blocked.call))
      this.blocked = { ...describeCause(blockage.cause), isOverdue };
  }

  #isDue(clockMs: number, quietSinceMs: number): boolean {
    if (clockMs - this.#interruptedAtMs < AFTER_STACK_MS.least) return false;
    const { stallAfterMs } = this.#run;
    const everyMs = Math.min(stallAfterMs / LOOKS_PER_LIMIT, LOOK_AT_LEAST_EVERY_MS);
    const reachesLimit =
      !this.blocked?.isOverdue && clockMs - (this.#spell?.sinceMs ?? clockMs) >= stallAfterMs;
    return reachesLimit || clockMs - Math.max(quietSinceMs, this.#lookedAtMs) >= everyMs;
  }

  /** Nothing if any thread runs, or cannot be seen. Threads inside MPI, and MPI's own, are left out. */
  #listSleepers({ threads, libraryThreads }: Threads, clockMs: number): Sleeper[] | undefined {
    const rankPid = this.#pid;
    const inside = new Set(threads.filter(({ state }) => state !== 'outside').map(({ tid }) => tid));
    const leading = new Set(
      [rankPid, ...threads.map(({ tid }) => tid)].filter((tid) => tid && !inside.has(tid)),
    );
    if (
      leading.size === 0 ||
      [...leading].some((tid) => readTaskStat(`${rankPid}/task/${tid}`)?.state === 'R')
    )
      return undefined;

    const earlier = this.#listers;
    this.#listers = new Map();
    const found: Omit<Sleeper, 'on' | 'call'>[] = [];
    const processes = [rankPid];
    for (const pid of processes) {
      const list = earlier.get(pid) ?? createThreadLister(pid);
      this.#listers.set(pid, list);
      const living = list(clockMs);
      if (!living || found.length + living.length > MAX_THREADS) return undefined;
      for (const thread of living) {
        const isLeading = leading.has(thread.tid);
        if (!isLeading && (inside.has(thread.tid) || libraryThreads.includes(thread.tid))) continue;
        if (thread.activity === 'running') return undefined;
        found.push({ ...thread, pid, role: isLeading ? 'leading' : pid === rankPid ? 'helper' : 'child' });
      }
      processes.push(
        ...childrenOf(
          pid,
          living.map(({ tid }) => tid),
        ),
      );
    }
    return found.map((thread) => {
      const sleep = readSleep(thread.pid, thread, rankPid);
      // A sleep that a stack has interrupted goes on under another name.
      const begun =
        sleep.call?.name === 'restart_syscall' && this.#sleepers.find(({ tid }) => tid === thread.tid);
      const { on, call } = begun || sleep;
      return { ...thread, on, call };
    });
  }
}

function measure({ still }: Blockage, all: Sleeper[], clockMs: number): Spell {
  const sum = (some: Sleeper[], count: (each: Sleeper) => number): number =>
    some.reduce((total, each) => total + count(each), 0);
  return {
    sinceMs: clockMs,
    calls: JSON.stringify(still.map(({ tid, call }) => [tid, call?.name, call?.file])),
    wakeUps: sum(still, (each) => (isRetrying(each) ? 0 : countSleeps(`${each.pid}/task/${each.tid}`))),
    cpuMs: sum(all, ({ cpuMs }) => cpuMs),
  };
}

/** A network's file system wakes a thread to ask its server again. These calls move no bytes meanwhile. */
const isRetrying = ({ activity, call }: Sleeper): boolean =>
  activity === 'io' && /^(open|stat|fstat|access)/.test(call?.name ?? '');

function hasMoved(before: Spell, now: Spell, wasInterrupted: boolean): boolean {
  return (
    now.calls !== before.calls ||
    (now.wakeUps !== before.wakeUps && !wasInterrupted) ||
    now.cpuMs - before.cpuMs > CPU_SLACK_MS + (now.sinceMs - before.sinceMs) * RUNNING_SHARE
  );
}

function describeCause({ pid, tid, role, on, call }: Sleeper): Omit<Blocked, 'isOverdue'> {
  const program = role === 'child' ? readProcFile(`${pid}/comm`)?.trim() : undefined;
  return {
    tid,
    call: call ?? null,
    child: role === 'child' ? { pid, program: truncate(program ?? 'ended', limits.nameLength) } : null,
    mount: on === 'file' && call?.file?.startsWith('/') ? readMount(pid, call.file) : null,
  };
}
