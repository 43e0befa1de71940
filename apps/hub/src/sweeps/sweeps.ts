import { randomInt } from 'node:crypto';
import { createRunId, messageOf, RankwatchError } from '@rankwatch/core';
import type { CellResult, Sweep, SweepRun } from '@rankwatch/core/sweeps';
import type { Webhook } from '../alerts/webhook.ts';
import type { SweepStore } from '../store/sweep-store.ts';
import { Catalog, readDefinition, type Definition } from './catalog.ts';
import { Execution } from './execution.ts';
import { judge } from './judge.ts';
import { isSameRegression, tellOfRun } from './news.ts';
import type { Launchers } from './trial.ts';

export interface SweepsOptions extends Launchers {
  store: SweepStore;
  webhook: Webhook;
  log: (line: string) => void;
}

/** Starts sweeps and sees them to their end. Those on the fleet take turns, since they would measure each other. */
export class Sweeps {
  readonly catalog: Catalog;
  readonly #options: SweepsOptions;
  readonly #underWay = new Map<string, Execution>();
  readonly #closing = new AbortController();
  #fleetIsFree: Promise<void> = Promise.resolve();

  constructor(options: SweepsOptions) {
    this.#options = options;
    this.catalog = new Catalog(options.store);
  }

  isRunning(name: string): boolean {
    return this.#underWay.has(name);
  }

  isTrial(run: string): boolean {
    return [...this.#underWay.values()].some((execution) => execution.run.current === run);
  }

  /** Or replaces the one of that name, whose history goes on. A run under way keeps the definition that it began with. */
  add(definition: Definition, person: string): string {
    const { name } = readDefinition(definition);
    const { directory } = this.catalog.ensure(name, person);
    this.catalog.reschedule(name, {
      text: definition.text,
      directory: definition.directory ?? directory,
      owner: person,
      isAdded: true,
    });
    return name;
  }

  /** Under the history of that name. It changes neither the file nor the schedule of a sweep that was added. */
  runFile(definition: Definition, person: string): SweepRun {
    const sweep = readDefinition(definition);
    const { isAdded } = this.catalog.ensure(sweep.name, person);
    if (!isAdded)
      this.catalog.change(sweep.name, { text: definition.text, directory: definition.directory ?? null });
    return this.#start(sweep, person, 'request');
  }

  run(name: string, person: string, trigger: SweepRun['trigger'] = 'request'): SweepRun {
    const sweep = this.catalog.definitionOf(this.catalog.get(name));
    if (!sweep)
      throw new RankwatchError('usage', `${name} holds only imported results, and has nothing to run`);
    return this.#start(sweep, person, trigger);
  }

  cancel(name: string): void {
    const execution = this.#underWay.get(this.catalog.get(name).name);
    if (!execution) throw new RankwatchError('unavailable', `the sweep ${name} is not running`);
    execution.cancel();
    if (execution.run.status === 'queued') this.#end(execution, 'cancelled');
  }

  remove(name: string): void {
    if (this.isRunning(name))
      throw new RankwatchError('unavailable', `the sweep ${name} is running; cancel it first`);
    this.catalog.remove(name);
  }

  /** What those regressions have come to is the new normal. With no cell, all of them. Returns how many. */
  accept(name: string, which?: { cell: string; table: string }): number {
    const { regressions, baselines } = this.catalog.get(name);
    const accepted = regressions.filter((each) => !which || isSameRegression(each, which));
    if (accepted.length === 0)
      throw new RankwatchError('unavailable', `the sweep ${name} has no such regression`);
    this.catalog.change(name, {
      regressions: regressions.filter((each) => !accepted.includes(each)),
      baselines: [
        ...baselines.filter((each) => !accepted.some((other) => isSameRegression(each, other))),
        ...accepted.map(({ cell, table, since }) => ({ cell, table, fromAt: since.at })),
      ],
    });
    return accepted.length;
  }

  /** Holds the run's cells against their history. An import says nothing of the cells that it lacks. */
  async conclude(run: SweepRun, cells: CellResult[]): Promise<void> {
    const { store, webhook } = this.#options;
    const names = cells.map(({ name }) => name);
    const { company, ...judgement } = await judge(
      store,
      this.catalog.get(run.sweep),
      names,
      this.#closing.signal,
    );
    const known = this.catalog.get(run.sweep).regressions;
    const others = run.trigger === 'import' ? known.filter(({ cell }) => !names.includes(cell)) : [];
    Object.assign(run, judgement);
    tellOfRun(webhook, run, cells, known);
    this.catalog.change(run.sweep, { company, regressions: [...others, ...judgement.regressions] });
  }

  /** Runs under way are left as they are stored, for the next hub to find. */
  close(): void {
    this.#closing.abort();
  }

  #start(sweep: Sweep, person: string, trigger: SweepRun['trigger']): SweepRun {
    if (this.isRunning(sweep.name))
      throw new RankwatchError('unavailable', `the sweep ${sweep.name} is running already`);
    const execution = new Execution(
      { ...this.#options, sweep, person, closing: this.#closing.signal },
      { id: createRunId(randomInt), trigger },
    );
    this.#underWay.set(sweep.name, execution);
    if (sweep.slurm) void this.#execute(execution);
    else this.#fleetIsFree = this.#fleetIsFree.then(() => this.#execute(execution));
    return execution.run;
  }

  async #execute(execution: Execution): Promise<void> {
    if (execution.run.endedAt !== null || this.#closing.signal.aborted) return;
    try {
      await execution.measure();
      await execution.narrow();
      if (execution.run.progress.done === execution.run.progress.total)
        await this.conclude(execution.run, execution.cells);
      this.#end(execution, execution.isCancelled ? 'cancelled' : 'finished');
    } catch (error) {
      if (this.#closing.signal.aborted) return;
      this.#options.log(`the sweep ${execution.sweep.name} was interrupted: ${messageOf(error)}`);
      this.#end(execution, 'interrupted');
    }
  }

  #end(execution: Execution, status: SweepRun['status']): void {
    this.#underWay.delete(execution.sweep.name);
    Object.assign(execution.run, { status, endedAt: Date.now() });
    try {
      execution.save();
    } catch (error) {
      this.#options.log(`cannot store the end of the sweep ${execution.sweep.name}: ${messageOf(error)}`);
    }
  }
}
