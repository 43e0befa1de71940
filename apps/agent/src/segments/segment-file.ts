import {
  closeSync,
  constants,
  existsSync,
  lstatSync,
  openSync,
  readdirSync,
  readlinkSync,
  rmSync,
} from 'node:fs';
import path from 'node:path';
import { getSystemErrorMap } from 'node:util';
import type { SegmentReader } from '@rankwatch/native';
import { Segment } from './segment.ts';

/** Oldest first. A probe that could not create its segment leaves an empty file that ends in the errno. */
export function listSegmentFiles(runFolder: string): string[] {
  // If somebody has cleaned /dev/shm, the segments that are already open can still be read.
  const names = existsSync(runFolder) ? readdirSync(runFolder) : [];
  return names.filter((name) => /\.(segment|errno\d+)$/.test(name)).toSorted();
}

/** Why a process could not load the probe's second stage. probe/preload/load_failure.c is the other side. */
export function readLoadFailure(runFolder: string): string | undefined {
  const link = path.join(runFolder, 'load-failure');
  return lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(link) : undefined;
}

/** A segment in its run's folder. */
export class SegmentFile extends Segment {
  readonly #path: string;
  #fd: number | undefined;

  constructor(runFolder: string, name: string, reader: SegmentReader) {
    super(name, reader);
    this.#path = path.join(runFolder, name);
    const errno = /\.errno(\d+)$/.exec(name)?.[1];
    if (errno !== undefined) {
      const [, cause = `error ${errno}`] = getSystemErrorMap().get(-Number(errno)) ?? [];
      this.fault = `the probe could not create a telemetry segment in ${path.dirname(runFolder)}: ${cause}`;
    }
  }

  override remove(): void {
    super.remove();
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
    rmSync(this.#path, { force: true, recursive: true });
  }

  /** Without O_NONBLOCK, a FIFO in the folder would hang the agent. */
  protected descriptor(): number {
    return (this.#fd ??= openSync(
      this.#path,
      constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK,
    ));
  }
}
