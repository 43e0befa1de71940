/** A little of the disk is kept back, so that the store opens and takes a revocation even when the disk is full. */
import { rmSync, statfsSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** Several times what SQLite needs to open a database, and the hub to announce itself. */
const RESERVE_BYTES = 256 * 1024;

function freeBytes(folder: string): number {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}

export function releaseReserveIfFull(folder: string): void {
  if (freeBytes(folder) < RESERVE_BYTES) rmSync(path.join(folder, 'reserve'), { force: true });
}

export function keepReserve(folder: string): void {
  const file = path.join(folder, 'reserve');
  try {
    const isWhole = statSync(file, { throwIfNoEntry: false })?.size === RESERVE_BYTES;
    if (!isWhole && freeBytes(folder) >= 2 * RESERVE_BYTES)
      writeFileSync(file, Buffer.alloc(RESERVE_BYTES), { mode: 0o600 });
  } catch {
    // A quota can be spent on a disk that has room. The store says so when it next writes.
  }
}
