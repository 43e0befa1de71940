import { setTimeout as pause } from 'node:timers/promises';
import {
  completeSpec,
  createNarrator,
  drillRequest,
  drills,
  isOpen,
  isTimed,
  type DrillName,
  type LaunchSpec,
  type Narrator,
} from '@rankwatch/core';
import { launchHere, type OwnSession } from '../bench/own-session.ts';
import { locateHub } from '../hubs/discovery.ts';
import { requireWritable } from '../output/files.ts';
import { inform, say } from '../output/say.ts';
import type { ResultFiles } from '../own-run/run-files.ts';
import { mirrorToHub } from '../own-run/hub-sink.ts';
import { INTERRUPTED_STATUS, stopOnInterrupt } from '../runtime/signals.ts';

const LOOK_EVERY_MS = 100;

export interface DrillOptions extends ResultFiles {
  stallAfter: number;
  abortOn: LaunchSpec['abortOn'];
  fault: boolean;
  quiet?: boolean;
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
  const servesDashboard = locateHub(options) === undefined && !options.quiet;
  const narrator = createNarrator(say, inform);
  const onAbort = (): void => {
    narrate(session, narrator);
    say(`ending the drill: --abort-on ${options.abortOn}`);
  };
  inform(
    `${spec.benchmark} on ${spec.np} ranks${options.fault ? `: ${drills[name].symptom}` : ', with no fault'}`,
  );
  if (isTimed(spec))
    inform(
      options.fault
        ? 'sampling its time; the advisory takes a while to show'
        : 'sampling its time until its last iteration',
    );
  const { started: session, wasInterrupted } = await stopOnInterrupt(() =>
    launchHere(spec, {
      ...options,
      servesDashboard,
      onAbort,
      openSink: (...run) => mirrorToHub(...run, options),
    }),
  );
  const { run } = session.own;
  try {
    for (let hasToldHowToEnd = false; !run.end; await pause(LOOK_EVERY_MS)) {
      const staysStuck = narrate(session, narrator) && options.abortOn !== 'any';
      if (hasToldHowToEnd || !(staysStuck || run.advisories.some(isOpen))) continue;
      say(
        staysStuck
          ? 'the ranks stay stuck for you to look at; Ctrl-C ends the drill'
          : 'an advisory ends no job, so the ranks go on to their last iteration; Ctrl-C ends the drill sooner',
      );
      hasToldHowToEnd = true;
    }
    narrate(session, narrator);
    session.files.keepForReplay();
    narrator.tellEnd(run);
    return wasInterrupted() ? INTERRUPTED_STATUS : (run.end.exitCode ?? 1);
  } finally {
    await session.close();
  }
}

/** Returns whether it told any stacks. */
function narrate(session: OwnSession, narrator: Narrator): boolean {
  const { run, coordinator } = session.own;
  const hasChanged = run.findings.filter((finding) => narrator.tellFinding(finding)).length > 0;
  const hasAdvice = run.advisories.filter((advisory) => narrator.tellAdvisory(advisory)).length > 0;
  const hasStacks = !coordinator.stacks.isPending && narrator.tellStacks(run);
  if (hasChanged || hasAdvice || hasStacks) session.save();
  narrator.tellWarnings(run);
  return hasStacks;
}
