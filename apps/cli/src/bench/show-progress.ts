import { setTimeout as pause } from 'node:timers/promises';
import {
  createNarrator,
  createBenchTable,
  hostLines,
  isLive,
  packFinding,
  matrixLines,
  type BenchResult,
  type RunView,
} from '@rankwatch/core';
import { inform, print, printJson, say } from '../output/say.ts';
import { INTERRUPTED_STATUS, stopOnInterrupt } from '../runtime/signals.ts';
import { showProgress } from './progress-line.ts';

const LOOK_EVERY_MS = 200;
/** A coordinator ends `pairs` without its silent hosts well within this, and names them. */
const LOST_PAIRS_TIMEOUT_MS = 45_000;

/** A benchmark under way: in this process, on the hosts of a hub, or in Slurm. */
export interface BenchSession {
  /** A job in Slurm has no result until it runs. */
  look(): Promise<{ result: BenchResult | undefined; run: RunView }>;
  stop(): Promise<void>;
  close(): Promise<void>;
}

/** Resolves to the exit status. */
export async function showBenchmark(start: () => Promise<BenchSession>, json: boolean): Promise<number> {
  const { started: session, wasInterrupted } = await stopOnInterrupt(start);
  try {
    return (await showToEnd(session, json)) ? 0 : wasInterrupted() ? INTERRUPTED_STATUS : 1;
  } finally {
    await session.close();
  }
}

/** Resolves to whether the run finished. One that did not still gives the rows that it has. */
async function showToEnd(session: BenchSession, json: boolean): Promise<boolean> {
  const newLines = createBenchTable();
  const { result, run } = await followToEnd(session, (growing) => void (json || print(...newLines(growing))));
  if (result) tellEnd(result, json);
  const isWell = !result?.failure && run.verdict.tone === 'healthy';
  (isWell ? inform : say)(`run ${run.id}: ${result?.failure ?? run.verdict.sentence}`);
  return run.status === 'finished';
}

/** Tells its findings, warnings and progress, and resolves to the last look. */
export async function followToEnd(
  session: BenchSession,
  onResult: (result: BenchResult) => void,
): ReturnType<BenchSession['look']> {
  const narrator = createNarrator(say);
  const startedMs = performance.now();
  let heardMs = startedMs;
  for (;;) {
    const { result, run } = await session.look();
    showProgress(null);
    if (result) onResult(result);
    for (const finding of run.findings) narrator.tellFinding(packFinding(finding));
    narrator.tellNewWarnings(run.warnings);
    if (run.status !== 'lost') heardMs = performance.now();
    const awaitsVerdict =
      run.status === 'lost' &&
      result?.benchmark === 'pairs' &&
      performance.now() - heardMs < LOST_PAIRS_TIMEOUT_MS;
    if (!isLive(run) && !awaitsVerdict) return { result, run };
    showProgress(result ?? null, performance.now() - startedMs);
    await pause(LOOK_EVERY_MS);
  }
}

function tellEnd(result: BenchResult, json: boolean): void {
  if (json) printJson(result);
  if (result.benchmark !== 'pairs') {
    const errors = result.hostProblems.filter(({ kind }) => kind === 'errors');
    return say(...errors.map(({ host, text }) => `warning: on ${host}, ${text}`));
  }
  if (json) say(...hostLines(result));
  else print('', ...matrixLines(result), '', ...hostLines(result));
}
