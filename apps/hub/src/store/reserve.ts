import { rmSync, statfsSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** Several times what SQLite needs to open a database, and the hub to announce itself. */
const RESERVE_BYTES = 256 * 1024;

/** Keeps a little of the disk back, and gives it up when the disk is full, so that the store opens even then. */
export function withReserve<Opened>(folder: string, open: () => Opened): Opened {
  const file = path.join(folder, 'reserve');
  const freeBytes = (): number => {
    const { bavail, bsize } = statfsSync(folder);
    return bavail * bsize;
  };
  if (freeBytes() < RESERVE_BYTES) rmSync(file, { force: true });
  const opened = open();
  const isWhole = statSync(file, { throwIfNoEntry: false })?.size === RESERVE_BYTES;
  try {
    if (!isWhole && freeBytes() >= 2 * RESERVE_BYTES)
      writeFileSync(file, Buffer.alloc(RESERVE_BYTES), { mode: 0o600 });
  } catch {
    // A quota can be spent on a disk that has room. The store says so when it next writes.
  }
  return opened;
}
