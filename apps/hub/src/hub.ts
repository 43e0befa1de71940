import { messageOf, RankwatchError, type HubEndpoint } from '@rankwatch/core';
import { readHubConfig, type HubConfig } from '@rankwatch/core/config';
import { stdSerializers, type Logger } from 'pino';
import { Fleet } from './agents/fleet.ts';
import { Hosts } from './agents/hosts.ts';
import { createAlerts, type Alerts } from './alerts/alerts.ts';
import type { Principal } from './auth/principal.ts';
import { createCopyHost, type DiagnosisThreadOptions } from './diagnosis/diagnosis-thread.ts';
import { PassQueue } from './diagnosis/pass-queue.ts';
import { createBenchLauncher, type BenchLauncher } from './launch/bench-launcher.ts';
import { createCommandLauncher, type CommandLauncher } from './launch/command-launcher.ts';
import { createQuotas, type Quota, type QuotaLimits } from './quotas/quota.ts';
import { createExamples, type Examples } from './runs/examples.ts';
import { Orders } from './runs/orders.ts';
import { Registry } from './runs/registry.ts';
import { Site } from './site/site.ts';
import { slurm, type Scheduler } from './site/slurm.ts';
import { Backlog, inSlices } from './slices.ts';
import { drainInbox } from './store/inbox.ts';
import type { Retention } from './store/retention.ts';
import { openStore, type Store } from './store/store.ts';
import { Catalog } from './sweeps/catalog.ts';
import { createScheduler, noteInterruptions } from './sweeps/scheduler.ts';
import { Sweeps } from './sweeps/sweeps.ts';
import { createUsage, type Usage } from './usage/usage.ts';

const TICK_MS = 250;
const CHORES_EVERY_MS = 2000;

export interface HubOptions {
  /** Null keeps everything in memory. */
  dataFolder: string | null;
  log: Logger;
  retention?: Retention;
  /** Asked whenever a setting is needed, so that a change takes effect at once. */
  config?: (() => HubConfig) | undefined;
  /** Slurm's own commands, unless given. */
  scheduler?: Scheduler | undefined;
  /** Of each owner who is no operator. */
  quota?: QuotaLimits | undefined;
  /** Without it, large steps are diagnosed on the hub's own thread too. */
  diagnosisThread?: DiagnosisThreadOptions | undefined;
  /** Holds the bundled recordings. */
  examplesFolder?: string | undefined;
}

/** A hub without its network side, which `serveHub` adds. */
export interface Hub {
  readonly log: Logger;
  readonly store: Store;
  readonly runs: Registry;
  readonly orders: Orders;
  readonly examples: Examples;
  readonly fleet: Fleet;
  readonly site: Site;
  readonly launchBenchmark: BenchLauncher;
  readonly launchCommand: CommandLauncher;
  readonly sweeps: Sweeps;
  readonly alerts: Alerts;
  readonly usage: Usage;
  /** The frames of all agents. */
  readonly backlog: Backlog;
  readonly config: () => HubConfig;
  quotaOf(principal: Principal): Quota;
  /** Only a hub that stays does this, and not one that a command opens for a moment. */
  keepSchedules(): void;
  /** The hub's end of a connection to an agent that speaks for `principal`. */
  agentEndpoint(principal: Principal): HubEndpoint;
  close(): Promise<void>;
}

/** An error that is written for the user needs no stack trace. */
const serializeError = (error: Error): object =>
  error instanceof RankwatchError ? { code: error.code, message: error.message } : stdSerializers.err(error);

export async function createHub(options: HubOptions): Promise<Hub> {
  const log = options.log.child({}, { serializers: { err: serializeError } });
  const store = await openStore(options.dataFolder, log, options.retention);
  try {
    return await startHub(store, { ...options, log });
  } catch (error) {
    await store.close();
    throw error;
  }
}

