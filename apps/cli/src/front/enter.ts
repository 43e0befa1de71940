import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { execWithOwnArguments } from '@rankwatch/agent/exec';
import { front } from './connection.ts';

const FRONT = fileURLToPath(new URL('native/rankwatch', import.meta.url));
/** Read by packages/native/front/installation.c. */
const NODE_VARIABLE = 'RANKWATCH_FRONT_NODE';

/**
 * Replaces this process with the native front, which runs the same command line again with Node as its child.
 * Returns if that has happened already, or if there is no front that runs here.
 */
export function enterFront(): void {
  if (front || process.platform !== 'linux' || !existsSync(FRONT)) return;
  process.env[NODE_VARIABLE] = process.execPath;
  try {
    execWithOwnArguments(FRONT);
  } catch {
    // The probe's reader cannot be loaded either, and the run says why.
  }
  delete process.env[NODE_VARIABLE];
}
