import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { formatCommand, isOpen, leadingStep, messageOf, reportOf, type RunState } from '@rankwatch/core';
import { inboxFile, RECORDING_EXTENSION } from '@rankwatch/hub/data-folder';
import type { Allocation } from '../nodes/allocation.ts';
import { isSpecial, writeAtomically } from '../output/files.ts';
import { say } from '../output/say.ts';
import { ownCommand } from '../runtime/installation.ts';
import { dataFolder } from '../runtime/local-user.ts';
import { LogFile } from './log-file.ts';

const KEPT_FOR_REPLAY = 100;

export interface ResultFiles {
  report?: string | undefined;
  save?: string | undefined;
  withSource?: boolean | undefined;
}

/** The files that a run leaves, as it stands whenever they are updated. One that cannot be written costs only itself. */
export class RunFiles {
  readonly #run: RunState;
  readonly #files: ResultFiles;
  readonly #allocation: Allocation | undefined;
  #saved: LogFile | undefined;
  #forHub: LogFile | undefined;
  #inSubmitFolder: LogFile | undefined;

  constructor(run: RunState, files: ResultFiles, allocation?: Allocation) {
    this.#run = run;
    this.#files = files;
    this.#allocation = allocation;
  }

  /** The log of a run that no hub has is left in the data folder, where the next hub takes it in. */
  update(isOnHub: boolean): void {
    const [run, { report, save, withSource }] = [this.#run, this.#files];
    // A stream cannot be rewritten, so it gets only the final version.
    const isDue = (file: string | undefined): file is string =>
      file !== undefined && (run.end !== null || !isSpecial(file));
    if (isDue(report))
      attempt('the report', () =>
        writeAtomically(report, `${JSON.stringify(reportOf(run, withSource), null, 2)}\n`),
      );
    if (isDue(save))
      attempt('the recording', () => (this.#saved ??= new LogFile(save, { withSource })).update(run));
    attempt(
      'the recording to the submit folder',
      () => this.#allocation && this.#keepInSubmitFolder(this.#allocation),
    );
    attempt('the run to the data folder', () =>
      isOnHub
        ? this.#forHub?.remove()
        : (this.#forHub ??= this.#privateLog(inboxFile(dataFolder(), run.meta.id))).update(run),
    );
  }

  /** Saves a run that has failed or ended with a finding or an advisory open, though nobody asked, and says how to replay it. */
  keepForReplay(): void {
    const run = this.#run;
    if (
      this.#allocation ||
      this.#files.save !== undefined ||
      (run.end?.outcome !== 'failed' && ![...run.findings, ...run.advisories].some(isOpen))
    )
      return;
    attempt('the recording to the data folder', () => {
      const folder = path.join(dataFolder(), 'recordings');
      const log = this.#privateLog(path.join(folder, run.meta.id + RECORDING_EXTENSION));
      log.update(run);
      say(`saved the run; replay it with: ${formatCommand([...ownCommand(), 'open', log.path])}`);

      const ageOf = (file: string): number => -(statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
      const own = readdirSync(folder).filter(
        (name) => name === /^[a-z0-9]{10}/.exec(name)?.[0] + RECORDING_EXTENSION,
      );
      const newestFirst = own.map((name) => path.join(folder, name)).toSorted((a, b) => ageOf(a) - ageOf(b));
      for (const old of newestFirst.slice(KEPT_FOR_REPLAY)) rmSync(old, { force: true });
    });
  }

  /** A node's own disk is out of reach once the allocation ends, and it ends without warning. A clean run leaves nothing. */
  #keepInSubmitFolder({ jobId, job, submitFolder }: Allocation): void {
    const run = this.#run;
    if (run.end?.outcome === 'finished' && !run.findings.some(isOpen)) return this.#inSubmitFolder?.remove();
    const step = new RegExp(`^slurm ${jobId}\\.(\\d+)$`).exec(leadingStep(run).key ?? '')?.[1] ?? 'batch';
    const [usual = '', distinct = ''] = ['', `-${run.meta.id}`].map((ending) =>
      path.join(submitFolder, `rankwatch-${job.id}.${step}${ending}${RECORDING_EXTENSION}`),
    );
    const file = this.#inSubmitFolder?.path === usual || !existsSync(usual) ? usual : distinct;
    this.#inSubmitFolder ??= new LogFile(file, { mode: 0o600, withSource: this.#files.withSource });
    this.#inSubmitFolder.moveTo(file);
    this.#inSubmitFolder.update(run);
    if (run.end) say(`saved ${file}`);
  }

  #privateLog(file: string): LogFile {
    mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    return new LogFile(file, { mode: 0o600, withSource: this.#files.withSource });
  }
}

function attempt(what: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    say(`cannot write ${what}: ${messageOf(error)}`);
  }
}
