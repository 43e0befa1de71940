import { writeSync } from 'node:fs';
import { LINE_PREFIX, printable } from '@rankwatch/core';
import { stderrDescriptor } from '../front/connection.ts';

/** Writes rankwatch's own lines to stderr, in one piece so that a job's output cannot come between them. */
export function say(...lines: string[]): void {
  writeToStderr(lines.map((line) => `${LINE_PREFIX}${printable(line)}\n`).join(''));
}

let isQuiet = false;

/** For `--quiet`. */
export function beQuiet(): void {
  isQuiet = true;
}

export const showsProgress = (): boolean => !isQuiet;

/** For progress, links and summaries, which `--quiet` leaves out. Whatever is wrong goes through `say`. */
export function inform(...lines: string[]): void {
  if (!isQuiet) say(...lines);
}

export function writeToStderr(text: string): void {
  try {
    writeSync(stderrDescriptor, text);
  } catch {
    // Whoever read stderr has gone, which is no reason to stop watching.
  }
}

/** Returns a `say` that does not repeat itself, or with `inform` such an `inform`. */
export function sayOnChange(): (line: string, tell?: typeof say) => void {
  let last = '';
  return (line, tell = say) => {
    if (line !== last) tell(line);
    last = line;
  };
}

export function print(...lines: string[]): void {
  process.stdout.write(lines.map((line) => `${printable(line).trimEnd()}\n`).join(''));
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}
