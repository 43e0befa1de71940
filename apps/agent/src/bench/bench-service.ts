import { createHash } from 'node:crypto';
import {
  limits,
  messageOf,
  noNews,
  placeRanks,
  RankwatchError,
  truncate,
  type BenchPlan,
  type EndedBy,
  type Order,
  type RunMeta,
  type Share,
} from '@rankwatch/core';
import type { Agent } from '../agent.ts';
import type { WatchedRun } from '../runs/watched-run.ts';
import { listRunFolders } from '../segments/folder.ts';
import type { ReportedRun, RunOrder, Uplink } from '../uplink/uplink.ts';
import { BenchRun } from './bench-run.ts';
import { createCoreEngine } from './core-engine.ts';
import { disbandCrew, findCrew, hireCrew, type Crew } from './crew.ts';
import { requireMemory, type Engine, type Preparation } from './engine.ts';
import { createMpiEngine } from './mpi-engine.ts';

const TAG = 'bench';
/** Checks that passed and were never launched, because another host's failed, are forgotten past this many. */
const KEPT_CHECKS = 64;

export interface BenchServiceOptions {
  agent: Agent;
  uplink: Uplink;
  retire: (run: ReportedRun) => void;
  outlivesAgent: boolean;
}

/** Runs the built-in benchmarks for one hub. The hub chooses only among their options, and never a command. */
export class BenchService {
  readonly #options: BenchServiceOptions;
  readonly #engines: Record<BenchPlan['spec']['engine'], Engine>;
  readonly #running = new Map<string, BenchRun>();
  readonly #checked = new Map<string, Preparation>();

  constructor(options: BenchServiceOptions) {
    const { nativeFolder } = options.agent;
    this.#options = options;
    this.#engines = {
      core: createCoreEngine(nativeFolder, options.outlivesAgent),
      mpi: createMpiEngine(nativeFolder),
    };
  }

  /** On each new connection, once its runs have been opened. */
  connected(): void {
    for (const { addresses } of this.#running.values()) addresses.repeat();
  }

  handle(order: Order<'check' | 'launch' | 'resume' | 'briefed'>): void {
    if (order.type === 'check') return void this.#check(order);
    if (order.type === 'briefed') return void (this.#options.outlivesAgent && this.#endOrphans());
    const { meta, plan } = order;
    if (this.#options.uplink.runs.has(meta.id)) return;
    const preparation = this.#checked.get(meta.id);
    this.#checked.delete(meta.id);
    this.#run(meta, plan, (run) =>
      preparation ? hireCrew(run, preparation, this.#options.outlivesAgent) : findCrew(run.folder),
    );
  }

  async endAll(by: EndedBy | null): Promise<void> {
    const running = [...this.#running.values()];
    for (const run of running) run.end(by);
    await Promise.all(running.map(({ ended }) => ended));
  }

  get #tag(): string {
    return TAG + createHash('sha256').update(this.#options.agent.host).digest('hex').slice(0, 8);
  }

  /** Ranks that an earlier agent left, of runs that the hub has ended since. */
  #endOrphans(): void {
    for (const { folder, tag, isLeased } of listRunFolders()) {
      if (!isLeased && tag === this.#tag) void disbandCrew(folder);
    }
  }

  #shareOf({ spec, hosts }: BenchPlan): Share {
    const share = placeRanks(spec.np, hosts).find(({ host }) => host === this.#options.agent.host);
    if (share && share.rankCount <= limits.benchRanksPerHost) return share;
    throw new RankwatchError('malformed', 'the plan gives this host no share that it could run');
  }

  async #check({ run, plan, company }: Order<'check'>): Promise<void> {
    let problem: string | null = null;
    try {
      const share = this.#shareOf(plan);
      requireMemory(plan.spec, share);
      const preparation = await this.#engines[plan.spec.engine](run, plan.spec, { ...share, ...company });
      if (!plan.spec.shareHosts) requireNoOtherBenchmark();
      const [oldest = ''] = this.#checked.set(run, preparation).keys();
      if (this.#checked.size > KEPT_CHECKS) this.#checked.delete(oldest);
    } catch (error) {
      problem = truncate(messageOf(error), limits.textLength);
    }
    this.#options.uplink.send({ type: 'checked', run, problem });
  }

  #run(meta: RunMeta, plan: BenchPlan, gatherCrew: (run: WatchedRun) => Crew | undefined): void {
    const { agent, uplink, retire, outlivesAgent } = this.#options;
    const share = this.#shareOf(plan);
    const run = agent.watch({
      meta,
      place: { tag: this.#tag, isAdoptable: outlivesAgent },
      onOrder: (order) => obey(bench, order),
    });
    if (run.isDuplicate) return run.close();
    uplink.add(run);
    run.report({ type: 'bench', ...plan });
    const crew = gatherCrew(run);
    if (!crew) {
      const message = `The ranks on ${agent.host} are gone: its agent was restarted, and found no trace of them`;
      run.report({
        type: 'bench-news',
        ...noNews(),
        failures: [{ rank: null, peer: null, died: false, message }],
      });
    }
    const bench = new BenchRun({
      run,
      share,
      crew: crew ?? { routes: [], ports: [], members: [] },
      tellHub: (message) => uplink.send(message),
    });
    this.#running.set(meta.id, bench);
    void bench.ended.then(() => {
      this.#running.delete(meta.id);
      run.close();
      return retire(run);
    });
  }
}

function obey(bench: BenchRun, order: RunOrder): void {
  if (order.type === 'stop') bench.end('stop');
  else if (order.type === 'abandon') bench.abandon();
  else if (order.type === 'address') bench.addresses.put(order.rank, order.address);
}

/** A hub keeps its own launches apart. This finds those of other hubs, and of `bench` commands. */
function requireNoOtherBenchmark(): void {
  const other = listRunFolders().find(({ tag, isLeased }) => isLeased && tag.startsWith(TAG))?.runId;
  if (other !== undefined)
    throw new RankwatchError(
      'unavailable',
      `it is running the benchmark ${other}; wait for it, or give --share-hosts`,
    );
}
