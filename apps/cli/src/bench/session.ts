/** The two places where `bench` can run: in this process, or on the hosts of a hub. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { createAgent } from '@rankwatch/agent';
import {
  benchResult,
  RankwatchError,
  runView,
  type BenchResult,
  type BenchSpec,
  type RunView,
} from '@rankwatch/core';
import { connectTo } from '../hubs/client.ts';
import { locateHub, type HubChoice } from '../hubs/discovery.ts';
import { localPrincipal } from '../hubs/local-user.ts';
import { nativeFolder, version } from '../installation.ts';
import { say } from '../output/say.ts';
import { startOwnHub } from '../own-run/own-hub.ts';
import { writeResults, type ResultFiles } from '../own-run/results.ts';
import { joinSharedHub } from '../own-run/shared-hub.ts';

/** Hosts may take this long to build the benchmarks with their mpicc. */
const LAUNCH_TIMEOUT_MS = 150_000;

export interface BenchSession {
  look(): Promise<{ result: BenchResult; run: RunView }>;
  stop(): Promise<void>;
  close(): Promise<void>;
}

/** With a hub and an agent of its own, so that it needs no other. A hub that runs here only shows it. */
export async function launchHere(spec: BenchSpec, options: HubChoice & ResultFiles): Promise<BenchSession> {
  // A hub that is named wrongly is a usage error, and so is found before anything starts.
  locateHub(options);
  const agent = createAgent({ version, nativeFolder });
  let id = '';
  const own = startOwnHub(
    agent.addBenchUplink(say),
    () => id,
    (finding) => agent.run(id)?.report({ type: 'finding', finding }),
  );
  const release = (): Promise<void> => {
    agent.close();
    return own.close();
  };
  try {
    await nextTurn();
    id = await own.launcher.launch(spec, localPrincipal('operator').person);
    await nextTurn();
  } catch (error) {
    await release();
    throw error;
  }
  const run = agent.run(id);
  const shared = run && joinSharedHub(agent, run, options);

  return {
    look() {
      const state = own.state();
      if (!state?.bench) throw new RankwatchError('not-found', `run ${id} has disappeared`);
      return Promise.resolve({ result: benchResult(state, state.bench), run: runView(state) });
    },
    stop: () => agent.endBenchmarks('signal'),
    async close() {
      await agent.endBenchmarks('signal');
      writeResults(own, options, (await shared?.close()) ?? false);
      await release();
    },
  };
}

export async function launchOnHub(spec: BenchSpec, choice: HubChoice): Promise<BenchSession> {
  const address = locateHub(choice);
  if (!address) {
    throw new RankwatchError(
      'usage',
      'other hosts are reached through a hub that their agents report to; give --hub',
    );
  }
  const call = connectTo(address, LAUNCH_TIMEOUT_MS);
  const run = await call((hub) => hub.bench.launch.mutate(spec));
  say(`dashboard: ${address.url}/runs/${run.id}`);
  return {
    // In this order, so that a run that has ended comes with all of its results.
    look: () =>
      call(async (hub) => ({
        run: await hub.runs.get.query(run),
        result: await hub.bench.result.query(run),
      })),
    stop: () => call((hub) => hub.runs.stop.mutate(run)),
    close: () => Promise.resolve(),
  };
}
