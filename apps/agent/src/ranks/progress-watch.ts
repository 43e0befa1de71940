import type { SegmentThread } from '@rankwatch/native';

const RUNS_FOR_MS = 700;
const RUNS_AT_LEAST = 1000;
/** Over a longer time between two looks, the loop may have run only at its very start. */
const LONGEST_CREDIT_MS = 400;

type Looked = Pick<SegmentThread, 'tid' | 'version' | 'progress'>;

interface Call {
  version: number;
  firstProgress: number;
  progress: number;
  lookedMs: number;
  runningMs: number;
}

/**
 * Time in a call says nothing by itself: the thread may be in a signal handler or in the program's callback. This
 * follows whether the library's own progress loop has kept running in the thread, which it cannot do meanwhile.
 */
export class ProgressWatch {
  #calls = new Map<number, Call>();

  look(threads: readonly Looked[], clockMs: number): void {
    this.#calls = new Map(threads.map((thread) => [thread.tid, this.#follow(thread, clockMs)]));
  }

  /** The library has had its chance to complete the thread's current call. */
  hasKeptRunning({ tid, version }: Looked): boolean {
    const call = this.#calls.get(tid);
    return (
      call?.version === version &&
      call.runningMs >= RUNS_FOR_MS &&
      call.progress - call.firstProgress >= RUNS_AT_LEAST
    );
  }

  #follow({ tid, version, progress }: Looked, clockMs: number): Call {
    const call = this.#calls.get(tid);
    if (call?.version !== version)
      return { version, firstProgress: progress, progress, lookedMs: clockMs, runningMs: 0 };
    const creditMs = progress === call.progress ? 0 : Math.min(clockMs - call.lookedMs, LONGEST_CREDIT_MS);
    return { ...call, progress, lookedMs: clockMs, runningMs: call.runningMs + creditMs };
  }
}
