/** The processes of one host's part of a benchmark: started now, or left by an earlier agent. */
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { portSchema, RankwatchError, routeSchema } from '@rankwatch/core';
import * as z from 'zod';
import { readPorts } from '../host/ports.ts';
import { endProcesses } from '../host/end-processes.ts';
import type { WatchedRun } from '../runs/watched-run.ts';
import { removeRunFolder } from '../segments/folder.ts';
import { startChild, type Child, type Command } from './child.ts';
import { awaitLaunchedRanks, listLaunched, offerStart, type LaunchedRanks } from './launched-ranks.ts';
import type { Preparation } from './engine.ts';
import { adoptChild, startDetachedChild } from './detached-child.ts';
import type { RankLine } from './rank-lines.ts';

const RECORD = 'ranks.json';
const GRACE_MS = 500;

const recordSchema = z.object({
  routes: z.array(routeSchema),
  /** As they were before the ranks started. */
  ports: z.array(portSchema),
  members: z.array(z.object({ rank: z.number().nullable(), pid: z.number(), startTime: z.number() })),
  /** Whether a launcher starts them, with those of other hosts. */
  isLaunched: z.boolean().default(false),
});
type ProcessRecord = z.infer<typeof recordSchema>;

export interface RankProcesses extends Pick<ProcessRecord, 'routes' | 'ports'> {
  /** Set where a launcher starts this host's ranks, with those of other hosts. */
  launched?: ((count: number, onLine: (line: RankLine) => void) => LaunchedRanks) | undefined;
  /** `rank` is null for a launcher that starts them all. */
  members: { rank: number | null; start(onLine: (line: RankLine) => void): Child }[];
}

const stemOf = (folder: string, rank: number | null): string =>
  path.join(folder, `child-${rank ?? 'launcher'}`);

export function spawnRanks(
  run: WatchedRun,
  { commands: own, routes, launched }: Preparation,
  outlivesAgent: boolean,
): RankProcesses {
  const { folder } = run;
  const record: ProcessRecord = {
    routes,
    ports: readPorts(),
    members: [],
    isLaunched: launched !== undefined,
  };
  const { launcher } = launched ?? {};
  const commands = launcher
    ? [{ rank: null, command: () => launcher(requireFolder()) }]
    : own.map(({ rank, ...command }) => ({ rank, command: () => command }));
  const requireFolder = (): string => {
    if (folder !== undefined) return folder;
    throw new RankwatchError(
      'unavailable',
      'it has no folder for the run; set RANKWATCH_DIR to one that can be written to',
    );
  };
  const keepRecord = (): void => writeFileSync(path.join(requireFolder(), RECORD), JSON.stringify(record));
  // The probe is for MPI's ranks. The core's write their segments themselves.
  const coreSettings = {
    LD_PRELOAD: process.env['LD_PRELOAD'],
    RANKWATCH_RUN: folder && path.basename(folder),
  };
  const members = commands.map(({ rank, command: commandOf }, index): RankProcesses['members'][number] => ({
    rank,
    start(onLine) {
      const command = rank === null ? keepingProbe(commandOf(), run) : commandOf();
      const environment = { ...run.environment, ...(rank !== null && coreSettings) };
      if (!outlivesAgent || folder === undefined) return startChild(command, environment, onLine);
      const child = startDetachedChild(stemOf(folder, rank), command, environment, onLine);
      if (child.process) record.members.push({ rank, ...child.process });
      if (index === commands.length - 1) keepRecord();
      return child;
    },
  }));
  return {
    ...record,
    members,
    launched:
      launched &&
      ((count, onLine) => {
        const { RANKWATCH_DIR, RANKWATCH_RUN } = run.environment;
        const { words, settings } = keepingProbe(launched.rank, run);
        offerStart(requireFolder(), { words, settings: { ...settings, RANKWATCH_DIR, RANKWATCH_RUN } });
        keepRecord();
        return awaitLaunchedRanks(requireFolder(), count, onLine);
      }),
  };
}

/** What the settings preload goes in front of the probe, and not in its place. */
function keepingProbe(command: Command, { environment }: WatchedRun): Command {
  const preload = [command.settings['LD_PRELOAD'], environment['LD_PRELOAD']].filter(Boolean).join(':');
  return { ...command, settings: { ...command.settings, LD_PRELOAD: preload || undefined } };
}

function readRecord(folder: string): ProcessRecord | undefined {
  try {
    return recordSchema.parse(JSON.parse(readFileSync(path.join(folder, RECORD), 'utf8')));
  } catch {
    return undefined;
  }
}

/** Nothing where the ranks were never started, or the host has been restarted since. */
export function adoptRanks(folder: string | undefined): RankProcesses | undefined {
  const record = folder === undefined ? undefined : readRecord(folder);
  if (folder === undefined || !record) return undefined;
  let hasFinalized = false;
  const members = record.members.map(({ rank, ...process }): RankProcesses['members'][number] => ({
    rank,
    start: (onLine) => adoptChild(stemOf(folder, rank), process, onLine, () => hasFinalized),
  }));
  const launched: RankProcesses['launched'] = (count, onLine) =>
    awaitLaunchedRanks(folder, count, (line) => {
      hasFinalized ||= line.type === 'finalizing';
      onLine(line);
    });
  return { ...record, members, launched: record.isLaunched ? launched : undefined };
}

export function endRanks(folder: string): Promise<void> {
  const members = [...(readRecord(folder)?.members ?? []), ...listLaunched(folder)];
  removeRunFolder(folder);
  return endProcesses(members, GRACE_MS);
}
