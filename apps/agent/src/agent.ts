import { hostname } from 'node:os';
import { WatchedRun, type WatchedRunOptions } from './runs/watched-run.ts';
import { openUserFolder, removeStaleRunFolders } from './segments/folder.ts';
import { Uplink, type UplinkOptions } from './uplink/uplink.ts';

const SAMPLE_EVERY_MS = 250;
const CLEAN_EVERY_MS = 60_000;

export interface AgentOptions {
  version: string;
  /** Holds the built probe and reader. */
  nativeFolder: string;
}

/** Watches this host's runs, and reports them to any number of hubs. */
export interface Agent {
  watch(options: Pick<WatchedRunOptions, 'meta' | 'environment' | 'onStopRequest'>): WatchedRun;
  addUplink(options: Pick<UplinkOptions, 'diagnosedBy' | 'onRefused'>): Uplink;
  /** Removes its runs' segments. It ends no process. */
  close(): void;
}

export function createAgent({ version, nativeFolder }: AgentOptions): Agent {
  const runs = new Map<string, WatchedRun>();
  const uplinks: Uplink[] = [];
  const flush = (): void => uplinks.forEach((uplink) => uplink.flush());

  function sampleAll(): void {
    for (const [id, run] of runs)
      run.sample('routine', new Set(uplinks.flatMap((uplink) => uplink.focusOf(id))));
    flush();
  }

  const timers = [setInterval(sampleAll, SAMPLE_EVERY_MS), setInterval(cleanUp, CLEAN_EVERY_MS)];
  cleanUp();

  return {
    watch(options) {
      const run = new WatchedRun({ ...options, nativeFolder, flush });
      runs.set(options.meta.id, run);
      return run;
    },
    addUplink(options) {
      const uplink = new Uplink({ ...options, host: hostname(), version, runs });
      uplinks.push(uplink);
      return uplink;
    },
    close() {
      timers.forEach(clearInterval);
      for (const run of runs.values()) run.close();
    },
  };
}

function cleanUp(): void {
  try {
    removeStaleRunFolders(openUserFolder());
  } catch {
    // A run that needs the folder reports what is wrong with it.
  }
}
