import { createAgent } from '@rankwatch/agent';
import { Coordinator, describeNewRun } from '@rankwatch/coordinator';
import {
  codeRuleOf,
  createRunState,
  limits,
  surveyEvents,
  truncate,
  type CodeOptions,
  type Job,
  type Survey,
} from '@rankwatch/core';
import type { HubChoice } from '../hubs/discovery.ts';
import { ownHost } from '../nodes/allocation.ts';
import { mirrorToHub } from '../own-run/hub-sink.ts';
import { createRunSecret, OwnRun } from '../own-run/own-run.ts';
import { RunFiles, type ResultFiles } from '../own-run/run-files.ts';
import { nativeFolder, version } from '../runtime/installation.ts';
import { localPrincipal } from '../runtime/local-user.ts';

/** Every run has one, though nothing is timed in this kind. */
const STALL_AFTER_MS = 60_000;

/** Makes a run of what `attach` has seen, and leaves it with the hub or in the data folder. Resolves to its id. */
export async function keepRun(
  { surveys, problems, job }: { surveys: Survey[]; problems: string[]; job: Job | undefined },
  options: HubChoice & ResultFiles & CodeOptions,
): Promise<string> {
  const meta = describeNewRun({
    name: surveys[0]?.ranks[0]?.program ?? '',
    command: ['rankwatch', ...process.argv.slice(2)],
    directory: process.cwd(),
    stallAfterMs: STALL_AFTER_MS,
    codeRule: codeRuleOf(options),
  });
  const coordinator = new Coordinator({ run: createRunState(meta, localPrincipal('user').person) });
  const { run, apply } = coordinator;
  if (job) apply({ type: 'job', job });
  for (const text of problems)
    apply({ type: 'warning', warning: { rank: null, text: truncate(text, limits.textLength) } });
  surveys.flatMap(surveyEvents).forEach(apply);
  coordinator.end({ outcome: 'finished', exitCode: 0, endedAt: Date.now() });

  const agent = createAgent({ version, nativeFolder, host: ownHost() });
  const own = new OwnRun({ coordinator, secret: createRunSecret().secret, onStop: () => {} });
  new RunFiles(run, options).update(await mirrorToHub(agent, own, options).close());
  agent.close();
  return meta.id;
}
