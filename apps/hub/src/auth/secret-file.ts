import { readFileSync, statSync } from 'node:fs';
import { messageOf, RankwatchError } from '@rankwatch/core';

const MOST_BYTES = 4096;

/** Read at each use, so that a secret can be replaced while the hub runs. Its errors are for the hub's log. */
export function readSecretFile(file: string, leastLength = 1): string {
  try {
    const status = statSync(file);
    if (!status.isFile() || status.size > MOST_BYTES)
      throw new Error(`it must be a file of at most ${MOST_BYTES} bytes`);
    if (status.mode & 0o006) throw new Error('every user can read or write it; run chmod o= on it');
    const secret = readFileSync(file, 'utf8').trim();
    if (secret.length < leastLength)
      throw new Error(`it has ${secret.length} characters, and needs ${leastLength} or more`);
    return secret;
  } catch (error) {
    throw new RankwatchError('unavailable', `cannot use the secret in ${file}: ${messageOf(error)}`, error);
  }
}
