import { limits, type Frame, type SourceExcerpt } from '@rankwatch/core';
import type { ProcessId } from '../host/processes.ts';
import { readSource } from './read-source.ts';

/** The ranks of one request for stacks share a failure, and a later request tries again. */
const RETRY_AFTER_MS = 10_000;

/** Reads the source at a step's places, each once however many ranks are there. The first reading is the likeliest to be what runs. */
export class StepSources {
  readonly #step: string;
  readonly #put: (excerpt: SourceExcerpt) => void;
  readonly #readings = new Map<string, { done: Promise<void>; retryAt: number }>();

  constructor(step: string, put: (excerpt: SourceExcerpt) => void) {
    this.#step = step;
    this.#put = put;
  }

  async read(process: ProcessId, frames: Frame[]): Promise<void> {
    const readings = frames.map(async ({ sourcePath, line, ...frame }) => {
      if (sourcePath === undefined || line === undefined) return;
      const key = `${line} ${sourcePath}`;
      const known = this.#readings.get(key);
      if (known && performance.now() < known.retryAt) return await known.done;
      if (this.#readings.size >= limits.sourceExcerpts) this.#readings.clear();
      const done = readSource(process, { ...frame, sourcePath, line }).then((excerpt) => {
        if (excerpt.problem !== null) reading.retryAt = performance.now() + RETRY_AFTER_MS;
        this.#put({ ...excerpt, step: this.#step });
      });
      const reading = { done, retryAt: Infinity };
      this.#readings.set(key, reading);
      await done;
    });
    await Promise.all(readings);
  }
}
