import { countOf, formatTime, RankwatchError, tableLines } from '@rankwatch/core';
import { describeSweepRun, sweepAsJson } from '@rankwatch/core/sweeps';
import type { HubClient } from '../hubs/client.ts';
import { locateHub } from '../hubs/discovery.ts';
import { print, printJson, say } from '../output/say.ts';
import { readDefinition } from '../sweep/definition.ts';
import { withJudgingHub } from '../sweep/hub.ts';
import type { RunsOptions } from './runs.ts';

export async function addSweep(file: string, options: RunsOptions): Promise<void> {
  const definition = readDefinition(file);
  const sweep = await withJudgingHub(options, (hub) => hub.sweeps.add.mutate(definition));
  const when =
    sweep.dueAt === null
      ? sweep.isPaused
        ? 'It is paused.'
        : 'It has no schedule.'
      : `It next runs at ${formatTime(sweep.dueAt)}.`;
  if (sweep.dueAt !== null && !locateHub(options))
    say('no hub is running, and only `rankwatch up` or `rankwatch hub` keeps a schedule');
  if (options.json) printJson(sweep);
  else print(`Added ${sweep.name}, with ${countOf(sweep.cellCount, 'cell')}. ${when}`);
}

export async function listSweeps(options: RunsOptions): Promise<void> {
  const sweeps = await withJudgingHub(options, (hub) => hub.sweeps.list.query());
  if (options.json) return printJson(sweeps);
  if (sweeps.length === 0) return print('No sweeps yet. Add one with: rankwatch sweep add nightly.yaml');
  const rows = sweeps.map(({ name, cellCount, schedule, isAdded, isPaused, dueAt, latest }) => [
    name,
    String(cellCount),
    schedule && isAdded ? `${schedule.cron} ${schedule.timezone}` : '-',
    isPaused ? 'paused' : dueAt === null ? '-' : formatTime(dueAt),
    latest ? `${formatTime(latest.startedAt)}  ${describeSweepRun(latest)}` : '-',
  ]);
  print(...tableLines([['NAME', 'CELLS', 'SCHEDULE', 'NEXT', 'LAST'], ...rows]));
}

export async function exportSweep(name: string, options: RunsOptions): Promise<void> {
  const text = await withJudgingHub(options, (hub) => hub.sweeps.file.query({ name }));
  if (text === null)
    throw new RankwatchError('usage', `${name} holds only imported results, and has no file`);
  process.stdout.write(options.json ? sweepAsJson(text) : text);
}

export async function renameSweep(name: string, to: string, options: RunsOptions): Promise<void> {
  const sweep = await withJudgingHub(options, (hub) => hub.sweeps.rename.mutate({ name, to }));
  if (options.json) printJson(sweep);
  else
    print(
      `Renamed ${name} to ${to}.${sweep.subject === null ? '' : ' Change the name in your copy of its file too.'}`,
    );
}

const CHANGES = {
  remove: [(hub, name) => hub.sweeps.remove.mutate({ name }), 'Removed'],
  pause: [(hub, name) => hub.sweeps.pause.mutate({ name, isPaused: true }), 'Paused'],
  resume: [(hub, name) => hub.sweeps.pause.mutate({ name, isPaused: false }), 'Resumed'],
  cancel: [(hub, name) => hub.sweeps.cancel.mutate({ name }), 'Cancelling'],
  accept: [(hub, name) => hub.sweeps.accept.mutate({ name }), 'Accepted the regressions of'],
} satisfies Record<string, [(hub: HubClient, name: string) => Promise<unknown>, string]>;

export type SweepChange = keyof typeof CHANGES;

export async function changeSweep(change: SweepChange, name: string, options: RunsOptions): Promise<void> {
  const [act, done] = CHANGES[change];
  await withJudgingHub<unknown>(options, (hub) => act(hub, name));
  if (options.json) printJson({ name, done: change });
  else print(`${done} ${name}.`);
}
