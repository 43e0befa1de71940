/**
 * Moves freshly built files into place without disturbing what runs from the old ones. Writing into a
 * library that a rank has mapped would crash the rank; after a rename it keeps the file it opened.
 */
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** These name the other files, so they must not appear before them. */
const ENTRY_FILES = new Set(['main.js', 'command.cjs', 'index.html']);

/**
 * Makes `target` hold what `staged` holds.
 * @param {string} staged
 * @param {string} target
 * @param {(name: string) => boolean} [owns] which entries of `target` may be removed as stale
 */
export function publish(staged, target, owns = () => true) {
  mkdirSync(target, { recursive: true });
  const names = readdirSync(staged).toSorted(
    (a, b) => Number(ENTRY_FILES.has(a)) - Number(ENTRY_FILES.has(b)),
  );
  for (const name of names) {
    const [from, to] = [join(staged, name), join(target, name)];
    if (statSync(from).isDirectory()) publish(from, to);
    else if (!existsSync(to) || !readFileSync(from).equals(readFileSync(to))) renameSync(from, to);
  }
  const stale = readdirSync(target).filter((name) => owns(name) && !names.includes(name));
  for (const name of stale) rmSync(join(target, name), { recursive: true });
}
