import type { SegmentThread } from '@rankwatch/native';

const RUNS_FOR_MS = 700;
const RUNS_AT_LEAST = 1000;
/** Over a longer time between two looks, the loop may have run only at its very start. */
const LONGEST_CREDIT_MS = 400;

type Looked = Pick<SegmentThread, 'tid' | 'version' | 'progress'>;

/** The counts at one look. `runningMs` adds up over a call. */
interface Mark {
  clockMs: number;
  progress: number;
  runningMs: number;
}

interface Call {
  version: number;
  /** The latest look after which the loop has run for long enough, once there is one. */
  ranAfterMs: number;
  /** The looks since that one, oldest first. Of those that saw no progress, only the last is kept. */
  marks: Mark[];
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

  /** The library has had its chance to complete the thread's current call, at some time after `sinceMs`. */
  hasKeptRunning({ tid, version }: Looked, sinceMs = 0): boolean {
    const call = this.#calls.get(tid);
    return call?.version === version && call.ranAfterMs >= sinceMs;
  }

  #follow({ tid, version, progress }: Looked, clockMs: number): Call {
    const call = this.#calls.get(tid);
    const last = call?.marks.at(-1);
    if (call?.version !== version || !last)
      return { version, ranAfterMs: -1, marks: [{ clockMs, progress, runningMs: 0 }] };
    const hasRun = progress !== last.progress;
    const runningMs = last.runningMs + (hasRun ? Math.min(clockMs - last.clockMs, LONGEST_CREDIT_MS) : 0);
    const earlier = hasRun ? call.marks : call.marks.slice(0, -1);
    const start = earlier.findLastIndex(
      (mark) => runningMs - mark.runningMs >= RUNS_FOR_MS && progress - mark.progress >= RUNS_AT_LEAST,
    );
    return {
      version,
      ranAfterMs: earlier[start]?.clockMs ?? call.ranAfterMs,
      marks: [...earlier.slice(start + 1), { clockMs, progress, runningMs }],
    };
  }
}
