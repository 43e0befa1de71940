import { randomInt } from 'node:crypto';
import { createRunId, RankwatchError } from '@rankwatch/core';
import { renameInFile, type CellResult, type Sweep, type SweepRun } from '@rankwatch/core/sweeps';
import type { Logger } from 'pino';
import type { Webhook } from '../alerts/webhook.ts';
import { createQueue } from '../queue.ts';
import type { StoredSweep, SweepStore } from '../store/sweep-store.ts';
import { readDefinition, type Catalog, type Definition } from './catalog.ts';
import { Execution } from './execution.ts';
import { judge } from './judge.ts';
import { isSameRegression, tellOfRun } from './alerts.ts';
import type { Launchers } from './trial.ts';

export interface SweepsOptions extends Launchers {
  catalog: Catalog;
  store: SweepStore;
  webhook: Webhook;
  log: Logger;
}

/** Starts sweeps and sees them to their end. Those on the fleet take turns, since they would measure each other. */
export class Sweeps {
  readonly catalog: Catalog;
  readonly #options: SweepsOptions;
  readonly #underWay = new Map<string, Execution>();
  readonly #closing = new AbortController();
  /** Each change checks, stores and only then shows, so no other may come in between. */
  readonly #change = createQueue();
  readonly #onFleet = createQueue();

  constructor(options: SweepsOptions) {
    this.#options = options;
    this.catalog = options.catalog;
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
  add(definition: Definition, owner: string, replaces?: string): Promise<StoredSweep> {
    return this.#change(async () => {
      const { name } = readDefinition(definition);
      const old =
        replaces === undefined ? await this.catalog.ensure(name, owner) : this.catalog.get(replaces);
      const directory = definition.directory ?? old.directory;
      const changes = { text: definition.text, directory, owner, isAdded: true };
      return old.name === name
        ? this.catalog.reschedule(name, changes)
        : this.#rename(old.name, name, changes);
    });
  }

  rename(from: string, name: string): Promise<StoredSweep> {
    return this.#change(() => {
      const { text } = this.catalog.get(from);
      return this.#rename(from, name, { text: text && renameInFile(text, name) });
    });
  }

  addImported(run: SweepRun, cell: CellResult, person: string): Promise<void> {
    return this.#change(async () => {
      await this.catalog.ensure(run.sweep, person);
      await this.#options.store.saveRun(run, [cell]);
    });
  }

  /** Under the history of that name. It changes neither the file nor the schedule of a sweep that was added. */
  runFile({ text, directory = null }: Definition, person: string): Promise<SweepRun> {
    return this.#change(async () => {
      const sweep = readDefinition({ text, directory });
      const { isAdded } = await this.catalog.ensure(sweep.name, person);
      if (!isAdded) await this.catalog.change(sweep.name, { text, directory });
      return this.#start(sweep, person, 'request');
    });
  }

  run(name: string, person: string): Promise<SweepRun> {
    return this.#change(() => this.#start(this.#definitionOf(name), person, 'request'));
  }

  /** Does nothing if the sweep has been paused, changed or removed since it was seen to be due. */
  runDue(name: string, dueAt: number, trigger: SweepRun['trigger']): Promise<void> {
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

  cancel(name: string): Promise<void> {
    return this.#change(async () => {
      const execution = this.#underWay.get(this.catalog.get(name).name);
      if (!execution) throw new RankwatchError('unavailable', `the sweep ${name} is not running`);
      execution.cancel();
      if (execution.run.status === 'queued') await this.#end(execution, 'cancelled');
    });
  }

  remove(name: string): Promise<void> {
    return this.#change(() => {
      if (!this.isRunning(name)) return this.catalog.remove(name);
      throw new RankwatchError('unavailable', `the sweep ${name} is running; cancel it first`);
    });
  }

  /** What those regressions have come to is the new normal. With no cell, all of them. Resolves to how many. */
  accept(name: string, which?: { cell: string; table: string }): Promise<number> {
    return this.#change(async () => {
      const { regressions, baselines } = this.catalog.get(name);
      const accepted = regressions.filter((each) => !which || isSameRegression(each, which));
      if (accepted.length === 0)
        throw new RankwatchError('unavailable', `the sweep ${name} has no such regression`);
      await this.catalog.change(name, {
        regressions: regressions.filter((each) => !accepted.includes(each)),
        baselines: [
          ...baselines.filter((each) => !accepted.some((other) => isSameRegression(each, other))),
          ...accepted.map(({ cell, table, since }) => ({ cell, table, fromAt: since.at })),
        ],
      });
      return accepted.length;
    });
  }

  /** Holds the run's cells against their history. An import says nothing of the cells that it lacks. */
  async conclude(run: SweepRun, cells: CellResult[]): Promise<void> {
    const { store, webhook } = this.#options;
    const [sweep, names] = [this.catalog.get(run.sweep), cells.map(({ name }) => name)];
    const { company, ...judgement } = await judge(store, sweep, names, this.#closing.signal);
    await this.#change(async () => {
      const known = this.catalog.get(run.sweep).regressions;
      const others = run.trigger === 'import' ? known.filter(({ cell }) => !names.includes(cell)) : [];
      Object.assign(run, judgement);
      await tellOfRun(webhook, run, cells, known);
      await this.catalog.change(run.sweep, { company, regressions: [...others, ...judgement.regressions] });
    });
  }

  /** Lets the changes that were asked for finish. Runs under way are left as they are stored, for the next hub to find. */
  close(): Promise<void> {
    return this.#change(() => this.#closing.abort());
  }

  #rename(from: string, name: string, changes: Partial<StoredSweep>): Promise<StoredSweep> {
    if (!this.isRunning(from)) return this.catalog.rename(from, name, changes);
    throw new RankwatchError('unavailable', `the sweep ${from} is running; rename it once the run has ended`);
  }

  #definitionOf(name: string): Sweep {
    const sweep = this.catalog.definitionOf(this.catalog.get(name));
    if (sweep) return sweep;
    throw new RankwatchError('usage', `${name} holds only imported results, and has nothing to run`);
  }

  async #start(sweep: Sweep, person: string, trigger: SweepRun['trigger']): Promise<SweepRun> {
    if (this.isRunning(sweep.name))
      throw new RankwatchError('unavailable', `the sweep ${sweep.name} is running already`);
    const execution = new Execution(
      { ...this.#options, sweep, person, closing: this.#closing.signal },
      { id: createRunId(randomInt), trigger },
    );
    await execution.save(execution.cells);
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
      if (run.progress.done === run.progress.total) await this.conclude(run, execution.cells);
      await this.#change(() => this.#end(execution, execution.isCancelled ? 'cancelled' : 'finished'));
    } catch (err) {
      if (this.#closing.signal.aborted) return;
      this.#options.log.error({ sweep: run.sweep, err }, `the sweep ${run.sweep} was interrupted`);
      await this.#change(() => this.#end(execution, 'interrupted'));
    }
  }

  async #end(execution: Execution, status: SweepRun['status']): Promise<void> {
    const { sweep } = Object.assign(execution.run, { status, endedAt: Date.now() });
    this.#underWay.delete(sweep);
    await execution
      .save()
      .catch((err: unknown) =>
        this.#options.log.error({ sweep, err }, `cannot store the end of the sweep ${sweep}`),
      );
  }
}
