import { randomInt } from 'node:crypto';
import { createRunId, RankwatchError } from '@rankwatch/core';
import { renameInFile, type Sweep, type RunRecord } from '@rankwatch/core/sweeps';
import type { Logger } from 'pino';
import type { Webhook } from '../alerts/webhook.ts';
import { createQueue } from '../queue.ts';
import type { StoredSweep, SweepStore, WholeRun } from '../store/sweep-store.ts';
import { tellOfFailures } from './alerts.ts';
import { readDefinition, type Catalog, type Definition } from './catalog.ts';
import { Execution } from './execution.ts';
import { History } from './history.ts';
import type { Launchers } from './trial.ts';
import { Uploads } from './uploads.ts';

export interface SweepsOptions extends Launchers {
  catalog: Catalog;
  store: SweepStore;
  webhook: Webhook;
  log: Logger;
}

/** Starts sweeps and sees them to their end. Those on the fleet take turns, since they would measure each other. */
export class Sweeps {
  readonly catalog: Catalog;
  readonly store: SweepStore;
  readonly history: History;
  readonly uploads = new Uploads();
  readonly #options: SweepsOptions;
  readonly #underWay = new Map<string, Execution>();
  readonly #closing = new AbortController();
  /** Each change checks, stores and only then shows, so no other may come in between. */
  readonly #change = createQueue();
  readonly #onFleet = createQueue();

  constructor(options: SweepsOptions) {
    this.#options = options;
    this.catalog = options.catalog;
    this.store = options.store;
    this.history = new History({ ...options, change: this.#change, closing: this.#closing.signal });
  }

  runUnderWay(name: string): string | undefined {
    return this.#underWay.get(name)?.run.id;
  }

  isRunning(name: string): boolean {
    return this.#underWay.has(name);
  }

  isTrial(run: string): boolean {
    return [...this.#underWay.values()].some((execution) => execution.run.current === run);
  }

  /**
   * Or replaces the one of that name, or the one that `replaces` names, whose history goes on. A run under way keeps the
   * definition that it began with.
   */
  async add(definition: Definition, owner: string, replaces?: string): Promise<StoredSweep> {
    const { name } = readDefinition(definition);
    const changesTo = (old: StoredSweep): Partial<StoredSweep> => {
      return {
        text: definition.text,
        directory: definition.directory ?? old.directory,
        owner,
        isAdded: true,
      };
    };
    if (replaces !== undefined && replaces !== name) return this.#rename(replaces, name, changesTo);
    return this.#change(async () =>
      this.catalog.reschedule(name, changesTo(await this.catalog.ensure(name, owner))),
    );
  }

  rename(from: string, name: string): Promise<StoredSweep> {
    return this.#rename(from, name, ({ text }) => ({ text: text && renameInFile(text, name) }));
  }

  /** No other change comes between what `save` reads and what it stores. It is not judged until `concludeImport`. */
  async addImported<Result>(name: string, person: string, save: () => Promise<Result>): Promise<Result> {
    await this.#change(() => this.catalog.ensure(name, person));
    // What was stored before is judged first, or else that judgement would take in half an import.
    await this.history.judgementOf(name);
    const result = await this.#change(() => {
      // It may have been removed meanwhile.
      this.catalog.get(name);
      return save();
    });
    this.history.noteRun(name);
    return result;
  }

