import { messageOf, type Endpoint, type Finding } from '@rankwatch/core';
import { createFleet, type Fleet } from './agents/fleet.ts';
import type { Principal } from './auth/principal.ts';
import { createLauncher, type Launcher } from './bench/launcher.ts';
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
  /** Called when this hub's own diagnosis opens, changes or withdraws a finding. */
  onFinding?: (finding: Finding) => void;
  retention?: Retention;
}

/** A hub without its network side, which `serveHub` adds. */
export interface Hub {
  readonly store: Store;
  readonly runs: Registry;
  readonly fleet: Fleet;
  readonly launcher: Launcher;
  /** The hub's end of a connection to an agent that speaks for `principal`. */
  agentEndpoint(principal: Principal): Endpoint;
  close(): void;
}

export function createHub({ dataFolder, log, onFinding, retention }: HubOptions): Hub {
  const store = openStore(dataFolder, retention);
  const runs = createRegistry({ store: store.runs, log, onFinding });
  const fleet = createFleet(runs, log);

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
      guarded(() => runs.tick(TICK_MS)),
      TICK_MS,
    ),
    setInterval(importRecordings, INBOX_EVERY_MS),
  ];
  importRecordings();

  return {
    store,
    runs,
    fleet,
    launcher: createLauncher(fleet, runs, store),
    agentEndpoint: (principal) => (connection) => fleet.accept(connection, principal),
    close() {
      timers.forEach(clearInterval);
      runs.close();
      store.close();
    },
  };
}
