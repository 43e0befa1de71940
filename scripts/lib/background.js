/** Runs a module of scripts/lib in a second process, while this one goes on with other work. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root } from './checkout.js';

/** No Ctrl-C reaches another session, so this ends its processes when its input closes, which ours does as we end. */
const END_WITH_PARENT = 'exec 3<&0 </dev/null; (read -r _ <&3; kill 0) & exec "$@" 3<&-';

/**
 * It gets a session of its own, and so one share of the processors however many compilers it starts.
 * @param {string} module
 * @param {string[]} args
 * @returns {() => Promise<boolean>} waits for its end, prints all of its output in one piece, and says if it succeeded
 */
export function startInBackground(module, args) {
  const folder = mkdtempSync(join(tmpdir(), 'rankwatch-background-'));
  const log = join(folder, 'output');
  const output = openSync(log, 'a');
  const child = spawn('/bin/sh', ['-c', END_WITH_PARENT, 'sh', 'node', module, ...args], {
    cwd: root,
    detached: true,
    stdio: ['pipe', output, output],
  });
  closeSync(output);
  const exited = once(child, 'exit');

  return async () => {
    const [status] = await exited;
    process.stderr.write(readFileSync(log));
    rmSync(folder, { recursive: true });
    return status === 0;
  };
}
