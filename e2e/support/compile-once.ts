/** Lets the tests of one run of scripts/test share the programs that they compile, also between processes. */
import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Puts a program at `target`, by `compile` or as a copy of what an earlier call with the same recipe made.
 * The shared folder lasts for one run, so a source that has changed is never missed.
 */
export function compileOnce(recipe: string[], target: string, compile: () => void): void {
  const folder = process.env['RANKWATCH_TEST_PROGRAMS'];
  if (!folder) return compile();
  const kept = join(folder, createHash('sha256').update(JSON.stringify(recipe)).digest('hex'));
  if (existsSync(kept)) {
    // A program that is running cannot be written to, but it can be replaced.
    rmSync(target, { force: true });
    return copyFileSync(kept, target);
  }
  compile();
  const draft = `${kept}.${process.pid}`;
  copyFileSync(target, draft);
  renameSync(draft, kept);
}
