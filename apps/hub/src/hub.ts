import { messageOf, type Endpoint } from '@rankwatch/core';
import { createFleet, type Fleet } from './agents/fleet.ts';
import type { Principal } from './auth/principal.ts';
import { createBenchLauncher, type BenchLauncher } from './launch/bench-launcher.ts';
import { createJobLauncher, type JobLauncher } from './launch/job-launcher.ts';
import { createExamples, type Examples } from './runs/examples.ts';
import type { LiveRunOptions } from './runs/live-run.ts';
import { createRegistry, type Registry } from './runs/registry.ts';
import { drainInbox } from './store/inbox.ts';
import type { Retention } from './store/run-store.ts';
import { openStore, type Store } from './store/store.ts';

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
  /** The hub's end of a connection to an agent that speaks for `principal`. */
  agentEndpoint(principal: Principal): Endpoint;
  close(): void;
}

export function createHub({ dataFolder, log, onEvent, retention, examplesFolder }: HubOptions): Hub {
  const store = openStore(dataFolder, retention);
  const runs = createRegistry({ store: store.runs, log, onEvent });
  const fleet = createFleet(runs, store.hosts, log);
  const launching = { hosts: fleet.hosts, runs, store };

  const guarded = (work: () => void) => (): void => {
    try {
      work();
    } catch (error) {
      log(`hub error: ${messageOf(error)}`);
    }
  };
  const importRecordings = guarded(() => {
    if (dataFolder !== null) drainInbox(dataFolder, (run) => runs.adopt(run), log);
  });
  // Time passes by ticks, not by the clock, so a hub that was suspended does not wake to find every host silent.
  const timers = [
    setInterval(
      guarded(() => {
        fleet.hosts.tick(TICK_MS);
        runs.tick(TICK_MS);
      }),
      TICK_MS,
    ),
    setInterval(importRecordings, INBOX_EVERY_MS),
  ];
  importRecordings();

  return {
    log,
    store,
    runs,
    examples: createExamples(examplesFolder),
    fleet,
    launchBenchmark: createBenchLauncher(launching),
    launchJob: createJobLauncher(launching),
    agentEndpoint: (principal) => (connection) => fleet.accept(connection, principal),
    close() {
      timers.forEach(clearInterval);
      runs.close();
      store.close();
    },
  };
}
