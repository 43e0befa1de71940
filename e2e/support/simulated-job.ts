/** A job larger than this machine can run: made-up ranks behind the agent's own uplink, one connection a host. */
import { dialHub, HostReport, SamplePace, Uplink, type ReportedRun } from '@rankwatch/agent';
import type { RankSummary, RunMeta } from '@rankwatch/core';
import { RankScript, stepInfo } from '@rankwatch/core/testing';
import { until } from './until.ts';

const SAMPLE_EVERY_MS = 250;
/** As an agent does, it sends a rank's tables once that has waited this long. */
const TABLES_AFTER_MS = 500;
const CALLS = ['MPI_Sendrecv', 'MPI_Allreduce', 'MPI_Waitall'];
const LIBRARY = 'Simulated MPI';
const REDUCTION = { bytes: 8, site: 'solver.c:88' };

export interface Simulation {
  hub: { url: string; token: string };
  hosts: number;
  ranksPerHost: number;
  id?: string;
  name?: string;
  stallAfterMs?: number;
  /** The number of its first host, less one. */
  hostsBefore?: number;
  /** Where several processes share the job: which of its hosts this one plays. */
  plays?: (host: number) => boolean;
}

interface Host {
  index: number;
  report: HostReport;
  reported: ReportedRun;
  uplink: Uplink;
  pace: SamplePace;
  hangUp: () => void;
  timer: NodeJS.Timeout;
  stepSeq: number;
  /** What it has told of the present stall. */
  told: 'nothing' | 'summaries' | 'tables';
}

export class SimulatedJob {
  readonly meta: RunMeta;
  readonly size: number;
  /** Every so often, a part of the ranks waits for a few seconds. It keeps the map changing. */
  hasStragglers = false;
  readonly #simulation: Simulation;
  readonly #hosts: Host[] = [];
  readonly #startedAt = performance.now();
  #stall: { sinceMs: number; script: (r: RankScript, rank: number) => RankScript } | undefined;

  constructor(simulation: Simulation) {
    const {
      hosts,
      ranksPerHost,
      id = 'simulated1',
      name = 'simulated solver',
      stallAfterMs = 60_000,
    } = simulation;
    this.#simulation = simulation;
    this.size = hosts * ranksPerHost;
    const command = ['srun', '-n', String(this.size), './solver'];
    this.meta = { id, name, command, directory: '/scratch/solver', startedAt: Date.now(), stallAfterMs };
  }

  /** The hub has stored what each host had when it last told of its step. */
  get isDelivered(): boolean {
    return this.#hosts
      .map(({ uplink, reported, stepSeq }) => uplink.isConnected && uplink.confirm(reported, stepSeq))
      .every((answer) => answer === 'stored');
  }

  hostName(index: number): string {
    return `n${String((this.#simulation.hostsBefore ?? 0) + index + 1).padStart(3, '0')}`;
  }

  async start(): Promise<this> {
    const { hosts, plays = () => true } = this.#simulation;
    for (let index = 0; index < hosts; index++) if (plays(index)) await this.#connect(index);
    this.tellStep();
    await until('the hub to store the simulated job', () => this.isDelivered);
    return this;
  }

  /** An event from each host. */
  tellStep(): void {
    for (const host of this.#hosts) {
      host.report.putStep(stepInfo(this.size, { library: LIBRARY, command: ['./solver'] }));
      host.stepSeq = host.report.run.seq;
    }
  }

