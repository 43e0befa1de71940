import { setTimeout as pause } from 'node:timers/promises';
import {
  completeSpec,
  drillRequest,
  drills,
  type DrillName,
  type Finding,
  type JobSpec,
} from '@rankwatch/core';
import { launchHere, type OwnSession } from '../bench/own-session.ts';
import { locateHub } from '../hubs/discovery.ts';
import { requireWritable } from '../output/files.ts';
import { say } from '../output/say.ts';
import { createAbortRule } from '../own-run/abort-rule.ts';
import { keepForReplay } from '../own-run/kept-recordings.ts';
import { createNarrator } from '../own-run/narrator.ts';
import type { ResultFiles } from '../own-run/results.ts';
import { joinSharedHub } from '../own-run/shared-hub.ts';
import { INTERRUPTED_STATUS, stopOnInterrupt } from '../signals.ts';

const LOOK_EVERY_MS = 100;

export interface DrillOptions extends ResultFiles {
  stallAfter: number;
  abortOn: JobSpec['abortOn'];
  fault: boolean;
  hub?: string;
}

/** Resolves to the exit status. */
export async function drill(name: DrillName, options: DrillOptions): Promise<number> {
  const { report, save } = options;
  if (report !== undefined) requireWritable('--report', report);
  if (save !== undefined) requireWritable('--save', save);
  const spec = completeSpec(
    drillRequest(name, { hasFault: options.fault, stallAfterMs: options.stallAfter }),
  );
  const hasHub = locateHub(options) !== undefined;
  const { started: session, wasInterrupted } = await stopOnInterrupt(() =>
    launchHere(spec, { report, save, findAudience: (...run) => joinSharedHub(...run, options) }),
  );
  try {
    say(
      `${spec.benchmark} on ${spec.np} ranks${options.fault ? `: ${drills[name].symptom}` : ', with no fault'}`,
    );
    if (!hasHub) await session.own.serve('SSH_CONNECTION' in process.env);
    const status = await follow(session, options);
    return wasInterrupted() ? INTERRUPTED_STATUS : status;
  } finally {
    await session.close();
  }
}

async function follow(session: OwnSession, { abortOn, save }: DrillOptions): Promise<number> {
  const { own } = session;
  const narrator = createNarrator();
  let isEnding = false;
  const hear = createAbortRule(abortOn, (reason) => {
    if (own.state) narrator.tellStacks(own.state);
    if (!isEnding) say(`ending the drill: ${reason}`);
    isEnding = true;
    void session.stop('abort-on');
  });
  const isNews = (finding: Finding): boolean => narrator.tellFinding(finding);
  for (let hasToldHowToEnd = abortOn === 'any'; own.state; await pause(LOOK_EVERY_MS)) {
    const { state } = own;
    const hasNews = state.findings.filter(isNews).length > 0;
    for (const finding of state.findings) hear(finding, own);
    const hasStacks = !own.live?.stacks.isPending && narrator.tellStacks(state);
    if (state.end) {
      if (save === undefined) keepForReplay(own);
      narrator.tellEnd(state);
      return state.end.exitCode;
    }
    if (hasNews || hasStacks) session.save();
    if (hasStacks && !hasToldHowToEnd) say('the ranks stay stuck for you to look at; Ctrl-C ends the drill');
    hasToldHowToEnd ||= hasStacks;
    narrator.tellWarnings(state);
  }
  return 1;
}
