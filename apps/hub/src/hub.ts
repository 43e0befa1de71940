import { messageOf, type Endpoint } from '@rankwatch/core';
import { createFleet, type Fleet } from './agents/fleet.ts';
import { StallAlerts } from './alerts/stall-alerts.ts';
import { Webhook } from './alerts/webhook.ts';
import type { Principal } from './auth/principal.ts';
import { createBenchLauncher, type BenchLauncher } from './launch/bench-launcher.ts';
import { createJobLauncher, type JobLauncher } from './launch/job-launcher.ts';
import { createExamples, type Examples } from './runs/examples.ts';
import type { LiveRunOptions } from './runs/live-run.ts';
import { createRegistry, type Registry } from './runs/registry.ts';
import { drainInbox } from './store/inbox.ts';
import type { Retention } from './store/run-store.ts';
import { openStore, type Store } from './store/store.ts';
import { createScheduler, noteInterruptions } from './sweeps/scheduler.ts';
import { Sweeps } from './sweeps/sweeps.ts';

const TICK_MS = 250;
const INBOX_EVERY_MS = 2000;

export interface HubOptions {
  /** Null keeps everything in memory. */
  dataFolder: string | null;
  log: (line: string) => void;
  onEvent?: LiveRunOptions['onEvent'];
  retention?: Retention;
  /** Holds the bundled recordings. */
  examplesFolder?: string | undefined;
}

/** A hub without its network side, which `serveHub` adds. */
export interface Hub {
  readonly log: HubOptions['log'];
  readonly store: Store;
  readonly runs: Registry;
  readonly examples: Examples;
  readonly fleet: Fleet;
  readonly launchBenchmark: BenchLauncher;
  readonly launchJob: JobLauncher;
  readonly sweeps: Sweeps;
  readonly webhook: Webhook;
  /** Only a hub that stays does this, and not one that a command opens for a moment. */
  keepSchedules(): void;
  /** The hub's end of a connection to an agent that speaks for `principal`. */
  agentEndpoint(principal: Principal): Endpoint;
  close(): void;
}

export function createHub({ dataFolder, log, onEvent, retention, examplesFolder }: HubOptions): Hub {
  const store = openStore(dataFolder, retention);
  const guarded = (work: () => void) => (): void => {
    try {
      work();
    } catch (error) {
      log(`hub error: ${messageOf(error)}`);
    }
  };
  const webhook = new Webhook(store.outbox, log);
  const stalls = new StallAlerts(webhook, (run) => sweeps.isTrial(run));
  const runs = createRegistry({
    store: store.runs,
    log,
    onEvent(event, run) {
      if (event.type === 'finding') guarded(() => stalls.hear(run, event.finding))();
      onEvent?.(event, run);
    },
  });
  const fleet = createFleet(runs, store.hosts, log);
  const launching = { hosts: fleet.hosts, runs, store };
  const launchers = {
    runs,
    launchBenchmark: createBenchLauncher(launching),
    launchJob: createJobLauncher(launching),
  };
  const sweeps: Sweeps = new Sweeps({ ...launchers, store: store.sweeps, webhook, log });
  guarded(() => noteInterruptions(sweeps, store.sweeps))();

  const importRecordings = guarded(() => {
    if (dataFolder !== null) drainInbox(dataFolder, (run) => runs.adopt(run), log);
  });
  // Time passes by ticks, not by the clock, so a hub that was suspended does not wake to find every host silent.
  const timers = [
    setInterval(
      guarded(() => {
        fleet.hosts.tick(TICK_MS);
        runs.tick(TICK_MS);
        stalls.tick(runs.liveStates(), TICK_MS);
        webhook.tick();
      }),
      TICK_MS,
    ),
    setInterval(importRecordings, INBOX_EVERY_MS),
  ];
  importRecordings();

  return {
    log,
    store,
    ...launchers,
    examples: createExamples(examplesFolder),
    fleet,
    sweeps,
    webhook,
    keepSchedules() {
      const tick = createScheduler({ sweeps, store: store.sweeps, runs, log });
      timers.push(
        setInterval(
          guarded(() => tick(TICK_MS)),
          TICK_MS,
        ),
      );
    },
    agentEndpoint: (principal) => (connection) => fleet.accept(connection, principal),
    close() {
      timers.forEach(clearInterval);
      sweeps.close();
      webhook.close();
      runs.close();
      store.close();
    },
  };
}
