import { existsSync, writeSync } from 'node:fs';
import { setImmediate as nextTurn, setTimeout as pause } from 'node:timers/promises';
import { isatty } from 'node:tty';
import type { HubAddress } from '@rankwatch/agent';
import {
  describeSweepRun,
  isUnderWay,
  resultFormats,
  resultLines,
  sweepNameSchema,
  type SweepResult,
  type SweepRun,
} from '@rankwatch/core/sweeps';
import { connectTo } from '../hubs/client.ts';
import { locateHub } from '../hubs/discovery.ts';
import { startLocalAgent } from '../hubs/local-agent.ts';
import { startStandingHub } from '../hubs/standing-hub.ts';
import { requireWritable, writeAtomically } from '../output/files.ts';
import { inform, print, printJson, sayOnChange, showsProgress } from '../output/say.ts';
import { INTERRUPTED_STATUS, stopOnInterrupt } from '../runtime/signals.ts';
import { readDefinition } from '../sweep/definition.ts';
import { JUDGING_TIMEOUT_MS, withJudgingHub } from '../sweep/hub.ts';
import type { RunsOptions } from './runs.ts';

const LOOK_EVERY_MS = 200;
const BAR_WIDTH = 24;

export interface ResultOptions extends RunsOptions {
  csv?: string;
  junit?: string;
}

/** `source` is a file, or the name of a sweep that the hub has. Resolves to the exit status. */
export async function runSweep(source: string, options: ResultOptions): Promise<number> {
  const isName =
    !existsSync(source) && !/\.(ya?ml|json)$/.test(source) && sweepNameSchema.safeParse(source).success;
  const request = isName ? { name: source } : readDefinition(source);
  requireFiles(options);
  const found = locateHub(options);
  const { address, close } = found
    ? { address: found, close: () => Promise.resolve() }
    : await standIn(options);
  try {
    const call = connectTo(address, JUDGING_TIMEOUT_MS);
    const { started, wasInterrupted } = await stopOnInterrupt(async () => {
      const { sweep: name, id: run } = await call((hub) => hub.sweeps.start.mutate(request));
      return { input: { name, run }, stop: () => call((hub) => hub.sweeps.cancel.mutate({ name })) };
    });
    const { input } = started;
    if (found) inform(`dashboard: ${address.dashboard ?? address.url}/sweeps/${input.name}?run=${input.run}`);
    const showProgress = createProgress();
    while (showProgress(await call((hub) => hub.sweeps.run.query(input)))) await pause(LOOK_EVERY_MS);
    const status = present(await call((hub) => hub.sweeps.result.query(input)), options);
    return wasInterrupted() ? INTERRUPTED_STATUS : status;
  } finally {
    await close();
  }
}

export async function showSweep(name: string, options: ResultOptions & { run?: string }): Promise<void> {
  requireFiles(options);
  present(
    await withJudgingHub(options, (hub) => hub.sweeps.result.query({ name, run: options.run })),
    options,
  );
}

/** On the data folder, so that the history goes on from one such command to the next. */
async function standIn({
  dataDir,
}: RunsOptions): Promise<{ address: HubAddress; close: () => Promise<void> }> {
  const standing = await startStandingHub({ port: 0, ...(dataDir !== undefined && { dataDir }) });
  const stopAgent = startLocalAgent(standing.hub);
  await nextTurn();
  return { address: standing, close: () => stopAgent().then(() => standing.close()) };
}

/** Returns a function that shows a run's progress, and says whether it goes on. */
function createProgress(): (run: SweepRun) => boolean {
  const tell = sayOnChange();
  return (run) => {
    if (!showsProgress()) return isUnderWay(run);
    const filled = Math.round((BAR_WIDTH * run.progress.done) / run.progress.total);
    const line = isUnderWay(run) ? `[${'#'.repeat(filled).padEnd(BAR_WIDTH)}] ${describeSweepRun(run)}` : '';
    if (isatty(2)) writeSync(2, `\r\u001b[K${line.slice(0, process.stderr.columns - 1 || 79)}`);
    else if (line) tell(describeSweepRun(run));
    return isUnderWay(run);
  };
}

function requireFiles({ csv, junit }: ResultOptions): void {
  if (csv !== undefined) requireWritable('--csv', csv);
  if (junit !== undefined) requireWritable('--junit', junit);
}

function present(result: SweepResult, { json, csv, junit }: ResultOptions): number {
  if (json) printJson(result);
  else print(...resultLines(result));
  if (csv !== undefined) writeAtomically(csv, resultFormats.csv.write(result));
  if (junit !== undefined) writeAtomically(junit, resultFormats.junit.write(result));
  return Number(result.status !== 'finished' || result.failingCells + result.regressions.length > 0);
}
