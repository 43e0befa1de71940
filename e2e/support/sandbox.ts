import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Report } from '@rankwatch/core';
import { Command, processesWith } from './command.ts';
import { mpiEnvironment } from './mpi.ts';

export const builtCommand = [join(import.meta.dirname, '../../bin/rankwatch')];

export interface RunningHub {
  command: Command;
  link: string;
  url: string;
  token: string;
}

export interface Watched {
  status: number | null;
  report: Report;
  stdout: string;
  stderr: string;
}

/** A place to run the built product in, with its own data and segment folders. Closing it ends all that it started. */
export class Sandbox {
  readonly folder = mkdtempSync(join(tmpdir(), 'rankwatch-test-'));
  readonly dataFolder = join(this.folder, 'data');
  readonly segmentFolder = mkdtempSync('/dev/shm/rankwatch-test-');
  readonly reportFile = join(this.folder, 'report.json');
  readonly env: NodeJS.ProcessEnv = {
    ...process.env,
    ...mpiEnvironment,
    TMPDIR: this.folder,
    XDG_CACHE_HOME: this.folder,
    RANKWATCH_TOKEN: undefined,
    RANKWATCH_DATA_DIR: this.dataFolder,
    RANKWATCH_DIR: this.segmentFolder,
    RANKWATCH_TEST_SANDBOX: this.folder,
  };
  readonly #rankwatch: string[];

  constructor(rankwatch = builtCommand) {
    this.#rankwatch = rankwatch;
    // Open MPI 4's launcher removes this folder's parent if it is empty, which fails another that is starting.
    const sessions = `ompi.${hostname().split('.')[0]}.${process.getuid?.()}`;
    mkdirSync(join(this.folder, sessions, 'kept'), { recursive: true });
  }

  start(command: string[], env: NodeJS.ProcessEnv = {}): Command {
    return new Command(command, { cwd: this.folder, env: { ...this.env, ...env } });
  }

  /** In a session of its own. A test of job control uses `start`. */
  rankwatch(words: string[], env: NodeJS.ProcessEnv = {}): Command {
    const options = { cwd: this.folder, env: { ...this.env, ...env }, inOwnSession: true };
    return new Command([...this.#rankwatch, ...words], options);
  }

  /** Runs a command with `--json`, and returns what it wrote. */
  async json<Value>(...words: string[]): Promise<Value> {
    const command = this.rankwatch([...words, '--json']);
    if ((await command.exited) !== 0)
      throw new Error(`rankwatch ${words.join(' ')} failed: ${command.stderr}`);
    return JSON.parse(command.stdout) as Value;
  }

  async up(port = 0): Promise<RunningHub> {
    const command = this.rankwatch(['up', '--port', String(port), '--no-open']);
    const [link, url, token] = await command.prints(/(http:\S+)\/#token=(\S+)/);
    return { command, link, url: url!, token: token! };
  }

  startWatch(job: string[], options: string[] = [], env: NodeJS.ProcessEnv = {}): Command {
    return this.rankwatch(['watch', '--report', this.reportFile, ...options, '--', ...job], env);
  }

  /** Watches a job to its end. */
  async watch(job: string[], options: string[] = [], env: NodeJS.ProcessEnv = {}): Promise<Watched> {
    const command = this.startWatch(job, options, env);
    const status = await command.exited;
    return { status, report: this.report(), stdout: command.stdout, stderr: command.stderr };
  }

  report(file = this.reportFile): Report {
    return JSON.parse(readFileSync(file, 'utf8')) as Report;
  }

  segments(): string[] {
    const runs = readdirSync(this.segmentFolder).filter((name) => name.startsWith('run-'));
    return runs
      .map((run) => join(this.segmentFolder, run))
      .flatMap((run) => (existsSync(run) ? readdirSync(run).map((name) => join(run, name)) : []))
      .filter((file) => file.endsWith('.segment'));
  }

  processes(): number[] {
    return processesWith(`RANKWATCH_TEST_SANDBOX=${this.folder}`);
  }

  close(): void {
    for (const pid of this.processes()) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch {
        // It ended by itself meanwhile.
      }
    }
    for (const folder of [this.folder, this.segmentFolder])
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
