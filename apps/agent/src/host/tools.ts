/** The site's programs, as the agent's PATH has them. */
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { codeOf, RankwatchError, stderrOf, truncate } from '@rankwatch/core';
import type { ToolPipes } from '@rankwatch/native';

const MAX_OUTPUT = 8 * 1024 * 1024;

/** Debian's libfabric loads a library that takes over crash signals and writes backtrace files, unless told not to. */
export const FABRIC_SETTINGS = { IPATH_NO_BACKTRACE: '1', HFI_NO_BACKTRACE: '1' };

export const pathFolders = (): string[] => (process.env['PATH'] ?? '').split(':').filter(Boolean);

export function isOnPath(program: string): boolean {
  return pathFolders().some((folder) => existsSync(path.join(folder, program)));
}

export interface ToolOptions {
  timeoutMs: number;
  /** What to do if the program is missing. */
  remedy?: string;
  env?: NodeJS.ProcessEnv;
}

/** Resolves to its stdout. Throws what it said if it fails. */
export async function outputOf(program: string, words: string[], options: ToolOptions): Promise<string> {
  const { timeoutMs, remedy, env = process.env } = options;
  try {
    const running = promisify(execFile)(program, words, { timeout: timeoutMs, killSignal: 'SIGKILL', env });
    running.child.stdin?.end();
    return (await running).stdout;
  } catch (error) {
    const said = stderrOf(error);
    const cause =
      codeOf(error) === 'ENOENT'
        ? `${program} was not found${remedy ? `; ${remedy}` : ''}`
        : `${program} failed: ${truncate(said || 'it said nothing, or took too long', 1000)}`;
    throw new RankwatchError('unavailable', cause, error);
  }
}

export interface ToolOutput {
  program: string;
  output: string;
  errors: string;
}

/** Reads to the end, and keeps only the start of what is too long. */
export function textOf(stream: Readable): Promise<string> {
  let text = '';
  stream.setEncoding('utf8').on('data', (more: string) => (text += text.length < MAX_OUTPUT ? more : ''));
  return new Promise((resolve) => stream.on('error', () => {}).on('close', () => resolve(text)));
}

/** Of a tool that an inspector runs. Its user can keep the pipes open, so the wait has a limit of its own. */
export async function readToolPipes(pipes: ToolPipes): Promise<ToolOutput> {
  const timer = setTimeout(
    () => [pipes.output, pipes.errors].forEach((pipe) => pipe.destroy()),
    35_000,
  ).unref();
  const [output, said] = await Promise.all([textOf(pipes.output), textOf(pipes.errors)]);
  clearTimeout(timer);
  const [program = '', ...errors] = said.split('\n');
  return { program: program || 'the tool', output, errors: errors.join('\n') };
}
