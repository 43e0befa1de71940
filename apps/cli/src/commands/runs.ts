import { setTimeout as pause } from 'node:timers/promises';
import {
  formatCommand,
  isLive,
  messageOf,
  RankwatchError,
  runLines,
  runListLines,
  stackLines,
  type RunFilter,
  type Since,
} from '@rankwatch/core';
import { withHub, type HubClient } from '../hubs/client.ts';
import type { HubChoice } from '../hubs/discovery.ts';
import { requireWritable, writeAtomically } from '../output/files.ts';
import { inform, print, printJson, say } from '../output/say.ts';

const LOOK_EVERY_MS = 100;

export interface RunsOptions extends HubChoice {
  json?: boolean;
}

export interface StepOptions extends RunsOptions {
  step?: string;
}

export interface ListOptions extends RunsOptions, Omit<RunFilter, 'since'> {
  owner?: string;
  since?: Since;
  limit: number;
  search: string;
}

export async function listRuns(options: ListOptions): Promise<void> {
  const { limit, search, job, owner, account, partition, host, since, verdict } = options;
  const filter = { job, owner, account, partition, host, since, verdict };
  const runs = await withHub(options, (hub) => hub.runs.list.query({ limit, search, ...filter }));
  if (options.json) return printJson(runs);
  if (runs.length === 0 && Object.values(filter).some((part) => part !== undefined))
    return print('No run that you may see matches.');
  if (runs.length === 0 && search) return print('No run has all of those words.');
  if (runs.length === 0) return print('No runs yet. Start one with: rankwatch watch -- mpirun -np 4 ./app');
  print(...runListLines(runs));
}

export async function showRun(id: string, options: StepOptions): Promise<void> {
  const [run, report] = await withHub(options, (hub) =>
    Promise.all([hub.runs.get.query({ id, step: options.step }), hub.runs.report.query({ id })]),
  );
  if (options.json)
    return printJson({
      ...report,
      ...run,
      ...(options.step === undefined && { worldSize: report.worldSize, watchedRanks: report.watchedRanks }),
      steps: report.steps.map((each) => ({ ...each, ...run.steps.find((step) => step.id === each.id) })),
      efficiency: report.efficiency,
      outcome: run.endedAt === null ? null : report.outcome,
      states: undefined,
      waits: undefined,
      pastMs: undefined,
    });
  // An older hub sends no time.
  print(...runLines(run, report.time ?? [], options.step));
}

export async function stopRun(id: string, options: RunsOptions): Promise<void> {
  await withHub(options, (hub) => hub.runs.stop.mutate({ id }));
  if (options.json) printJson({ id, stopping: true });
  else print(`Stopping run ${id}.`);
}

export interface StacksOptions extends StepOptions {
  ranks?: number[];
  full?: boolean;
}

export async function showStacks(id: string, options: StacksOptions): Promise<void> {
  const { step, ranks, full } = options;
  const stacks = await withHub(options, async (hub) => {
    if (isLive(await hub.runs.get.query({ id }))) await hub.stacks.take.mutate({ id, step, ranks });
    for (;;) {
      const view = await hub.stacks.get.query({ id, step, ranks, isWhole: full });
      if (!view.isPending) return view;
      await pause(LOOK_EVERY_MS);
    }
  });
  if (options.json) return printJson(stacks);
  const lines = stackLines(stacks);
  print(...(lines.length > 0 ? lines : ['No stack of these ranks was kept.']));
}

export interface ExportOptions extends RunsOptions {
  output?: string;
  markdown?: boolean;
  trace?: boolean;
  withSource?: boolean;
}

interface ExportFormat {
  extension: string;
  fetch: (hub: HubClient, input: { id: string; withSource: boolean }) => Promise<string | Buffer>;
  advice: (file: string) => string;
}

const FORMATS = {
  recording: {
    extension: '.rankwatch',
    fetch: async (hub, input) => Buffer.from((await hub.runs.recording.query(input)).base64, 'base64'),
    advice: (file) => `replay it with: rankwatch open ${formatCommand([file])}`,
  },
  markdown: {
    extension: '.md',
    fetch: (hub, input) => hub.runs.markdown.query(input),
    advice: () => 'read it before you publish it',
  },
  trace: {
    extension: '.trace.json',
    fetch: (hub, { id }) => hub.runs.trace.query({ id }),
    advice: () => 'open it in Perfetto',
  },
} satisfies Record<string, ExportFormat>;

export async function exportRun(id: string, options: ExportOptions): Promise<void> {
  const isMarkdown = options.markdown ?? options.output?.endsWith('.md') ?? false;
  const format: ExportFormat = FORMATS[options.trace ? 'trace' : isMarkdown ? 'markdown' : 'recording'];
  const file = options.output ?? id + format.extension;
  requireWritable('--output', file);
  const { withSource = false } = options;
  const content = await withHub(options, async (hub) => {
    const { places = [] } = withSource ? await hub.source.get.query({ id }) : {};
    if (withSource && !places.some(({ excerpt }) => excerpt?.lines.length))
      say('warning: the hub has no source lines of this run');
    return await format.fetch(hub, { id, withSource });
  });
  try {
    writeAtomically(file, content);
  } catch (error) {
    throw new RankwatchError('unavailable', `cannot write ${file}: ${messageOf(error)}`, error);
  }
  if (options.json) printJson({ id, file });
  else inform(`saved ${file}; ${format.advice(file)}`);
}
