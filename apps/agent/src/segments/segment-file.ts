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
import { limits, messageOf, RankwatchError } from '@rankwatch/core';
import type { SegmentProgress, SegmentReader, SegmentSummary, SegmentTables } from '@rankwatch/native';

/** Which rank of which job a process is. The job is unknown where only the file's name can be read. */
export interface Place {
  world: string | null;
  rank: number;
  size: number;
}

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

/** One rank's file. After its first fault it is never read again, so that it gives one warning. */
export class SegmentFile {
  readonly name: string;
  /** What the file's name says, which still holds when its contents are lost. */
  readonly named: { pid: number; place: Place } | undefined;
  /** Why the file cannot be read, as a clause. */
  fault: string | undefined;
  readonly #path: string;
  readonly #reader: SegmentReader;
  #fd: number | undefined;

  constructor(runFolder: string, name: string, reader: SegmentReader) {
    this.name = name;
    this.#path = path.join(runFolder, name);
    this.#reader = reader;
    const [, pid = 0, rank = 0, size = 0] = (/-pid(\d+)-rank(\d+)-of(\d+)\./.exec(name) ?? []).map(Number);
    if (rank < size && size <= limits.ranks && pid < 2 ** 31)
      this.named = { pid, place: { world: null, rank, size } };

    const errno = /\.errno(\d+)$/.exec(name)?.[1];
    if (errno !== undefined) {
      const [, cause = `error ${errno}`] = getSystemErrorMap().get(-Number(errno)) ?? [];
      this.fault = `the probe could not create a telemetry segment in ${path.dirname(runFolder)}: ${cause}`;
    }
  }

  summary(): SegmentSummary | undefined {
    return this.#read((fd) => this.#reader.summary(fd));
  }

  tables(): SegmentTables | undefined {
    return this.#read((fd) => this.#reader.tables(fd));
  }

  progress(): SegmentProgress | undefined {
    return this.#read((fd) => this.#reader.progress(fd));
  }

  remove(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
    this.fault ??= 'the telemetry segment was removed';
    rmSync(this.#path, { force: true, recursive: true });
  }

  #read<Value>(read: (fd: number) => Value): Value | undefined {
    if (this.fault !== undefined) return undefined;
    try {
      // Without O_NONBLOCK, a FIFO in the folder would hang the agent.
      this.#fd ??= openSync(this.#path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
      return read(this.#fd);
    } catch (error) {
      const cause = error instanceof RankwatchError ? error.message : `cannot be read: ${messageOf(error)}`;
      this.fault = `the telemetry segment ${cause}`;
      return undefined;
    }
  }
}
