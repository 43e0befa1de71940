/** Reads the lines around a frame as the rank's own user. A file system may hang, so another process always does the reading. */
import { execFile } from 'node:child_process';
import { setTimeout as pause } from 'node:timers/promises';
import { limits, SOURCE_CONTEXT, truncate, type Frame, type SourceExcerpt } from '@rankwatch/core';
import type { InspectedProcess } from '@rankwatch/native';
import { inspectedProcess, readProcFile, userOf } from '../host/proc.ts';
import { startedAtMs, type ProcessId } from '../host/processes.ts';
import { readToolPipes } from '../host/tools.ts';

const TIMEOUT_MS = 5000;
/** Between the clocks of a host and its file server, and for times in whole seconds. */
const CLOCK_SLACK_MS = 1000;

export type FrameWithSource = Frame & { sourcePath: string; line: number };

/** In seconds of the file system's clock. */
interface Read {
  changedS: number;
  /** Unknown for a script. */
  builtS: number | undefined;
  text: string;
}

export async function readSource(
  process: ProcessId,
  frame: FrameWithSource,
): Promise<Omit<SourceExcerpt, 'step'>> {
  const { sourcePath: path, line } = frame;
  const firstLine = Math.max(1, line - SOURCE_CONTEXT);
  const without = (problem: string): Omit<SourceExcerpt, 'step'> => ({
    path,
    line,
    firstLine,
    lines: [],
    isNewer: false,
    problem: truncate(problem, limits.nameLength),
  });
  if (!path.startsWith('/')) return without('the program does not say in which folder it is');
  const inspected = inspectedProcess(process.pid);
  const read = await Promise.race([
    inspected ? askInspector(inspected, process.pid, frame) : readOwn(process.pid, frame, firstLine),
    pause(TIMEOUT_MS, 'its file system does not answer', { ref: false }),
  ]);
  if (typeof read === 'string') return without(read);
  if (read.text.includes('\0')) return without('it is not text');
  const lines =
    read.text === '' ? [] : read.text.replace(/\n$/, '').split('\n', line + SOURCE_CONTEXT - firstLine + 1);
  if (firstLine + lines.length <= line)
    return without(`it has no line ${line}, so it is not what the program was built from`);
  // A program that was built again while it ran is newer than its source, and still runs the old code.
  const isNewer =
    read.changedS > (read.builtS ?? Infinity) || read.changedS * 1000 > startedAtMs(process) + CLOCK_SLACK_MS;
  return {
    path,
    line,
    firstLine,
    lines: lines.map((each) => truncate(each, limits.nameLength)),
    isNewer,
    problem: null,
  };
}

/** The inspector takes no path. It is told which frame is meant, and finds that frame's file by itself. */
async function askInspector(
  inspected: InspectedProcess,
  pid: number,
  frame: FrameWithSource,
): Promise<Read | string> {
  const { sourcePath, line, modulePath: file, offset } = frame;
  const base = file === undefined ? undefined : baseOf(pid, file);
  const pipes =
    file === undefined
      ? inspected.readSource(sourcePath, line)
      : base !== undefined && offset !== undefined
        ? inspected.readSource(sourcePath.slice(sourcePath.lastIndexOf('/')), line, {
            file,
            base,
            offset: BigInt(offset),
          })
        : undefined;
  if (!pipes) return "the program's file has been replaced, or its user's inspector does not answer";
  const { output, errors } = await readToolPipes(pipes);
  const [times, changedS, builtS] = /^(\d+) (\d*)\n/.exec(output) ?? [];
  if (times === undefined) return errors.trim().toLowerCase() || 'the inspector did not finish';
  return {
    changedS: Number(changedS),
    builtS: builtS ? Number(builtS) : undefined,
    text: output.slice(times.length),
  };
}

function baseOf(pid: number, file: string): bigint | undefined {
  const mappings = (readProcFile(`${pid}/maps`) ?? '').matchAll(/^([\da-f]+)-\S+ \S+ 0+ \S+ \d+ +(\/.*)$/gm);
  const start = [...mappings].find(([, , path]) => path === file)?.[1];
  return start === undefined ? undefined : BigInt(`0x${start}`);
}

/** As the rank sees the file, or else as this host does: a container often lacks the sources of its program. */
async function readOwn(
  pid: number,
  { sourcePath, line, modulePath }: FrameWithSource,
  firstLine: number,
): Promise<Read | string> {
  // The path is the program's choice, so with any other user's rights it could name their files.
  if (userOf(pid) !== process.getuid?.()) return "the rank has ended, or is not the agent's user's";
  const root = `/proc/${pid}/root`;
  const inRoot = await statOf(root + sourcePath);
  const [file, found] =
    typeof inRoot === 'string' ? [sourcePath, await statOf(sourcePath)] : [root + sourcePath, inRoot];
  if (typeof found === 'string') return found;
  const lastLine = line + SOURCE_CONTEXT;
  const [{ output, problem }, program] = await Promise.all([
    run('sed', ['-n', `${firstLine},${lastLine}p;${lastLine}q`, file]),
    modulePath === undefined ? undefined : statOf(root + modulePath),
  ]);
  return (
    problem ?? { changedS: found, builtS: typeof program === 'number' ? program : undefined, text: output }
  );
}

/** When a regular file was last changed, or else a clause. */
async function statOf(file: string): Promise<number | string> {
  const { output, problem } = await run('stat', ['-L', '-c', '%Y %F', file]);
  return problem ?? (output.includes('regular') ? Number.parseInt(output) : 'it is not a regular file');
}

function run(program: string, words: string[]): Promise<{ output: string; problem?: string }> {
  const options = {
    env: { PATH: process.env['PATH'], LC_ALL: 'C' },
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
  } as const;
  return new Promise((resolve) => {
    execFile(program, words, options, (error, output, errors) => {
      const cause = errors.trim().split(': ').at(-1)?.toLowerCase();
      resolve(error ? { output, problem: cause || `${program} failed` } : { output });
    });
  });
}
