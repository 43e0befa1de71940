import { spawn, type ChildProcess, type StdioOptions } from 'node:child_process';
import { createInterface } from 'node:readline';
import { identify, type ProcessId } from '../host/processes.ts';
import { parseRankLine, type RankLine } from './rank-lines.ts';

const KEPT_OUTPUT_CHARACTERS = 1500;

export interface Command {
  words: string[];
  /** Added to the run's environment. One that is undefined is taken out. */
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

/** Sorts a child's lines into a rank's own and all else. */
export class Listener {
  readonly #onLine: (line: RankLine) => void;
  #output = '';

  constructor(onLine: (line: RankLine) => void) {
    this.#onLine = onLine;
  }

  readonly hear = (text: string): void => {
    const line = parseRankLine(text);
    if (line) return this.#onLine(line);
    this.#output = `${this.#output} ${text.replace(/-{5,}|={5,}/g, '')}`
      .replace(/\s+/g, ' ')
      .slice(0, KEPT_OUTPUT_CHARACTERS);
  };

  end(failure: string | null): ChildEnd {
    return { failure, output: this.#output.trim() };
  }
}

/** It gets a process group of its own, so that a terminal's Ctrl-C reaches the agent alone, and is no rank's death. */
export function spawnChild(
  { words, settings, timeoutMs }: Command,
  environment: NodeJS.ProcessEnv,
  stdio: StdioOptions,
): { child: ChildProcess; process: ProcessId | undefined; failure: Promise<string | null> } {
  const [program = '', ...rest] = words;
  const child = spawn(program, rest, {
    env: { ...environment, ...settings },
    detached: true,
    timeout: timeoutMs,
    stdio,
  });
  const failure = new Promise<string | null>((resolve) => {
    child.on('error', ({ code, message }: NodeJS.ErrnoException) =>
      resolve(`could not be started: ${code === 'ENOENT' ? `${program} was not found` : message}`),
    );
    child.on('close', (status, signal) =>
      resolve(signal ? `was killed by ${signal}` : status === 0 ? null : `exited with status ${status}`),
    );
  });
  return { child, process: child.pid === undefined ? undefined : identify(child.pid), failure };
}

/** It talks through pipes, and ends with the agent. */
export function startChild(
  command: Command,
  environment: NodeJS.ProcessEnv,
  onLine: (line: RankLine) => void,
): Child {
  const listener = new Listener(onLine);
  const { child, process, failure } = spawnChild(command, environment, 'pipe');
  // A child that could not be started may have no streams.
  for (const stream of [child.stdout, child.stderr])
    if (stream) createInterface(stream).on('line', listener.hear);
  // It has ended, which `ended` tells.
  child.stdin?.on('error', () => {});
  return {
    process,
    ended: failure.then((end) => listener.end(end)),
    tell: (line) => void child.stdin?.write(`${line}\n`),
  };
}
