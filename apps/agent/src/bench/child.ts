import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { identify, type ProcessId } from '../host/processes.ts';
import { parseRankLine, type RankLine } from './rank-lines.ts';

const KEPT_OUTPUT_CHARACTERS = 1500;

export interface Command {
  words: string[];
  /** Added to the run's environment. */
  settings: NodeJS.ProcessEnv;
  timeoutMs?: number;
}

export interface ChildEnd {
  /** As a clause, or null if it exited with 0. */
  failure: string | null;
  /** The start of whatever else it wrote, on one line. */
  output: string;
}

/** A rank, or the launcher of all of them. */
export interface Child {
  readonly process: ProcessId | undefined;
  /** Resolves after its last line. */
  readonly ended: Promise<ChildEnd>;
  tell(line: string): void;
}

/** It gets a process group of its own, so that a terminal's Ctrl-C reaches the agent alone, and is no rank's death. */
export function startChild(
  { words, settings, timeoutMs }: Command,
  environment: NodeJS.ProcessEnv,
  onLine: (line: RankLine) => void,
): Child {
  const [program = '', ...rest] = words;
  const child = spawn(program, rest, {
    env: { ...environment, ...settings },
    detached: true,
    timeout: timeoutMs,
  });
  let output = '';
  const keep = (text: string): void => {
    output = `${output} ${text.replace(/-{5,}|={5,}/g, '')}`
      .replace(/\s+/g, ' ')
      .slice(0, KEPT_OUTPUT_CHARACTERS);
  };
  const ended = new Promise<ChildEnd>((resolve) => {
    const end = (failure: string | null): void => resolve({ failure, output: output.trim() });
    child.on('error', ({ code, message }: NodeJS.ErrnoException) =>
      end(`could not be started: ${code === 'ENOENT' ? `${program} was not found` : message}`),
    );
    child.on('close', (status, signal) =>
      end(signal ? `was killed by ${signal}` : status === 0 ? null : `exited with status ${status}`),
    );
  });
  // A child that could not be started may have no streams.
  if (child.pid === undefined) return { process: undefined, ended, tell: () => {} };

  createInterface(child.stderr).on('line', keep);
  createInterface(child.stdout).on('line', (text) => {
    const line = parseRankLine(text);
    if (line) onLine(line);
    else keep(text);
  });
  // It has ended, which `ended` tells.
  child.stdin.on('error', () => {});
  return { process: identify(child.pid), ended, tell: (line) => void child.stdin.write(`${line}\n`) };
}
