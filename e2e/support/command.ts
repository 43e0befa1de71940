import { spawn, type ChildProcess } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { endWithTests } from './end-with-tests.ts';
import { until } from './until.ts';

const LAUNCHER_ENDS_WITHIN_MS = 20_000;

export interface CommandOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /**
   * Linux shares the processors equally among sessions, so the spinning ranks of such a command cannot starve
   * another test's. But the kernel ignores SIGTSTP for it, as for any process group that no shell could continue.
   */
  inOwnSession?: boolean;
}

/** A process that a test started, with its output so far. */
export class Command {
  readonly child: ChildProcess;
  /** Resolves once it has exited and everything that holds its output has too. Null if a signal ended it. */
  readonly exited: Promise<number | null>;
  stdout = '';
  stderr = '';
  #isOver = false;

  constructor([program, ...words]: string[], { cwd, env, inOwnSession = false }: CommandOptions) {
    this.child = spawn(program!, words, { cwd, env, detached: inOwnSession });
    if (inOwnSession) endWithTests(this.child);
    this.child.stdout!.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    this.child.stderr!.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    this.child.on('close', () => (this.#isOver = true));
    this.exited = new Promise((resolve, reject) => this.child.on('close', resolve).on('error', reject));
  }

  /** Waits until stdout or stderr matches. */
  prints(pattern: RegExp): Promise<RegExpExecArray> {
    return until(
      () => `${pattern} in:\n${this.stdout}\n${this.stderr}`,
      () => {
        const match = pattern.exec(this.stdout) ?? pattern.exec(this.stderr);
        if (!match && this.#isOver)
          throw new Error(`it ended without ${pattern}:\n${this.stdout}\n${this.stderr}`);
        return match;
      },
    );
  }

  kill(signal: NodeJS.Signals): Promise<number | null> {
    this.child.kill(signal);
    // Told to end during a spawn or MPI_Finalize, Open MPI 4's launcher at times never does, also with no rankwatch.
    const overdue = setTimeout(() => {
      for (const pid of this.#launchers()) process.kill(pid, 'SIGKILL');
    }, LAUNCHER_ENDS_WITHIN_MS);
    return this.exited.finally(() => clearTimeout(overdue));
  }

  /** Once it has exited, its pid may be another's. */
  #launchers(): number[] {
    const { pid, exitCode, signalCode } = this.child;
    return (exitCode ?? signalCode) === null ? launchersBelow(pid!) : [];
  }
}

const childrenOf = (pid: number): number[] =>
  (readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? []).map(Number);

function launchersBelow(pid: number): number[] {
  try {
    if (readFileSync(`/proc/${pid}/comm`, 'utf8').startsWith('mpirun.openmpi')) return [pid];
    return childrenOf(pid).flatMap(launchersBelow);
  } catch {
    return [];
  }
}

export function withDescendants(pid: number): number[] {
  try {
    return [pid, ...childrenOf(pid).flatMap(withDescendants)];
  } catch {
    return [];
  }
}

/** The living processes that inherited this environment entry, and so descend from whoever set it. */
export function processesWith(entry: string): number[] {
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => {
      try {
        return readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(entry);
      } catch {
        return false;
      }
    });
}
