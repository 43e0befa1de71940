/** A process of simulated site agents. It takes orders on stdin, and writes its status to stdout, one JSON value a line. */
import { createInterface } from 'node:readline';
import { dialHub, InventoryTeller, Uplink } from '@rankwatch/agent';
import { inventoryOf } from './made-up.ts';
import { hostName, LATENESS_STEP_MS, type Order, type PlayedJob, type Status } from './orders.ts';
import { SimulatedRun } from './simulated-run.ts';

const STATUS_EVERY_MS = 250;
const WAKE_EVERY_MS = 1000;
/** As a real agent, it waits no longer for the hub to confirm a run that has been released. */
const DELIVERY_TIMEOUT_MS = 2000;
const INVENTORY = inventoryOf(64);

const agents = new Map<number, SimulatedAgent>();
const runsByJob = new Map<string, Set<SimulatedRun>>();
let recent: Pick<Status, 'refusals' | 'disconnections' | 'lateness'> = {
  refusals: [],
  disconnections: 0,
  lateness: [],
};

class SimulatedAgent {
  readonly uplink: Uplink;
  readonly runs = new Set<SimulatedRun>();
  readonly #host: number;
  /** Real agents have started at different times, and so wake at different times. */
  readonly #offsetMs = Math.random() * 60_000;
  readonly #leavesAt = new WeakMap<SimulatedRun, number>();
  #connections = 0;

  constructor({ url, host, token }: Extract<Order, { type: 'connect' }>) {
    this.#host = host;
    const teller = new InventoryTeller((message) => this.uplink.send(message));
    this.uplink = new Uplink({
      host: hostName(host),
      version: 'simulated',
      onConnected: () => {
        if (this.#connections++ > 0) recent.disconnections++;
        for (const run of this.runs) run.isOpened = false;
        this.uplink.send({ type: 'offer', allowsCommands: false, hasSlurm: false, isSite: true });
        teller.forget();
        teller.tell(INVENTORY);
      },
      onRefused: (reason, id) => {
        recent.refusals.push(reason);
        for (const run of this.runs) if (run.run.meta.id === id) this.#close(run);
      },
    });
    const { endpoint } = this.uplink;
    dialHub({ locate: () => ({ url, token }), endpoint, isSite: true, onConnected() {}, onProblem() {} });
    this.#wake(this.#now);
  }

  get #now(): number {
    return performance.now() + this.#offsetMs;
  }

  start(job: PlayedJob): SimulatedRun {
    const run = new SimulatedRun(job, this.#host, () => this.uplink.flush());
    this.runs.add(run);
    this.uplink.add(run);
    return run;
  }

  #close(run: SimulatedRun): void {
    this.runs.delete(run);
    this.uplink.remove(run);
    const ofJob = runsByJob.get(run.job.jobId);
    if (ofJob?.delete(run) && ofJob.size === 0) runsByJob.delete(run.job.jobId);
  }

  #wake(plannedAt: number): void {
    const now = Math.max(plannedAt, this.#now);
    const late = Math.floor((now - plannedAt) / LATENESS_STEP_MS);
    recent.lateness[late] = (recent.lateness[late] ?? 0) + 1;
    let nextAt = (Math.floor(now / WAKE_EVERY_MS) + 1) * WAKE_EVERY_MS;
    for (const run of this.runs) {
      if (run.dueAt <= now) run.takeTurn(now);
      nextAt = Math.min(nextAt, run.dueAt);
      if (!run.isReleased) continue;
      if (!this.#leavesAt.has(run)) this.#leavesAt.set(run, now + DELIVERY_TIMEOUT_MS);
      if (this.uplink.confirm(run) || now >= this.#leavesAt.get(run)!) this.#close(run);
    }
    this.uplink.flush((run) => run instanceof SimulatedRun && run.reportPace.takeTurn(now));
    setTimeout(() => this.#wake(nextAt), Math.ceil(nextAt - this.#now));
  }
}

function obey(order: Order): void {
  if (order.type === 'connect') agents.set(order.host, new SimulatedAgent(order));
  else if (order.type === 'start') {
    const { job } = order;
    const own = Array.from(
      { length: job.hosts },
      (_, index) => agents.get(job.firstHost + index) ?? [],
    ).flat();
    if (own.length > 0) runsByJob.set(job.jobId, new Set(own.map((agent) => agent.start(job))));
  } else if (order.type === 'confirm') {
    for (const { runs } of agents.values()) for (const run of runs) run.awaitedSeq = run.run.seq;
  } else {
    for (const run of runsByJob.get(order.jobId) ?? [])
      if (order.type === 'stall') run.stall(order.trouble);
      else run.finish();
  }
}

function tellStatus(): void {
  const status: Status = { connected: 0, runs: 0, unopened: 0, unconfirmed: 0, ...recent };
  recent = { refusals: [], disconnections: 0, lateness: [] };
  for (const { uplink, runs } of agents.values()) {
    if (uplink.isConnected) status.connected++;
    for (const run of runs) {
      status.runs++;
      if (run.awaitedSeq !== undefined && !run.isReleased && uplink.confirm(run, run.awaitedSeq) === 'stored')
        run.awaitedSeq = undefined;
      if (!uplink.isConnected || !run.isOpened) status.unopened++;
      if (run.awaitedSeq !== undefined) status.unconfirmed++;
    }
  }
  console.log(JSON.stringify({ ...status, lateness: Array.from(status.lateness, (count) => count ?? 0) }));
}

setInterval(tellStatus, STATUS_EVERY_MS);
for await (const line of createInterface(process.stdin)) obey(JSON.parse(line) as Order);
process.exit();
