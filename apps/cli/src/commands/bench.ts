import { hostname } from 'node:os';
import { setTimeout as pause } from 'node:timers/promises';
import { completeSpec, messageOf, RankwatchError, type BenchRequest, type BenchSpec } from '@rankwatch/core';
import { showProgress } from '../bench/progress-line.ts';
import { launchHere, launchOnHub, type BenchSession } from '../bench/session.ts';
import { createTable } from '../bench/table.ts';
import { untilInterrupted } from '../hubs/dashboard.ts';
import { requireWritable } from '../output/files.ts';
import { print, printJson, say } from '../output/say.ts';
import { createNarrator } from '../own-run/narrator.ts';

const LOOK_EVERY_MS = 200;
/** As a shell reports a command that Ctrl-C ended. */
const INTERRUPTED_STATUS = 130;

export interface BenchOptions extends Omit<BenchRequest, 'benchmark' | 'timeoutMs' | 'stallAfterMs'> {
  timeout?: number;
  stallAfter?: number;
  json?: boolean;
  save?: string;
  hub?: string;
}

/** Resolves to the exit status. */
export async function bench(benchmark: string, options: BenchOptions): Promise<number> {
  const { json = false, save, hub, timeout: timeoutMs, stallAfter: stallAfterMs, ...request } = options;
  const spec = completeSpec({ benchmark, timeoutMs, stallAfterMs, ...request });
  if (save !== undefined) {
    if (!isHere(spec))
      throw new RankwatchError('usage', '--save is for this host; use `rankwatch runs export`');
    requireWritable('--save', save);
  }
  const interrupted = untilInterrupted();
  const session = isHere(spec) ? await launchHere(spec, { hub, save }) : await launchOnHub(spec, { hub });
  let wasInterrupted = false;
  interrupted
    .then(() => {
      wasInterrupted = true;
      return session.stop();
    })
    .catch((error: unknown) => say(`cannot stop the run: ${messageOf(error)}`));
  try {
    const hasFinished = await follow(session, json);
    return hasFinished ? 0 : wasInterrupted ? INTERRUPTED_STATUS : 1;
  } finally {
    await session.close();
  }
}

function isHere({ hosts }: BenchSpec): boolean {
  return hosts.every((host) => host === hostname());
}

/** Resolves to whether the run finished. One that did not still gives the rows that it has. */
async function follow(session: BenchSession, json: boolean): Promise<boolean> {
  const narrator = createNarrator();
  const newLines = createTable();
  const startedMs = performance.now();
  for (;;) {
    const { result, run } = await session.look();
    showProgress(null);
    if (!json) print(...newLines(result));
    for (const finding of result.findings) narrator.tellFinding(finding);
    narrator.tellNewWarnings(run.warnings);
    if (run.status !== 'running') {
      if (json) printJson(result);
      say(`run ${run.id}: ${result.failure ?? run.verdict.sentence}`);
      return run.status === 'finished';
    }
    showProgress(result, performance.now() - startedMs);
    await pause(LOOK_EVERY_MS);
  }
}
