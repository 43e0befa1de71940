import { createHash } from 'node:crypto';
import {
  BENCH_RESULTS,
  benchMessageSchema,
  benchOrderSchema,
  emptyBatch,
  isTimed,
  limits,
  pairsTimeoutOf,
  needsCommands,
  parseAs,
  placeRanks,
  RankwatchError,
  refusalOf,
  type BenchMessage,
  type BenchOrder,
  type BenchPlan,
  type FromHub,
  type HostRanks,
  type RunMeta,
} from '@rankwatch/core';
import type { Agent } from '../runs/agent.ts';
import { listRunFolders } from '../segments/folder.ts';
import type { ReportedRun, RunMessage, Uplink } from '../uplink/uplink.ts';
import { BenchRun } from './bench-run.ts';
import { createTransportEngine } from './transport-engine.ts';
import { endRanks, adoptRanks, spawnRanks } from './rank-processes.ts';
import { requireMemory, type Engine, type Preparation } from './engine.ts';
import { createMpiEngine } from './mpi-engine.ts';
import type { Caller } from './mpi-environment.ts';

const TAG = 'bench';
/** Checks that passed and were never launched, because another host's failed, are forgotten past this many. */
const KEPT_CHECKS = 64;

const DROP_EVERY_MS = 1000;

export interface BenchServiceOptions {
  agent: Agent;
  uplink: Uplink;
  outlivesAgent: boolean;
  allowsCommands: boolean;
  caller: Caller | undefined;
}

/** Runs the built-in benchmarks for one hub. Unless it may run commands, the hub chooses only among their options. */
export class BenchService {
  readonly #options: BenchServiceOptions;
  readonly #engines: Record<BenchPlan['spec']['engine'], Engine>;
  readonly #running = new Map<string, BenchRun>();
  readonly #ended = new Set<ReportedRun>();
  readonly #timer = setInterval(() => this.#dropStored(), DROP_EVERY_MS);
  readonly #checked = new Map<string, Preparation>();

  constructor(options: BenchServiceOptions) {
    const { nativeFolder } = options.agent;
    this.#options = options;
    this.#engines = {
      core: createTransportEngine(nativeFolder, options.outlivesAgent),
      mpi: createMpiEngine(nativeFolder, options.caller),
    };
  }

  async handle({ type, order, meta, plan }: FromHub<'check' | 'launch'>): Promise<void> {
    const answer = { type: 'answer', run: meta.id, order, refusal: null, isUnknown: false } as const;
    try {
      const parsed = parseAs(benchOrderSchema, plan, 'the order');
      if (type === 'check') await this.#check(meta.id, parsed);
      else if (!this.#options.uplink.runs.has(meta.id)) this.#launch(meta, parsed);
      this.#options.uplink.send(answer);
    } catch (error) {
      this.#options.uplink.send({ ...answer, refusal: refusalOf(error) });
    }
  }

  async endAll(): Promise<void> {
    const running = [...this.#running];
    for (const [run, bench] of running) {
      this.#send(run, { type: 'interrupted' });
      bench.end();
    }
    await Promise.all(running.map(([, { ended }]) => ended));
  }

  /** Ranks that an earlier agent left, of runs that the hub has ended since. */
  endOrphans(): void {
    for (const { folder, tag, isLeased } of this.#options.outlivesAgent ? listRunFolders() : [])
      if (!isLeased && tag === this.#tag) void endRanks(folder);
  }

  close(): void {
    clearInterval(this.#timer);
  }

  get #tag(): string {
    return TAG + createHash('sha256').update(this.#options.agent.host).digest('hex').slice(0, 8);
  }

  #send(run: string, body: BenchMessage): void {
    this.#options.uplink.send({ type: 'extension', run, body });
  }

  #ranksOf({ spec, hosts }: BenchPlan): HostRanks {
    const own = placeRanks(spec.np, hosts).find(({ host }) => host === this.#options.agent.host);
    if (own && own.rankCount <= limits.benchRanksPerHost) return own;
    throw new RankwatchError('malformed', 'the plan gives this host no ranks that it could run');
  }

  async #check(run: string, order: BenchOrder): Promise<void> {
    const { spec, ranksBefore, ranksInAll } = order;
    const hostRanks = this.#ranksOf(order);
    if (needsCommands(spec) && !this.#options.allowsCommands)
      throw new RankwatchError(
        'forbidden',
        "an installation, or a setting that is not a transport's, needs an agent that was started with --allow-commands",
      );
    requireMemory(spec, hostRanks);
    const preparation = await this.#engines[spec.engine](run, spec, {
      ...hostRanks,
      ranksBefore,
      ranksInAll,
    });
    if (!spec.shareHosts) requireNoOtherBenchmark();
    const [oldest = ''] = this.#checked.set(run, preparation).keys();
    if (this.#checked.size > KEPT_CHECKS) this.#checked.delete(oldest);
  }

  /** Only the agent that passed the check starts any rank. A later one takes up those that it finds. */
  #launch(meta: RunMeta, plan: BenchPlan): void {
    const { agent, uplink, outlivesAgent } = this.#options;
    const hostRanks = this.#ranksOf(plan);
    const preparation = this.#checked.get(meta.id);
    this.#checked.delete(meta.id);
    const run = agent.watch({
      meta,
      place: { tag: this.#tag, isAdoptable: outlivesAgent },
      isUntimed: !isTimed(plan.spec),
      onMessage: (message) => obey(bench, message),
      onOpened: () => bench.addresses.repeat(),
    });
    if (run.isDuplicate) return run.close();
    uplink.add(run);

    const processes = preparation ? spawnRanks(run, preparation, outlivesAgent) : adoptRanks(run.folder);
    if (!processes) {
      const message = `The ranks on ${agent.host} are gone: its agent was restarted, and found no trace of them`;
      run.report.attach(BENCH_RESULTS, 'gone', {
        ...emptyBatch(),
        failures: [{ rank: null, peer: null, died: false, message }],
        hostFaults: [
          { host: agent.host, kind: 'absent', text: 'its agent was restarted, and its ranks are gone' },
        ],
      });
    }
    const bench = new BenchRun({
      run,
      hostRanks,
      processes: processes ?? { routes: [], ports: [], members: [] },
      suspendedTimeoutMs: pairsTimeoutOf(plan.spec),
      stallAfterMs: meta.stallAfterMs,
      send: (body) => this.#send(meta.id, body),
    });
    this.#running.set(meta.id, bench);
    void bench.ended.then(() => {
      this.#running.delete(meta.id);
      run.close();
      this.#ended.add(run);
      return this.#dropStored();
    });
  }

  /** Results are kept until the hub has stored them, however long that hub is away. */
  #dropStored(): void {
    const { uplink } = this.#options;
    for (const run of this.#ended) if (uplink.confirm(run) && this.#ended.delete(run)) uplink.remove(run);
  }
}

function obey(bench: BenchRun, message: RunMessage): void {
  const body = message.type === 'extension' ? benchMessageSchema.safeParse(message.body).data : undefined;
  if (message.type === 'freeze') bench.endSoon();
  else if (body?.type === 'address') bench.addresses.put(body.rank, body.address);
}

/** A hub keeps its own launches apart. This finds those of other hubs, and of `bench` commands. */
function requireNoOtherBenchmark(): void {
  const other = listRunFolders().find(({ tag, isLeased }) => isLeased && tag.startsWith(TAG))?.runId;
  if (other !== undefined)
    throw new RankwatchError(
      'busy',
      `it is running the benchmark ${other}; wait for it, or give --share-hosts`,
    );
}
