/** Reads what eu-stack and gdb print. */
import path from 'node:path';
import { GAP_FRAME, limits, truncate, type Frame, type Stack } from '@rankwatch/core';
import { sourceFrame } from '../sites/symbolize.ts';

type Threads = Stack['threads'];

export interface ParsedThread {
  tid: number;
  frames: (Frame & { address: bigint | undefined })[];
}

const INNERMOST_FRAMES = 24;
const LINE_ENDS = 1000;

/** A program chooses its own names, and the patterns below must not take long over one. A long line loses its middle. */
const linesOf = (output: string): string[] =>
  output
    .split('\n')
    .map((line) => (line.length > 2 * LINE_ENDS ? line.slice(0, LINE_ENDS) + line.slice(-LINE_ENDS) : line));

/** Of `eu-stack -m -s -i`: `#3  0x00005654f2017f81 relax - /home/ada/app`, and below it `    /home/ada/app.c:12:5`. */
export function parseElfutils(output: string): ParsedThread[] {
  const threads: ParsedThread[] = [];
  linesOf(output).forEach((text, index, lines) => {
    const tid = /^TID (\d+):/.exec(text)?.[1];
    const [, address, symbol, module] = /^#\d+\s+(0x[\da-f]+)(?: (.*?))??(?: - ([/[].*))?$/.exec(text) ?? [];
    if (tid !== undefined) threads.push({ tid: Number(tid), frames: [] });
    if (address === undefined) return;
    const [, file, line] = /^\s+(\S.*?):([1-9]\d{0,8})(?::\d+)?$/.exec(lines[index + 1] ?? '') ?? [];
    threads.at(-1)?.frames.push({
      ...sourceFrame(symbol, file, line),
      module: module ? truncate(path.basename(module.replace(/ \(deleted\)$/, '')), limits.nameLength) : null,
      address: BigInt(address),
    });
  });
  return threads;
}

/** Of `thread apply all bt`: `#1  0x0000563a in relax (...) at /home/ada/app.c:12`. */
export function parseGdb(output: string): ParsedThread[] {
  const threads: ParsedThread[] = [];
  for (const text of linesOf(output)) {
    const tid = /^Thread \d+ .*?\((?:LWP|process) (\d+)/.exec(text)?.[1];
    const [, address, symbol, file, line] =
      /^#\d+\s+(?:(0x[\da-f]+) in )?(.+?) \((?:\.\.\.)?\)(?: at (.+):(\d{1,9})| from .*)?$/.exec(text) ?? [];
    const frames = threads.at(-1)?.frames;
    if (tid !== undefined) threads.push({ tid: Number(tid), frames: [] });
    if (symbol === undefined) continue;
    frames?.push({
      ...sourceFrame(symbol, file, line),
      module: null,
      // A function that was inlined has no address of its own.
      address: address === undefined ? frames.at(-1)?.address : BigInt(address),
    });
  }
  return threads;
}

/** The main thread first, and no more than the model takes: of a deep stack, both ends. */
export function trimThreads(threads: Threads, pid: number): Threads {
  return threads
    .filter(({ frames }) => frames.length > 0)
    .toSorted((a, b) => Number(b.tid === pid) - Number(a.tid === pid) || a.tid - b.tid)
    .slice(0, limits.stackThreads)
    .map(({ tid, frames }) => ({
      tid,
      frames:
        frames.length <= limits.stackFrames
          ? frames
          : [
              ...frames.slice(0, INNERMOST_FRAMES),
              GAP_FRAME,
              ...frames.slice(INNERMOST_FRAMES + 1 - limits.stackFrames),
            ],
    }));
}
