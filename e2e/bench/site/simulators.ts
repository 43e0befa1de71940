import { spawn, type ChildProcess } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { sumOf } from '@rankwatch/core';
import { repeat } from '../figures.ts';
import { sandbox } from '../sandbox.ts';
import { cpuMs } from '../usage.ts';
import { LATENESS_STEP_MS, type Order, type Status } from './orders.ts';

/** It keeps each process's heap, and so its pauses, small. */
const AGENTS_A_PROCESS = 2500;

interface Simulator {
  child: ChildProcess;
  status: Pick<Status, 'connected' | 'runs' | 'unopened' | 'unconfirmed'>;
}

/** The processes that play a site's agents. Every job is spread over all of them. */
export class Simulators {
  readonly refusals: string[] = [];
  reconnections = 0;
  readonly #all: Simulator[];
  #lateness: number[] = [];

  constructor(agents: number) {
    this.#all = repeat(Math.ceil(agents / AGENTS_A_PROCESS), () => {
      const words = [
        '--max-old-space-size=4096',
        '--max-semi-space-size=64',
        join(import.meta.dirname, 'site-simulator.js'),
      ];
      // Each host has columns for all of its step's ranks, which take no memory only if they are mapped afresh.
      const env = { ...sandbox.env, MALLOC_MMAP_THRESHOLD_: '16384' };
      const child = spawn(process.execPath, words, { env, stdio: ['pipe', 'pipe', 'inherit'] });
      const simulator = { child, status: { connected: 0, runs: 0, unopened: 0, unconfirmed: 0 } };
      createInterface(child.stdout).on('line', (line) => this.#hear(simulator, JSON.parse(line) as Status));
      child.on('exit', (code, signal) => {
        throw new Error(`a simulator has ended with ${signal ?? code}`);
      });
      return simulator;
    });
  }

  get cpuMs(): number {
    return sumOf(this.#all, ({ child }) => cpuMs(child.pid!));
  }

  close(): void {
    for (const { child } of this.#all) child.removeAllListeners('exit').kill('SIGKILL');
  }

  count(what: keyof Simulator['status']): number {
    return sumOf(this.#all, ({ status }) => status[what]);
  }

  order(order: Order): void {
    const some = order.type === 'connect' ? [this.#all[order.host % this.#all.length]!] : this.#all;
    for (const { child } of some) child.stdin!.write(`${JSON.stringify(order)}\n`);
  }

  /** The 99th percentile of how late the agents have woken since the last call, rounded up. */
  takeLatenessMs(): number {
    const counts = Array.from(this.#lateness, (count) => count ?? 0);
    let left = 0.99 * sumOf(counts, (count) => count);
    this.#lateness = [];
    return LATENESS_STEP_MS * (1 + counts.findIndex((count) => (left -= count) <= 0));
  }

  #hear(simulator: Simulator, status: Status): void {
    simulator.status = status;
    this.refusals.push(...status.refusals);
    this.reconnections += status.disconnections;
    status.lateness.forEach((count, index) => (this.#lateness[index] = (this.#lateness[index] ?? 0) + count));
  }
}
