import { rmSync, statSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import {
  launchPlanSchema,
  needsCommands,
  parseAs,
  RankwatchError,
  refusalOf,
  type FromHub,
} from '@rankwatch/core';
import type { Uplink } from '../uplink/uplink.ts';
import { LaunchFolder, type LaunchOrder } from './launch-folder.ts';
import { LaunchedRun } from './launched-run.ts';
import { localRunner } from './local-runner.ts';
import { directoryOf, type Runner } from './runner.ts';
import { slurmRunner } from './slurm-runner.ts';

const LOOK_EVERY_MS = 50;

/** Checks that passed and were never launched are forgotten past this many. */
const KEPT_CHECKS = 1024;

export interface LaunchServiceOptions {
  uplink: Uplink;
  /** How to run rankwatch on any host. */
  rankwatch: string[];
  allowsCommands: boolean;
}

const runnerFor = ({ spec }: LaunchOrder): Runner => (spec.slurm ? slurmRunner : localRunner);

/** Starts commands for one hub, each under a `watch` of its own and at most once, and passes on their logs. */
export class LaunchService {
  readonly #options: LaunchServiceOptions;
  readonly #closing = new AbortController();
  readonly #checked = new Set<string>();
  /** Each resolves to whether its `watch` is known to have been started. */
  readonly #launches = new Map<string, Promise<boolean>>();

  constructor(options: LaunchServiceOptions) {
    this.#options = options;
  }

  async handle({ type, order: id, meta, plan }: FromHub<'check' | 'launch'>): Promise<void> {
    const answer = { type: 'answer', run: meta.id, order: id, refusal: null, isUnknown: false } as const;
    try {
      const order = { meta, spec: parseAs(launchPlanSchema, plan, 'the order').spec };
      if (type === 'check') this.#check(order);
      else if (!this.#launches.has(meta.id)) this.#launches.set(meta.id, this.#launch(order));
      this.#options.uplink.send({ ...answer, isUnknown: (await this.#launches.get(meta.id)) === false });
    } catch (error) {
      this.#options.uplink.send({ ...answer, refusal: refusalOf(error) });
    }
  }

  close(): void {
    this.#closing.abort();
  }

  /** The hub refuses this too, but an agent does not rest on that. */
  #mayRun({ spec }: LaunchOrder): boolean {
    const isBuiltIn =
      spec.benchmark !== null &&
      !needsCommands(spec.benchmark) &&
      spec.command.length + spec.environment.length === 0 &&
      spec.directory === null;
    return isBuiltIn || this.#options.allowsCommands;
  }

  #check(order: LaunchOrder): void {
    if (!this.#mayRun(order))
      throw new RankwatchError('forbidden', 'its agent was not started with --allow-commands');
    if (!statSync(directoryOf(order), { throwIfNoEntry: false })?.isDirectory())
      throw new RankwatchError(
        'usage',
        `it has no folder ${directoryOf(order)}; choose another with --directory`,
      );
    const [oldest = ''] = this.#checked.add(order.meta.id);
    if (this.#checked.size > KEPT_CHECKS) this.#checked.delete(oldest);
  }

  /** Only the agent that passed the check starts anything. Any later one takes up what it finds. */
  async #launch(order: LaunchOrder): Promise<boolean> {
    const { uplink } = this.#options;
    const runner = runnerFor(order);
    // A Slurm launch's folder is wherever the hub says, so it is touched only for what this agent may run.
    const folder = new LaunchFolder((this.#mayRun(order) ? runner : localRunner).folderOf(order));
    if (this.#checked.delete(order.meta.id)) await this.#start(order, runner, folder);
    else blockLaunch(folder);
    const launched = new LaunchedRun({ order, runner, folder, send: (message) => uplink.send(message) });
    const isStarted = await launched.read();
    uplink.add(launched);
    // A folder that cannot be removed costs only its space.
    this.#report(launched, isStarted ? folder : undefined).catch(() => {});
    return isStarted;
  }

  async #start(order: LaunchOrder, runner: Runner, folder: LaunchFolder): Promise<void> {
    folder.create(order);
    let handle: string;
    try {
      handle = await runner.start(order, [...this.#options.rankwatch, 'job', folder.path]);
    } catch (error) {
      rmSync(folder.path, { recursive: true, force: true });
      throw error;
    }
    try {
      folder.write('handle', handle);
    } catch {
      // It has been started, so this is no refusal. The `watch` writes its handle too.
    }
  }

  /** The folder goes only once the hub has stored the end: until then, the next agent would need it. */
  async #report(launched: LaunchedRun, folder: LaunchFolder | undefined): Promise<void> {
    const { uplink } = this.#options;
    const { signal } = this.#closing;
    if (!(await launched.monitor(signal))) return;
    while (!uplink.confirm(launched)) await pause(LOOK_EVERY_MS, undefined, { signal });
    uplink.remove(launched);
    this.#launches.delete(launched.run.meta.id);
    if (folder) rmSync(folder.path, { recursive: true, force: true });
  }
}

/** An earlier agent that was only frozen may yet wake with the order in hand. An empty folder keeps it from starting anything. */
function blockLaunch(folder: LaunchFolder): void {
  try {
    folder.create();
  } catch {
    // It has made the folder already.
  }
}
