import { setImmediate as nextTurn } from 'node:timers/promises';
import { callerSettings, createAgent, standBy, waitUntil } from '@rankwatch/agent';
import {
  attachMpiRun,
  BenchCoordinator,
  describeBenchmark,
  describeNewRun,
  planBenchmark,
  type CoordinatorOptions,
} from '@rankwatch/coordinator';
import {
  benchOf,
  benchResult,
  createRunState,
  engineRunOf,
  leadingStep,
  RankwatchError,
  runView,
  specOnCore,
  type BenchSpec,
  type EngineRun,
} from '@rankwatch/core';
import type { AgentSetup } from '../nodes/agent-setup.ts';
import { findAllocation, isOwnHost, ownHost } from '../nodes/allocation.ts';
import { startRemoteAgents, type RemoteAgents } from '../nodes/remote-agents.ts';
import { say } from '../output/say.ts';
import { offerDashboard } from '../own-run/own-dashboard.ts';
import { createRunSecret, OwnRun } from '../own-run/own-run.ts';
import { RunFiles, type ResultFiles } from '../own-run/run-files.ts';
import { nativeFolder, version } from '../runtime/installation.ts';
import { localPrincipal } from '../runtime/local-user.ts';
import type { WatchPlan } from '../watch/watch.ts';
import type { ComparisonRuns } from './compare-engines.ts';
import type { BenchSession } from './show-progress.ts';

const AGENTS_TIMEOUT_MS = 30_000;

export interface OwnSessionOptions
  extends Pick<WatchPlan, 'rsh' | 'openSink'>, Pick<CoordinatorOptions, 'abortOn' | 'onAbort'>, ResultFiles {
  id?: string;
  /** Makes it the second run of a comparison. */
  onMpi?: EngineRun;
  servesDashboard?: boolean;
}

export interface OwnSession extends BenchSession {
  readonly own: OwnRun;
  readonly files: RunFiles;
  /** Writes the report and the recording as the run stands. */
  save(): void;
}

/** A self-contained benchmark, with agents that it starts itself, so that it needs nothing to be running. */
export async function launchHere(asked: BenchSpec, options: OwnSessionOptions): Promise<OwnSession> {
  const spec = { ...asked, hosts: asked.hosts.map((host) => (isOwnHost(host) ? ownHost() : host)) };
  const described = describeNewRun(describeBenchmark(spec));
  const run = createRunState({ ...described, id: options.id ?? described.id }, localPrincipal('user').person);
  const coordinator = new BenchCoordinator({ ...options, run });
  const own = new OwnRun({ coordinator, secret: createRunSecret().secret, onStop: () => coordinator.stop() });
  const agent = createAgent({ version, nativeFolder, host: ownHost() });
  const caller = { settings: spec.engine === 'mpi' ? callerSettings() : {}, rsh: options.rsh };
  const service = standBy(agent, { caller, onRefused: (reason) => say(reason) });
  let remote: RemoteAgents | undefined;

  async function release(): Promise<void> {
    await remote?.close();
    service.close();
    agent.close();
    await own.close();
  }

  try {
    own.connect(service.uplink);
    await nextTurn();
    const others = spec.hosts.filter((host) => host !== agent.host);
    if (others.length > 0) remote = await bringAgents(own, others, caller);
    const whyAbsent = (host: string): string => remote?.problemOf(host) ?? 'its agent did not come in time';
    const absent = others.find((host) => !own.agents.has(host));
    if (absent !== undefined && spec.benchmark !== 'pairs')
      throw new RankwatchError('unavailable', `cannot start an agent on ${absent}: ${whyAbsent(absent)}`);
    const agents = (spec.hosts.length > 0 ? spec.hosts : [agent.host]).flatMap(
      (host) => own.agents.get(host) ?? [],
    );
    const plan = await planBenchmark(run, spec, agents, whyAbsent);
    if (options.onMpi) attachMpiRun(run, options.onMpi);
    own.onAgent = ({ host, send }) => {
      if (plan.hosts.includes(host) && !benchOf(run)?.endedHosts.has(host))
        send({ type: 'launch', order: 'launch', meta: run.meta, kind: 'benchmark', plan });
    };
    own.agents.forEach(own.onAgent);
  } catch (error) {
    await release();
    throw error;
  }

  const job = findAllocation()?.job;
  if (job) coordinator.apply({ type: 'job', job });
  own.start();
  const files = new RunFiles(run, options);
  const sink = await options.openSink(agent, own);
  const closeDashboard = options.servesDashboard
    ? await offerDashboard(agent, own, 'SSH_CONNECTION' in process.env)
    : undefined;
  return {
    own,
    files,
    save: () => files.update(sink.isConnected),
    look() {
      const bench = benchOf(run);
      return Promise.resolve({
        result: bench ? benchResult(run, bench) : undefined,
        run: runView(leadingStep(run)),
      });
    },
    async stop() {
      coordinator.freeze('signal');
      await service.endBenchmarks();
    },
    async close() {
      await service.endBenchmarks();
      await nextTurn();
      files.update(await sink.close());
      await closeDashboard?.();
      await release();
    },
  };
}

/** Both runs of a comparison. `forCore` is for the second alone, which carries the first's result. */
export function compareHere(
  spec: BenchSpec,
  options: OwnSessionOptions,
  forCore: Partial<OwnSessionOptions>,
): ComparisonRuns {
  return {
    first: () => launchHere(spec, { ...options, abortOn: 'any' }),
    second: (result) =>
      launchHere(specOnCore(result), { ...options, ...forCore, abortOn: 'any', onMpi: engineRunOf(result) }),
  };
}

/** Resolves once each has come, or failed. */
async function bringAgents(
  own: OwnRun,
  hosts: string[],
  caller: NonNullable<AgentSetup['caller']>,
): Promise<RemoteAgents> {
  const setup = {
    version,
    key: await own.listen(),
    meta: null,
    segmentFolder: process.env['RANKWATCH_DIR'] || null,
    caller,
  };
  const remote = startRemoteAgents({ hosts, rsh: caller.rsh }, setup, () => {});
  await waitUntil(
    () => hosts.every((host) => own.agents.get(host)?.offer ?? !remote.isUnderWay(host)),
    AGENTS_TIMEOUT_MS,
  );
  return remote;
}
