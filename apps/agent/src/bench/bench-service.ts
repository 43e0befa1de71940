import {
  limits,
  messageOf,
  placeRanks,
  RankwatchError,
  truncate,
  type AgentMessage,
  type BenchOrder,
  type BenchPlan,
  type EndedBy,
  type RunMeta,
  type Share,
} from '@rankwatch/core';
import type { WatchedRun } from '../runs/watched-run.ts';
import { BenchRun } from './bench-run.ts';
import { createCoreEngine } from './core-engine.ts';
import { requireMemory, type Engine, type Preparation } from './engine.ts';
import { createMpiEngine } from './mpi-engine.ts';

export interface BenchServiceOptions {
  host: string;
  nativeFolder: string;
  tellHub: (message: AgentMessage) => void;
  watch: (meta: RunMeta, onStopRequest: () => void) => WatchedRun;
  onEnded: (run: WatchedRun) => void;
}

/** Runs the built-in benchmarks for one hub. The hub chooses only among their options, and never a command. */
export class BenchService {
  readonly #options: BenchServiceOptions;
  readonly #engines: Record<BenchPlan['spec']['engine'], Engine>;
  readonly #running = new Map<string, BenchRun>();
  /** The last check that passed. A hub launches on a host only what it has just checked there. */
  #checked: { run: string; preparation: Preparation } | undefined;

  constructor(options: BenchServiceOptions) {
    this.#options = options;
    this.#engines = {
      core: createCoreEngine(options.nativeFolder),
      mpi: createMpiEngine(options.nativeFolder),
    };
  }

  /** On each new connection, once its runs have been opened. */
  connected(): void {
    for (const { addresses } of this.#running.values()) addresses.repeat();
  }

  handle(order: BenchOrder): void {
    if (order.type === 'check') void this.#check(order.run, order.plan);
    else if (order.type === 'launch') this.#launch(order.meta, order.plan);
    else if (order.type === 'address') this.#running.get(order.run)?.addresses.put(order.rank, order.address);
    else this.#running.get(order.run)?.abandon();
  }

  async endAll(by: EndedBy): Promise<void> {
    const running = [...this.#running.values()];
    for (const run of running) run.end(by);
    await Promise.all(running.map(({ ended }) => ended));
  }

  #shareOf({ spec, hosts }: BenchPlan): Share {
    const share = placeRanks(spec.np, hosts).find(({ host }) => host === this.#options.host);
    if (share && share.rankCount <= limits.benchRanksPerHost) return share;
    throw new RankwatchError('malformed', 'the plan gives this host no share that it could run');
  }

  async #check(run: string, plan: BenchPlan): Promise<void> {
    let problem: string | null = null;
    try {
      const share = this.#shareOf(plan);
      requireMemory(plan.spec, share);
      this.#checked = { run, preparation: await this.#engines[plan.spec.engine](run, plan.spec, share) };
    } catch (error) {
      problem = truncate(messageOf(error), limits.textLength);
    }
    this.#options.tellHub({ type: 'checked', run, problem });
  }

  #launch(meta: RunMeta, plan: BenchPlan): void {
    const { watch, tellHub, onEnded } = this.#options;
    if (this.#checked?.run !== meta.id)
      throw new RankwatchError('malformed', `run ${meta.id} was not checked`);
    const { preparation } = this.#checked;
    this.#checked = undefined;
    const share = this.#shareOf(plan);
    const run = watch(meta, () => bench.end('stop'));
    run.report({ type: 'bench', ...plan });
    const bench = new BenchRun({ run, share, preparation, tellHub });
    this.#running.set(meta.id, bench);
    void bench.ended.then(() => {
      this.#running.delete(meta.id);
      return onEnded(run);
    });
  }
}