  /** Under the history of that name. It changes neither the file nor the schedule of a sweep that was added. */
  runFile({ text, directory = null }: Definition, person: string): Promise<RunRecord> {
    return this.#change(async () => {
      const sweep = readDefinition({ text, directory });
      const { isAdded } = await this.catalog.ensure(sweep.name, person);
      if (!isAdded) await this.catalog.change(sweep.name, { text, directory });
      return this.#start(sweep, person, 'request');
    });
  }

  run(name: string, person: string): Promise<RunRecord> {
    return this.#change(() => this.#start(this.#definitionOf(name), person, 'request'));
  }

  /** Does nothing if the sweep has been paused, changed or removed since it was seen to be due. */
  runDue(name: string, dueAt: number, trigger: RunRecord['trigger']): Promise<void> {
    return this.#change(async () => {
      if (this.catalog.find(name)?.dueAt !== dueAt) return;
      const { owner } = await this.catalog.reschedule(name);
      if (!this.isRunning(name)) await this.#start(this.#definitionOf(name), owner, trigger);
      else
        this.#options.log.warn(
          { sweep: name },
          `the sweep ${name} is still running, so its scheduled run is skipped`,
        );
    });
  }

  async pause(name: string, isPaused: boolean): Promise<void> {
    await this.#change(() => this.catalog.reschedule(name, { isPaused }));
  }

  async cancel(name: string): Promise<void> {
    const hasEnded = await this.#change(async () => {
      const execution = this.#underWay.get(this.catalog.get(name).name);
      if (!execution) throw new RankwatchError('unavailable', `the sweep ${name} is not running`);
      execution.cancel();
      if (execution.run.status === 'queued') await this.#end(execution, 'cancelled');
      return execution.run.endedAt !== null;
    });
    if (hasEnded) await this.history.update(name);
  }

  remove(name: string): Promise<void> {
    return this.#withdraw(name, 'cancel it first', () => this.catalog.remove(name));
  }

  /** Once for all the runs that have been imported together, so that a regression that is over in them is no news. */
  async concludeImport(name: string, imported: WholeRun[] = []): Promise<void> {
    await this.history.update(name);
    const [newest] = await this.store.runs(name, 1);
    const news = imported.find(({ run }) => run.id === newest?.id);
    if (news) await tellOfFailures(this.#options.webhook, news.run, news.cells);
  }

  /** Lets the changes that were asked for finish. Runs under way are left as they are stored, for the next hub to find. */
  close(): Promise<void> {
    return this.#change(() => this.#closing.abort());
  }

  #rename(
    from: string,
    name: string,
    changesTo: (old: StoredSweep) => Partial<StoredSweep>,
  ): Promise<StoredSweep> {
    return this.#withdraw(from, 'rename it once the run has ended', () =>
      this.catalog.rename(from, name, changesTo(this.catalog.get(from))),
    );
  }

  /** For a change after which no sweep has that name. */
  #withdraw<Result>(name: string, advice: string, change: () => Promise<Result>): Promise<Result> {
    return this.history.inTurn(name, () =>
      this.#change(async () => {
        if (this.isRunning(name))
          throw new RankwatchError('unavailable', `the sweep ${name} is running; ${advice}`);
        const result = await change();
        this.history.forget(name);
        return result;
      }),
    );
  }

  #definitionOf(name: string): Sweep {
    const sweep = this.catalog.definitionOf(this.catalog.get(name));
    if (sweep) return sweep;
    throw new RankwatchError('usage', `${name} holds only imported results, and has nothing to run`);
  }

  async #start(sweep: Sweep, person: string, trigger: RunRecord['trigger']): Promise<RunRecord> {
    if (this.isRunning(sweep.name))
      throw new RankwatchError('unavailable', `the sweep ${sweep.name} is running already`);
    const execution = new Execution(
      { ...this.#options, sweep, person, closing: this.#closing.signal },
      { id: createRunId(randomInt), trigger },
    );
    if (!sweep.slurm && [...this.#underWay.values()].some((other) => !other.sweep.slurm))
      execution.run.waitsFor = 'another sweep to leave the fleet';
    await execution.save(execution.cells);
    this.history.noteRun(sweep.name);
    this.#underWay.set(sweep.name, execution);
    void (sweep.slurm ? this.#execute(execution) : this.#onFleet(() => this.#execute(execution)));
    return execution.run;
  }

  async #execute(execution: Execution): Promise<void> {
    const { run } = execution;
    if (run.endedAt !== null || this.#closing.signal.aborted) return;
    try {
      await execution.measure();
      await execution.narrow();
      await this.history.update(run.sweep, run.id);
      if (run.progress.done === run.progress.total)
        await tellOfFailures(this.#options.webhook, run, execution.cells);
      await this.#change(() => this.#end(execution, execution.isCancelled ? 'cancelled' : 'finished'));
    } catch (err) {
      if (this.#closing.signal.aborted) return;
      this.#options.log.error({ sweep: run.sweep, err }, `the sweep ${run.sweep} was interrupted`);
      await this.#change(() => this.#end(execution, 'interrupted'));
      // If this fails too, it is for the cause that has just been logged.
      await this.history.update(run.sweep).catch(() => {});
    }
  }

  async #end(execution: Execution, status: RunRecord['status']): Promise<void> {
    const { sweep } = Object.assign(execution.run, { status, endedAt: Date.now(), waitsFor: undefined });
    this.#underWay.delete(sweep);
    await execution
      .save()
      .catch((err: unknown) =>
        this.#options.log.error({ sweep, err }, `cannot store the end of the sweep ${sweep}`),
      );
  }
}
