/** A job larger than this machine can run: made-up ranks behind the real agent protocol, one connection a host. */
import { once } from 'node:events';
import {
  AGENT_PATH,
  decodeHubMessage,
  encodeMessage,
  PROTOCOL_VERSION,
  type AgentMessage,
  type RankDetail,
  type RankSummary,
  type RunMeta,
} from '@rankwatch/core';
import { RankScript } from '@rankwatch/core/testing';
import { WebSocket } from 'ws';
import { until } from './until.ts';

const SAMPLE_EVERY_MS = 250;
const CALLS = ['MPI_Sendrecv', 'MPI_Allreduce', 'MPI_Waitall'];

export interface Simulation {
  hub: { url: string; token: string };
  hosts: number;
  ranksPerHost: number;
  id?: string;
  name?: string;
}

export class SimulatedJob {
  readonly meta: RunMeta;
  readonly size: number;
  /** Every so often, a part of the ranks waits for a few seconds. It keeps the map changing. */
  hasStragglers = false;
  readonly #simulation: Simulation;
  readonly #hosts: { socket: WebSocket; answered: number; hasTold: boolean }[] = [];
  readonly #startedAt = performance.now();
  #stuck: RankScript[] | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(simulation: Simulation) {
    const { hosts, ranksPerHost, id = 'simulated1', name = 'simulated solver' } = simulation;
    this.#simulation = simulation;
    this.size = hosts * ranksPerHost;
    this.meta = {
      id,
      name,
      command: ['srun', '-n', String(this.size), './solver'],
      directory: '/scratch/solver',
      startedAt: Date.now(),
      stallAfterMs: 60_000,
    };
  }

  hostName(index: number): string {
    return `n${String(index + 1).padStart(3, '0')}`;
  }

  async start(): Promise<this> {
    this.#timer = setInterval(() => this.#hosts.forEach((_, index) => this.#sample(index)), SAMPLE_EVERY_MS);
    for (let index = 0; index < this.#simulation.hosts; index++) await this.#connect(index);
    return this;
  }

  /** The two send to each other first. Their neighbours wait for them, and all others in a collective. */
  deadlock(one: number, other: number): void {
    const sinceMs = this.#clockMs;
    const halo = { tag: 7, bytes: 65_536 };
    this.#stuck = Array.from({ length: this.size }, (_, rank) => {
      const script = new RankScript(rank, this.size).with({
        library: 'Simulated MPI',
        settings: ['UCX_TLS=rc,sm'],
        ops: 2 * sinceMs,
      });
      const awaited = [one, other].find((culprit) => Math.abs(culprit - rank) === 1);
      script.sinceMs = sinceMs;
      script
        .sent((rank + 1) % this.size, { tag: 1 })
        .received((rank + this.size - 1) % this.size, { tag: 1 });
      if (rank === one || rank === other)
        return script.ssend(one + other - rank, { ...halo, site: 'halo.c:212' });
      if (awaited !== undefined) return script.recv(awaited, { ...halo, site: 'halo.c:230' });
      return script.collective('MPI_Allreduce', { bytes: 8, site: 'solver.c:88' });
    });
    for (const host of this.#hosts) host.hasTold = false;
  }

  close(): void {
    clearInterval(this.#timer);
    for (const { socket } of this.#hosts) socket.terminate();
  }

  get #clockMs(): number {
    return Math.round(performance.now() - this.#startedAt);
  }

  async #connect(index: number): Promise<void> {
    const { url, token } = this.#simulation.hub;
    const socket = new WebSocket(url.replace(/^http/, 'ws') + AGENT_PATH, {
      headers: { authorization: `Bearer ${token}` },
    });
    const host = { socket, answered: 0, hasTold: false };
    let isStored = false;
    socket.on('error', () => {});
    socket.on('message', (frame: Buffer) => {
      const message = decodeHubMessage(frame);
      if (message.type === 'refused') throw new Error(message.reason);
      if (message.type === 'observe') host.answered = message.round;
      isStored ||= message.type === 'stored' && message.seq > 0;
    });
    await once(socket, 'open');
    const messages: AgentMessage[] = [
      { type: 'hello', protocol: PROTOCOL_VERSION, host: this.hostName(index), version: 'simulated' },
      { type: 'open', meta: this.meta, diagnosedBy: 'hub' },
      {
        type: 'facts',
        run: this.meta.id,
        seq: 1,
        facts: [{ type: 'world', index: 1, size: this.size, library: 'Simulated MPI', key: 'job' }],
      },
    ];
    for (const message of messages) socket.send(encodeMessage(message));
    this.#hosts.push(host);
    this.#sample(index);
    if (index === this.#simulation.hosts - 1)
      await until('the hub to store the simulated job', () => isStored);
  }

  #sample(index: number): void {
    const host = this.#hosts[index]!;
    // As an agent does, it skips a sample rather than queue it.
    if (host.socket.bufferedAmount > 0) return;
    const { ranksPerHost } = this.#simulation;
    const [clockMs, first] = [this.#clockMs, index * ranksPerHost];
    const stuck = host.hasTold ? [] : this.#stuck?.slice(first, first + ranksPerHost);
    const summaries =
      stuck?.map(({ summary }) => summary) ??
      Array.from({ length: ranksPerHost }, (_, offset) => this.#busy(first + offset, clockMs));
    const details: RankDetail[] = stuck?.map(({ detail }) => detail) ?? [];
    host.hasTold = this.#stuck !== undefined;
    const samples = {
      world: 1,
      clockMs,
      answered: host.answered,
      summaries,
      details,
      stacks: [],
      machine: null,
    };
    host.socket.send(encodeMessage({ type: 'samples', run: this.meta.id, samples }));
  }

  #busy(rank: number, clockMs: number): RankSummary {
    const turnMs = (clockMs + (rank >> 4) * 397) % 20_000;
    const sinceMs = this.hasStragglers && turnMs < 3000 ? Math.max(0, clockMs - turnMs) : clockMs;
    const call = CALLS[(rank + sinceMs) % CALLS.length]!;
    const nothing = { peer: null, tag: null, bytes: null };
    return {
      rank,
      pid: 1000 + rank,
      state: 'waiting',
      ops: 2 * sinceMs,
      completed: sinceMs,
      sinceMs,
      call,
      site: 'solver.c:71',
      setup: 1,
      ...nothing,
    };
  }
}
