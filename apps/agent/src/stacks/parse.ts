/** Reads what eu-stack and gdb print. */
import path from 'node:path';
import { limits, truncate, type Frame, type Stack } from '@rankwatch/core';

type Threads = Stack['threads'];

const INNERMOST_FRAMES = 24;
const LINE_ENDS = 400;

const clip = (text: string): string => truncate(text, limits.nameLength);

/** A program chooses its own names, and the patterns below must not take long over one. A long line loses its middle. */
const linesOf = (output: string): string[] =>
  output
    .split('\n')
    .map((line) => (line.length > 2 * LINE_ENDS ? line.slice(0, LINE_ENDS) + line.slice(-LINE_ENDS) : line));

/** A C++ name loses its parameters, and a versioned one its version. */
function frameOf(name: string | undefined, module: string | undefined): Frame {
  const plain = name?.replace(/@.*$/, '');
  const bare = /\)( const)?( \[clone .*)?$/.test(plain ?? '') ? plain?.replace(/(?<=\w|>)\(.*/, '') : plain;
  return {
    name: bare && bare !== '??' ? clip(bare) : null,
    module: module ? clip(path.basename(module.replace(/ \(deleted\)$/, ''))) : null,
    source: null,
  };
}

/** Of `eu-stack -m -s -i`: `#3  0x00005654f2017f81 relax - /home/ada/app`, and below it `    /home/ada/app.c:12:5`. */
export function parseElfutils(output: string): Threads {
  const threads: Threads = [];
  for (const line of linesOf(output)) {
    const tid = /^TID (\d+):/.exec(line)?.[1];
    const frame = /^#\d+\s+0x[\da-f]+(?: (.*?))??(?: - ([/[].*))?$/.exec(line);
    const [, file, number] = /^\s+(.+?):([1-9]\d*)(?::\d+)?$/.exec(line) ?? [];
    const frames = threads.at(-1)?.frames;
    if (tid !== undefined) threads.push({ tid: Number(tid), frames: [] });
    else if (frame) frames?.push(frameOf(frame[1], frame[2]));
    else if (file !== undefined)
      Object.assign(frames?.at(-1) ?? {}, { source: clip(`${path.basename(file)}:${number}`) });
  }
  return threads;
}

/** Of `thread apply all bt`: `#1  0x0000563a in relax (...) at app.c:12`. It names a frame's file only where it has no line. */
export function parseGdb(output: string, moduleAt: (address: bigint) => string | undefined): Threads {
  const threads: Threads = [];
  for (const line of linesOf(output)) {
    const tid = /^Thread \d+ .*?\((?:LWP|process) (\d+)/.exec(line)?.[1];
    const [isFrame, address, name, file, number] =
      /^#\d+\s+(?:(0x[\da-f]+) in )?(.+?) \((?:\.\.\.)?\)(?: at (.+):(\d+)| from .*)?$/.exec(line) ?? [];
    const frames = threads.at(-1)?.frames;
    if (tid !== undefined) threads.push({ tid: Number(tid), frames: [] });
    if (isFrame === undefined) continue;
    const frame = frameOf(name, address === undefined ? undefined : moduleAt(BigInt(address)));
    // A function that was inlined has no address of its own.
    frames?.push({
      ...frame,
      module: frame.module ?? frames.at(-1)?.module ?? null,
      source: file === undefined ? null : clip(`${path.basename(file)}:${number}`),
    });
  }
  return threads;
}

/** The main thread first, and no more than the model takes: of a deep stack, both ends. */
export function trimThreads(threads: Threads, pid: number): Threads {
  const gap = { name: '…', module: null, source: null };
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
              gap,
              ...frames.slice(INNERMOST_FRAMES + 1 - limits.stackFrames),
            ],
    }));
}
