import { Worker } from 'node:worker_threads';
import type { RemoteCopy } from '@rankwatch/coordinator';
import {
  codeOf,
  formatBytes,
  formatDuration,
  limits,
  messageOf,
  type Diagnosis,
  type RunMeta,
} from '@rankwatch/core';
import type { CopyRequest, FromThread, ToThread } from './thread-messages.ts';

export interface DiagnosisThreadOptions {
  /** `diagnoser.ts`, bundled. It is text and not a file, so that a hub which outlives an upgrade keeps its own version. */
  program: string;
  heapBytes?: number;
  timeoutMs?: number;
}

/** One worker thread, from its first copy to its last. Whatever ends it only fails the passes of those copies. */
class DiagnosisThread {
  /** Why it has ended. */
  problem: string | undefined;
  readonly #worker: Worker | undefined;
  readonly #timeoutMs: number;
  readonly #copies = new Set<number>();
  readonly #passes: { resolve: (diagnosis: Diagnosis) => void; reject: (error: Error) => void }[] = [];
  #timer: NodeJS.Timeout | undefined;
  #nextCopy = 0;

  constructor(options: DiagnosisThreadOptions) {
    const { program, heapBytes = limits.diagnosis.heapBytes, timeoutMs = limits.diagnosis.passMs } = options;
    this.#timeoutMs = timeoutMs;
    try {
      const resourceLimits = { maxOldGenerationSizeMb: heapBytes / 2 ** 20 };
      this.#worker = new Worker(program, { eval: true, execArgv: [], resourceLimits })
        .on('message', (answer: FromThread) => this.#hear(answer))
        .on('messageerror', (error) => this.end(`its thread's answer could not be read: ${messageOf(error)}`))
        .on('error', (error) =>
          this.end(
            codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY'
              ? `its thread ran out of its ${formatBytes(heapBytes)} of memory`
              : `its thread failed: ${messageOf(error)}`,
          ),
        )
        .on('exit', (status) => this.end(`its thread exited with status ${status}`));
      this.#worker.unref();
    } catch (error) {
      this.end(`its thread did not start: ${messageOf(error)}`);
    }
  }

  open(meta: RunMeta): RemoteCopy {
    const copy = this.#nextCopy++;
    const send = (request: CopyRequest): void => {
      if (this.problem === undefined) this.#worker?.postMessage({ ...request, copy } satisfies ToThread, []);
    };
    this.#copies.add(copy);
    send({ type: 'open', meta });
    return {
      take: (events) => send({ type: 'take', events }),
      diagnose: (request) =>
        new Promise((resolve, reject) => {
          if (this.problem !== undefined) return reject(new Error(this.problem));
          send({ type: 'diagnose', request });
          if (this.#passes.push({ resolve, reject }) === 1) this.#awaitAnswer();
        }),
      close: () => {
        send({ type: 'close' });
        // That gives its memory back at once.
        if (this.#copies.delete(copy) && this.#copies.size === 0) this.end('its copy is closed');
      },
    };
  }

  end(problem: string): void {
    this.problem ??= problem;
    clearTimeout(this.#timer);
    void this.#worker?.terminate();
    for (const { reject } of this.#passes.splice(0)) reject(new Error(this.problem));
  }

  #hear(answer: FromThread): void {
    const pass = this.#passes.shift();
    if ('diagnosis' in answer) pass?.resolve(answer.diagnosis);
    else pass?.reject(new Error(answer.problem));
    clearTimeout(this.#timer);
    if (this.#passes.length > 0) this.#awaitAnswer();
  }

  #awaitAnswer(): void {
    const problem = `its thread gave no answer in ${formatDuration(this.#timeoutMs)}`;
    this.#timer = setTimeout(() => this.end(problem), this.#timeoutMs).unref();
  }
}

/** All copies share one thread, which is started again for the next copy after it has ended. */
export function createCopyHost(options: DiagnosisThreadOptions): {
  openCopy: (meta: RunMeta) => RemoteCopy;
  close(): void;
} {
  let thread: DiagnosisThread | undefined;
  return {
    openCopy(meta) {
      if (!thread || thread.problem !== undefined) thread = new DiagnosisThread(options);
      return thread.open(meta);
    },
    close: () => thread?.end('the hub is stopping'),
  };
}
