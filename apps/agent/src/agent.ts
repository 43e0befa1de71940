import { hostname } from 'node:os';
import type { EndedBy } from '@rankwatch/core';
import { BenchService } from './bench/bench-service.ts';
import { WatchedRun, type WatchedRunOptions } from './runs/watched-run.ts';
import { openUserFolder, removeStaleRunFolders } from './segments/folder.ts';
import { Uplink, type UplinkOptions } from './uplink/uplink.ts';

const SAMPLE_EVERY_MS = 250;
const CLEAN_EVERY_MS = 60_000;
/** An ended benchmark is kept at least this long, for a hub that only shows it and has yet to connect. */
const LINGER_MS = 5000;

export interface AgentOptions {
  version: string;
  /** Holds the built probe and reader. */
  nativeFolder: string;
}

/** Watches this host's runs, and reports them to any number of hubs. */
export interface Agent {
  watch(options: Pick<WatchedRunOptions, 'meta' | 'environment' | 'onStopRequest'>): WatchedRun;
  addUplink(options: Pick<UplinkOptions, 'diagnosedBy' | 'onRefused'>): Uplink;
  /** An uplink whose hub may also launch benchmarks here. */
  addBenchUplink(onRefused: UplinkOptions['onRefused']): Uplink;
  run(id: string): WatchedRun | undefined;
  /** Resolves once no rank of any benchmark is left. */
  endBenchmarks(by: EndedBy): Promise<void>;
  /** Removes its runs' segments. It ends no process. */
  close(): void;
}

export function createAgent({ version, nativeFolder }: AgentOptions): Agent {
  const runs = new Map<string, WatchedRun>();
  const uplinks: Uplink[] = [];
  const services: BenchService[] = [];
  const host = hostname();
  const flush = (): void => uplinks.forEach((uplink) => uplink.flush());

  function sampleAll(): void {
    for (const [id, run] of runs)
      run.sample('routine', new Set(uplinks.flatMap((uplink) => uplink.focusOf(id))));
    flush();
  }

  const timers = [setInterval(sampleAll, SAMPLE_EVERY_MS), setInterval(cleanUp, CLEAN_EVERY_MS)];
  cleanUp();

  const watch: Agent['watch'] = (options) => {
    const run = new WatchedRun({ ...options, nativeFolder, flush });
    runs.set(options.meta.id, run);
    return run;
  };

  function addUplink(options: Pick<UplinkOptions, 'diagnosedBy' | 'onRefused' | 'benchmarks'>): Uplink {
    const uplink = new Uplink({ ...options, host, version, runs });
    uplinks.push(uplink);
    return uplink;
  }

  /** Its results are kept until the hub that launched it has stored them, however long that hub is away. */
  function retire(run: WatchedRun, uplink: Uplink): void {
    run.close();
    const timer = setInterval(() => {
      if (!uplink.hasDelivered(run.feed)) return;
      runs.delete(run.feed.meta.id);
      clearInterval(timer);
    }, LINGER_MS).unref();
  }

  return {
    watch,
    addUplink,
    addBenchUplink(onRefused) {
      const benchmarks = new BenchService({
        host,
        nativeFolder,
        tellHub: (message) => uplink.send(message),
        watch: (meta, onStopRequest) => watch({ meta, environment: process.env, onStopRequest }),
        onEnded: (run) => retire(run, uplink),
      });
      const uplink = addUplink({ diagnosedBy: 'hub', onRefused, benchmarks });
      services.push(benchmarks);
      return uplink;
    },
    run: (id) => runs.get(id),
    endBenchmarks: async (by) => void (await Promise.all(services.map((service) => service.endAll(by)))),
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
