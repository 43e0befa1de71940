import { setTimeout as pause } from 'node:timers/promises';
import {
  benchOf,
  codeOf,
  capitalize,
  engineTrialOfStep,
  formatDuration,
  isLost,
  isOpen,
  isPending,
  leadingStep,
  messageOf,
  pairsTimeoutOf,
  RankwatchError,
  type EngineTrial,
  type RunState,
} from '@rankwatch/core';
import {
  outcomeOf,
  planOf,
  type Outcome,
  type Plan,
  type Sweep,
  type Trial,
  type TrialResult,
  type Values,
} from '@rankwatch/core/sweeps';
import type { BenchLauncher } from '../launch/bench-launcher.ts';
import type { CommandLauncher } from '../launch/command-launcher.ts';
import type { Orders } from '../runs/orders.ts';
import type { Registry } from '../runs/registry.ts';

const LOOK_EVERY_MS = 50;
const BUSY_RETRY_MS = 1000;
/** For an agent to come back, or for a run that was told to stop. */
const TROUBLE_TIMEOUT_MS = 60_000;

export const SUBMISSION = 'Slurm to take its job';

export interface Launchers {
  runs: Registry;
  orders: Orders;
  launchBenchmark: BenchLauncher;
  launchCommand: CommandLauncher;
}

export interface TrialRequest {
  sweep: Sweep;
  values: Values;
  name: string;
  person: string;
  /** A benchmark that hangs is left until its stacks are taken, which can take longer than all the rest. */
  awaitsStacks: boolean;
  /** `cancel` stops the trial. `close` only stops following it. */
  signals: { cancel: AbortSignal; close: AbortSignal };
  onLaunched: (run: string) => Promise<void>;
  /** With what keeps it from running, or with nothing once it runs. */
  onWait: (what: string | undefined) => Promise<void>;
}

/** Launches one trial, ends it if it hangs, and waits for its end. Resolves to nothing if it was cancelled. */
export async function runTrial(
  launchers: Launchers,
  request: TrialRequest,
): Promise<(TrialResult & { runningMs: number }) | undefined> {
  const { sweep, values, name, signals } = request;
  let id: string | undefined;
  if (sweep.slurm) await request.onWait(SUBMISSION);
  try {
    id = await launchWhenFree(launchers, planOf(sweep, values, name), request);
  } catch (error) {
    if (!(error instanceof RankwatchError)) throw error;
    const trial: Trial = {
      run: null,
      outcome: 'refused',
      sentence: `${capitalize(messageOf(error))}.`,
      kind: null,
      layer: null,
      durationMs: 0,
    };
    return { trial, tables: [], context: null, engine: null, isUnstarted: false, runningMs: 0 };
  }
  if (id === undefined) return undefined;
  await request.onLaunched(id);

  let [runningMs, troubledMs] = [0, 0];
  let stopping: 'hang' | 'timeout' | 'cancel' | undefined;
  let wasTold = false;
  for (;;) {
    await pause(LOOK_EVERY_MS, undefined, { signal: signals.close });
    const [run, live] = [await launchers.runs.find(id), launchers.runs.live(id)];
    if (!run) return undefined;
    if (run.end || troubledMs >= TROUBLE_TIMEOUT_MS) {
      if (signals.cancel.aborted) return undefined;
      const outcome = outcomeOf(run, values);
      const overdue = stopping === 'timeout' && {
        outcome: 'hung' as const,
        sentence: `It had not ended after ${formatDuration(sweep.timeoutMs)}, with no finding.`,
      };
      const engine = engineOf(run, outcome);
      return {
        ...outcome,
        trial: { ...outcome.trial, ...overdue },
        engine,
        isUnstarted: engine.outcome === 'unfinished' && lacksRanks(run, outcome),
        runningMs,
      };
    }
    await request.onWait(isPending(run) ? describePending(run) : undefined);
    if (!isPending(run)) runningMs += LOOK_EVERY_MS;
    troubledMs = isLost(run) || stopping ? troubledMs + LOOK_EVERY_MS : 0;
    // A command's own `watch` ends it on a finding. A benchmark is ended from here.
    // `pairs` gives up what hangs by itself, and goes on to the other hosts.
    const spec = benchOf(run)?.spec;
    const isHung =
      spec !== undefined &&
      pairsTimeoutOf(spec) === null &&
      !(request.awaitsStacks && live?.stacks.isPending) &&
      run.findings.some((finding) => isOpen(finding) && finding.kind !== 'host-silent');
    stopping ??= signals.cancel.aborted
      ? 'cancel'
      : isHung
        ? 'hang'
        : runningMs >= sweep.timeoutMs
          ? 'timeout'
          : undefined;
    if (stopping && !wasTold) await launchers.orders.stop(run, request.person);
    wasTold = stopping !== undefined;
  }
}

/** Ranks that all finished have not passed if their data was wrong, and have tested nothing if the trial failed otherwise. */
function engineOf(run: RunState, { trial, tables }: Outcome): EngineTrial {
  const engine = engineTrialOfStep(leadingStep(run));
  if (engine.outcome !== 'passed' || trial.outcome === 'passed') return engine;
  return { ...engine, outcome: tables.some(({ hasWrongData }) => hasWrongData) ? 'failed' : 'unfinished' };
}

/** Only of a benchmark is it known that it has ranks, and that they are all watched. */
function lacksRanks(run: RunState, { tables }: Outcome): boolean {
  if (!benchOf(run) || tables.some(({ rows }) => rows.length > 0)) return false;
  const { ranks } = leadingStep(run);
  return (
    ranks.reported.filter((rank) => !ranks.call(rank)?.startsWith('MPI_Init')).length <
    Math.max(1, ranks.size)
  );
}

function describePending({ queue }: RunState): string {
  if (!queue) return SUBMISSION;
  return `Slurm job ${queue.jobId}, which is ${queue.state.toLowerCase()}${queue.reason ? ` (${queue.reason})` : ''}`;
}

/** Somebody else's benchmark is waited out, for as long as a trial may take. */
async function launchWhenFree(
  { launchBenchmark, launchCommand }: Launchers,
  plan: Plan,
  { sweep, name, person, signals, onWait }: TrialRequest,
): Promise<string | undefined> {
  for (let waitedMs = 0; !signals.cancel.aborted; waitedMs += BUSY_RETRY_MS) {
    try {
      return await ('bench' in plan
        ? launchBenchmark(plan.bench, person, { name })
        : launchCommand(plan.job, person));
    } catch (error) {
      if (codeOf(error) !== 'busy' || waitedMs >= sweep.timeoutMs) throw error;
      await onWait('another benchmark to leave its hosts');
      await pause(BUSY_RETRY_MS, undefined, { signal: signals.close });
    }
  }
  return undefined;
}
