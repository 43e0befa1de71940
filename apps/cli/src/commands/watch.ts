import { statSync } from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { createAgent } from '@rankwatch/agent';
import { isOpen, messageOf, type EndedBy, type Finding, type RunEnd } from '@rankwatch/core';
import { locateHub } from '../hubs/discovery.ts';
import { nativeFolder, version } from '../installation.ts';
import { requireWritable } from '../output/files.ts';
import { say } from '../output/say.ts';
import { startJob } from '../watch/job.ts';
import { createNarrator } from '../own-run/narrator.ts';
import type { OwnHub } from '../own-run/own-hub.ts';
import { writeResults, type ResultFiles } from '../own-run/results.ts';
import { describeRun } from '../watch/run-meta.ts';
import { joinSharedHub } from '../own-run/shared-hub.ts';

/** As `timeout` exits when it ends a command. */
const ABORTED_STATUS = 124;
const NARRATE_EVERY_MS = 250;

const CANCELLING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
/** Batch systems announce the time limit with these, and jobs checkpoint on them. */
const PASSING_SIGNALS = ['SIGUSR1', 'SIGUSR2', 'SIGALRM', 'SIGXCPU'] as const;

export interface WatchOptions extends ResultFiles {
  stallAfter: number;
  abortOn: 'never' | 'proven' | 'any';
  hub?: string;
}

/** Resolves to the exit status. From the moment that the job starts, nothing that fails in here may end it. */
export async function watch(command: string[], options: WatchOptions): Promise<number> {
  if (options.report !== undefined) requireWritable('--report', options.report);
  if (options.save !== undefined) requireWritable('--save', options.save);
  const hasSharedHub = locateHub(options) !== undefined;

  const agent = createAgent({ version, nativeFolder });
  const meta = describeRun(command, options.stallAfter, isProgramOrScript);
  const run = agent.watch({
    meta,
    environment: process.env,
    onStopRequest: (person) => endJob('stop', `${person} asked to stop it`),
  });
  const narrator = createNarrator();
  let own: OwnHub | undefined;
  let endedBy: EndedBy | undefined;
  let isEnding = false;

  const save = (): void => own && writeResults(own, options, shared.isConnected);

  function freeze(by: EndedBy): void {
    endedBy ??= by;
    job.noteProcesses();
    run.freeze(by);
    setImmediate(save);
  }

  function endJob(by: EndedBy, reason: string): void {
    if (isEnding) return;
    isEnding = true;
    say(`ending the job: ${reason}`);
    freeze(by);
    void job.end();
  }

  function onCancel(signal: NodeJS.Signals): void {
    if (endedBy !== undefined && signal === 'SIGINT') return endJob('signal', 'interrupted again');
    freeze('signal');
    job.forward(signal);
  }

  function onFinding(finding: Finding): void {
    run.report({ type: 'finding', finding });
    if (narrator.tellFinding(finding)) setImmediate(save);
    const isFatal =
      options.abortOn === 'any' || (options.abortOn === 'proven' && finding.certainty === 'proven');
    // On the next turn, so that findings of the same moment are all told first.
    if (isOpen(finding) && isFatal && endedBy === undefined)
      setImmediate(() => endJob('abort-on', `--abort-on ${options.abortOn}`));
  }

  for (const signal of CANCELLING_SIGNALS) process.on(signal, onCancel);
  for (const signal of PASSING_SIGNALS) process.on(signal, () => job.forward(signal));
  process.on('uncaughtException', (error) => say(`internal error; the job goes on: ${messageOf(error)}`));
  const job = startJob(command, run.environment, () => run.processes());
  const shared = joinSharedHub(agent, run, options);

  try {
    // Loaded only now, so that the job does not wait for it.
    const { startOwnHub } = await import('../own-run/own-hub.ts');
    const uplink = agent.addUplink({
      diagnosedBy: 'hub',
      onRefused: (reason) => say(`the job is no longer watched: ${reason}`),
    });
    own = startOwnHub(uplink, () => meta.id, onFinding);
    if (!hasSharedHub) await own.serve();
  } catch (error) {
    say(`the job is not diagnosed: ${messageOf(error)}`);
  }
  const narrating = setInterval(() => {
    const state = own?.state();
    if (state) narrator.tellWarnings(state);
  }, NARRATE_EVERY_MS);

  const { status, failure } = await job.exited;
  isEnding = true;
  if (failure !== undefined)
    run.report({ type: 'warning', warning: { rank: null, text: `rankwatch ${failure}.` } });
  if (endedBy !== undefined) await job.endLeftovers();
  const end = describeEnd(status, endedBy);
  await run.finish({ type: 'ended', end });
  await nextTurn();
  clearInterval(narrating);

  const isOnSharedHub = await shared.close();
  const state = own?.state();
  if (own) writeResults(own, options, isOnSharedHub);
  if (state) narrator.tellEnd(state);
  agent.close();
  await own?.close();
  return end.exitCode;
}

function describeEnd(status: number, endedBy: EndedBy | undefined): RunEnd {
  const outcome = endedBy === undefined ? (status === 0 ? 'finished' : 'failed') : 'aborted';
  return { outcome, exitCode: endedBy === 'abort-on' ? ABORTED_STATUS : status, endedAt: Date.now() };
}

function isProgramOrScript(word: string): boolean {
  const folders = word.includes('/') ? [''] : ['.', ...(process.env['PATH'] ?? '').split(':')];
  return folders.some((folder) => {
    try {
      return statSync(path.resolve(folder, word)).isFile();
    } catch {
      return false;
    }
  });
}
