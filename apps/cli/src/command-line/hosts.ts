import { closeSync, existsSync, openSync, readSync, statSync } from 'node:fs';
import { parseHostfile, parseHostlist } from '@rankwatch/core';

/** A line for every slot of 16,384 hosts of 64 cores. */
const HOSTFILE_BYTES = 32 * 2 ** 20;

/** A list, or the name of a hostfile. */
export function readHosts(text: string): string[] {
  const isFile = text.includes('/') || (existsSync(text) && statSync(text).isFile());
  return isFile ? readHostfile(text) : parseHostlist(text);
}

/** It may be a pipe, whose size shows only in the reading. */
export function readHostfile(file: string): string[] {
  const buffer = Buffer.allocUnsafe(HOSTFILE_BYTES + 1);
  const fd = openSync(file, 'r');
  let length = 0;
  try {
    for (let more = 1; more > 0 && length < buffer.length; length += more)
      more = readSync(fd, buffer, length, buffer.length - length, null);
  } finally {
    closeSync(fd);
  }
  if (length > HOSTFILE_BYTES) throw new Error(`It is larger than ${HOSTFILE_BYTES / 2 ** 20} MiB.`);
  const bytes = buffer.subarray(0, length);
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  return parseHostfile(new TextDecoder(encoding).decode(bytes));
}
