import { appendFileSync, closeSync, constants, existsSync, openSync, renameSync, rmSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { isDueForCompaction, writeRecording, type RunState } from '@rankwatch/core';
import { writeAtomically } from '../output/files.ts';

export interface LogFileOptions {
  mode?: number;
  /** For an agent that reads it as it grows: plain text, and with every rank's tables. */
  isTailed?: boolean;
  withSource?: boolean | undefined;
}

/** A run's log in a file, which is a recording at every moment. */
export class LogFile {
  #path: string;
  readonly #options: LogFileOptions;
  #seq = 0;
  #wholeBytes = 0;
  #appendedBytes = 0;

  constructor(file: string, options: LogFileOptions = {}) {
    this.#path = file;
    this.#options = options;
  }

  get path(): string {
    return this.#path;
  }

  /** Appends what is new. A file that a hub has taken away, or that a failed write may have cut, is begun again. */
  update(run: RunState): void {
    const { mode, isTailed = false, withSource } = this.#options;
    const isCompacting =
      (run.end !== null && !isTailed) || isDueForCompaction(this.#wholeBytes, this.#appendedBytes);
    const from = isCompacting || !existsSync(this.#path) ? 0 : this.#seq;
    if (from === run.seq && from > 0) return;
    const text = writeRecording(run, from, !isTailed, withSource);
    const bytes = isTailed ? Buffer.from(text) : gzipSync(text, { level: 1 });
    this.#seq = 0;
    if (from === 0) writeAtomically(this.#path, bytes, mode);
    else appendToExisting(this.#path, bytes);
    [this.#wholeBytes, this.#appendedBytes] =
      from === 0 ? [text.length, 0] : [this.#wholeBytes, this.#appendedBytes + text.length];
    this.#seq = run.seq;
  }

  moveTo(file: string): void {
    if (file !== this.#path && this.#seq > 0) renameSync(this.#path, file);
    this.#path = file;
  }

  remove(): void {
    if (this.#wholeBytes > 0) rmSync(this.#path, { force: true });
    this.#wholeBytes = this.#seq = 0;
  }
}

/** A file that has just been taken away must not be made anew without its header. */
function appendToExisting(file: string, bytes: Buffer): void {
  const descriptor = openSync(file, constants.O_WRONLY | constants.O_APPEND);
  try {
    appendFileSync(descriptor, bytes);
  } finally {
    closeSync(descriptor);
  }
}
