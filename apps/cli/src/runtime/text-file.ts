import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { decodeText, formatBytes, messageOf, RankwatchError } from '@rankwatch/core';

export interface TextFile {
  bytes: Buffer;
  text: string;
  /** Null for a pipe, which has no date. */
  changedAt: number | null;
}

/** `-` is stdin. The size of a pipe shows only in the reading. */
export function readTextFile(file: string, maxBytes: number): TextFile {
  let descriptor: number | undefined;
  try {
    descriptor = file === '-' ? 0 : openSync(file, 'r');
    const found = fstatSync(descriptor);
    if (found.isDirectory()) throw new Error('it is a folder');
    const buffer = Buffer.allocUnsafe(Math.min((found.isFile() && found.size) || maxBytes, maxBytes) + 1);
    let length = 0;
    for (let more = 1; more > 0 && length < buffer.length; length += more)
      more = readSync(descriptor, buffer, length, buffer.length - length, null);
    if (length > maxBytes) throw new Error(`it is larger than ${formatBytes(maxBytes)}`);
    const bytes = buffer.subarray(0, length);
    if (bytes[0] === 0x1f && bytes[1] === 0x8b) throw new Error('it is compressed; unpack it first');
    return { bytes, text: decodeText(bytes), changedAt: found.isFile() ? found.mtimeMs : null };
  } catch (error) {
    throw new RankwatchError('usage', `cannot read ${file}: ${messageOf(error)}`, error);
  } finally {
    if (descriptor) closeSync(descriptor);
  }
}