  /** The two send to each other first. Their neighbours wait for them, and all others in a collective. */
  deadlock(one: number, other: number): void {
    const halo = { tag: 7, bytes: 65_536 };
    this.#stick((r, rank) => {
      if (rank === one || rank === other) return r.ssend(one + other - rank, { ...halo, site: 'halo.c:212' });
      const awaited = [one, other].find((culprit) => Math.abs(culprit - rank) === 1);
      return awaited === undefined
        ? r.collective('MPI_Allreduce', REDUCTION)
        : r.recv(awaited, { ...halo, site: 'halo.c:230' });
    });
  }

  /** That rank computes, and all others wait for it. */
  straggle(culprit: number): void {
    this.#stick((r, rank) => (rank === culprit ? r : r.collective('MPI_Allreduce', REDUCTION)));
  }

  resume(): void {
    this.#stall = undefined;
  }

  close(): void {
    for (const { timer, hangUp } of this.#hosts) {
      clearInterval(timer);
      hangUp();
    }
  }

  get #clockMs(): number {
    return Math.round(performance.now() - this.#startedAt);
  }

  #stick(script: (r: RankScript, rank: number) => RankScript): void {
    this.#stall = { sinceMs: this.#clockMs, script };
    for (const host of this.#hosts) host.told = 'nothing';
  }

  #connect(index: number): Promise<unknown> {
    const report = new HostReport(this.meta, this.hostName(index));
    const uplink = new Uplink({
      host: this.hostName(index),
      version: 'simulated',
      onRefused(reason) {
        throw new Error(reason);
      },
    });
    const reported: ReportedRun = { run: report.run, sends: 'report', obey: () => {} };
    uplink.add(reported);
    return new Promise((onConnected) => {
      const hangUp = dialHub({
        locate: () => this.#simulation.hub,
        endpoint: uplink.endpoint,
        onConnected,
        onProblem: () => {},
      });
      const timer = setInterval(() => this.#sample(host), SAMPLE_EVERY_MS);
      const host: Host = {
        index,
        report,
        reported,
        uplink,
        pace: new SamplePace({ stallAfterMs: this.meta.stallAfterMs }),
        hangUp,
        timer,
        stepSeq: 0,
        told: 'nothing',
      };
      this.#hosts.push(host);
    });
  }

  #sample(host: Host): void {
    const { ranksPerHost } = this.#simulation;
    const [{ report }, stall, clockMs] = [host, this.#stall, this.#clockMs];
    const due = stall && clockMs - stall.sinceMs >= TABLES_AFTER_MS ? 'tables' : 'summaries';
    report.putHost(clockMs);
    host.pace.beginSample(ranksPerHost);
    if (report.run.steps.size > 0 && (stall ? host.told !== due : !host.pace.mayRest(true, 0))) {
      const ranks = Array.from({ length: ranksPerHost }, (_, at) => host.index * ranksPerHost + at);
      const stuck =
        stall && ranks.map((rank) => stall.script(this.#pastOf(rank, stall.sinceMs, due === 'tables'), rank));
      report.putSamples('0', {
        summaries: stuck?.map(({ summary }) => summary) ?? ranks.map((rank) => this.#busy(rank, clockMs)),
        details: stuck && due === 'tables' ? stuck.map(({ detail }) => detail) : [],
      });
      host.told = due;
    }
    host.uplink.flush();
  }

  /** A halo exchange with four neighbours, which has filled the ring of recent operations. */
  #pastOf(rank: number, sinceMs: number, hasTables: boolean): RankScript {
    const script = new RankScript(rank, this.size).with({
      library: LIBRARY,
      settings: ['UCX_TLS=rc,sm'],
      ops: 2 * sinceMs,
    });
    script.sinceMs = sinceMs;
    for (let turn = 0; hasTables && turn < 32; turn++) {
      const peer = (rank + this.size + [1, -1, 2, -2][turn % 4]!) % this.size;
      script.sent(peer, { tag: 1, site: 'halo.c:190' }).received(peer, { tag: 1 });
    }
    return script;
  }

  #busy(rank: number, clockMs: number): RankSummary {
    const turnMs = (clockMs + (rank >> 4) * 397) % 20_000;
    const sinceMs = this.hasStragglers && turnMs < 3000 ? Math.max(0, clockMs - turnMs) : clockMs;
    const call = CALLS[(rank + sinceMs) % CALLS.length]!;
    return {
      rank,
      pid: 1000 + rank,
      state: 'waiting',
      ops: 2 * sinceMs + 1,
      completed: sinceMs,
      sinceMs,
      call,
      peer: null,
      tag: null,
      bytes: null,
      site: 'solver.c:71',
      setup: 1,
    };
  }
}