async function startHub(store: Store, options: HubOptions): Promise<Hub> {
  const defaults = readHubConfig();
  const { dataFolder, log, examplesFolder, quota, scheduler = slurm, config = () => defaults } = options;
  const alerts = createAlerts({ outbox: store.outbox, config, log, isTrial: (run) => sweeps.isTrial(run) });
  const usage = await createUsage(store.usage, log);
  const [passes, copies] = [
    new PassQueue(),
    options.diagnosisThread && createCopyHost(options.diagnosisThread),
  ];
  const runs: Registry = new Registry({
    store: store.runs,
    log,
    diagnosis: { schedule: passes.schedule, openCopy: copies?.openCopy },
    coordinateSiteRun: (own) => site.coordinate(own),
    onEvent(event, run) {
      const finding = event.type === 'finding' && run.findings.find(({ id }) => id === event.finding.id);
      if (finding) alerts.hear(run, finding);
      if (event.type === 'ending' || event.type === 'ended') alerts.hearEnd(run);
      // A run can come and go between two ticks.
      if (event.type === 'ended') usage.tick([run]);
    },
  });
  const quotaOf = createQuotas((id) => runs.live(id)?.run, quota);
  const site: Site = new Site({
    scheduler,
    runs,
    store,
    log,
    config: () => config().site,
    admit: (run) => quotaOf({ person: run.owner, role: 'user' }).admitRun(run),
    onListed: (jobs) => usage.noteJobs(jobs),
  });
  await runs.takeUpInterrupted();
  const orders = new Orders(runs, log);
  const hosts = new Hosts(store.hosts, await store.hosts.all());
  const fleet = new Fleet({ runs, orders, hosts, site, quotaOf, log });
  const launching = { hosts, runs, orders, store };
  const launchers = {
    runs,
    orders,
    launchBenchmark: createBenchLauncher(launching),
    launchCommand: createCommandLauncher(launching),
  };
  const catalog = new Catalog(store.sweeps, await store.sweeps.all());
  const sweeps: Sweeps = new Sweeps({
    ...launchers,
    catalog,
    store: store.sweeps,
    webhook: alerts.webhook,
    log,
  });
  const orphans = await noteInterruptions(catalog, store.sweeps, log);

  const backlog = new Backlog();
  const timers: NodeJS.Timeout[] = [];
  let isClosed = false;
  /** A turn is skipped while the last is under way. A failure that lasts is logged once. */
  function every(ms: number, failure: string, work: () => unknown): () => Promise<void> {
    let [isBusy, lastError] = [false, ''];
    async function turn(): Promise<void> {
      if (isBusy) return;
      isBusy = true;
      try {
        await work();
        lastError = '';
      } catch (err) {
        if (messageOf(err) !== lastError) log.error({ err }, failure);
        lastError = messageOf(err);
      }
      isBusy = false;
    }
    timers.push(setInterval(() => void turn(), ms));
    return turn;
  }
  // Time passes by ticks, not by the clock, so a hub that was suspended does not wake to find every host silent.
  every(TICK_MS, 'hub error', async () => {
    // Nor is a host silent whose frames have yet to be read.
    await backlog.reached();
    await inSlices(runs.liveRuns, (live) => isClosed || runs.tick(TICK_MS, [live]));
    if (isClosed) return;
    fleet.hosts.tick(TICK_MS);
    site.tick(TICK_MS);
    orders.tick();
    const held = runs.liveRuns.map(({ run }) => run);
    alerts.tick(held, TICK_MS);
    usage.tick(held, TICK_MS);
  });
  every(TICK_MS, 'cannot post alerts', () => alerts.deliver());
  every(CHORES_EVERY_MS, 'cannot store usage, and will keep trying', () => usage.save());
  every(CHORES_EVERY_MS, 'cannot index or delete stored runs, and will keep trying', () => store.runs.tidy());
  every(CHORES_EVERY_MS, 'cannot store the hosts, and will keep trying', () => hosts.save());
  every(CHORES_EVERY_MS, 'cannot store a revocation, and will keep trying', () => store.flush());
  if (dataFolder !== null)
    await every(CHORES_EVERY_MS, 'cannot read the inbox', () =>
      drainInbox(dataFolder, (run) => runs.takeIn(run), log),
    )();

  return {
    log,
    store,
    ...launchers,
    examples: createExamples(examplesFolder),
    fleet,
    site,
    sweeps,
    alerts,
    usage,
    backlog,
    config,
    quotaOf,
    keepSchedules() {
      const tick = createScheduler(sweeps, launchers, orphans);
      const unfilled = store.runs.idsWithoutRows();
      every(TICK_MS, 'cannot index the runs of an earlier release', async () => {
        const id = (await unfilled).shift();
        if (id !== undefined) await runs.fillRows(id);
      });
      every(TICK_MS, 'cannot run a scheduled sweep', () => tick(TICK_MS));
    },
    agentEndpoint: (principal) => fleet.endpointFor(principal),
    async close() {
      isClosed = true;
      timers.forEach(clearInterval);
      passes.close();
      alerts.close();
      await Promise.all([sweeps.close(), runs.close()]);
      await usage.save().catch((err: unknown) => log.error({ err }, 'cannot store usage'));
      copies?.close();
      await hosts.save(Infinity).catch((err: unknown) => log.error({ err }, 'cannot store the hosts'));
      await store.close();
    },
  };
}
