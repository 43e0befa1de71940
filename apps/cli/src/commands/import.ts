import { randomUUID } from 'node:crypto';
import {
  countOf,
  formatBytes,
  formatCount,
  formatTime,
  limits,
  RankwatchError,
  tableLines,
} from '@rankwatch/core';
import {
  hasOnlyZeros,
  nameTable,
  regressionLines,
  sweepNameSchema,
  type ImportOutcome,
  type Regression,
} from '@rankwatch/core/sweeps';
import type { HubClient } from '../hubs/client.ts';
import { print, printJson, say } from '../output/say.ts';
import { readTableFile, type TableFile } from '../sweep/table-file.ts';
import { withJudgingHub } from '../sweep/hub.ts';
import type { RunsOptions } from './runs.ts';

/** Fits in a request even if JSON spells each character with six. */
const PIECE_LENGTH = Math.floor(limits.requestBytes / 6) - 256;

export interface ImportOptions extends RunsOptions {
  dryRun?: boolean;
  sweep: string;
  test?: string[];
  repeats?: boolean;
  date?: number;
}

/** Every file is read before any is stored. Resolves to the exit status. */
export async function importFiles(names: string[], options: ImportOptions): Promise<number> {
  const { sweep, test: tests = [], date } = options;
  const problem = sweepNameSchema.safeParse(sweep).error?.issues[0]?.message;
  if (problem !== undefined) throw new RankwatchError('usage', `--sweep: ${problem}`);
  if (date !== undefined && names.length > 1) throw new RankwatchError('usage', '--date is for one file');
  if (names.length > limits.importFiles)
    throw new RankwatchError('usage', `an import takes at most ${formatCount(limits.importFiles)} files`);
  const files = names.map((name) =>
    readTableFile(name, { tests, areRepeats: options.repeats ?? false }, date),
  );
  if (tests.length > 0 && !files.some(({ takesNames }) => takesNames))
    say('warning: --test is not used, since every table says which test it is');

  const { outcomes, regressions } = options.dryRun
    ? { outcomes: [], regressions: [] }
    : await withJudgingHub(options, (hub) => store(hub, sweep, files));
  if (options.json)
    printJson(
      files.flatMap(({ tables, imported: { file, at } }, index) => {
        const outcome = outcomes[index] ?? { status: 'dry-run', run: null, at, sameTextAs: null };
        return tables.map((table) => ({ ...table, file, ...outcome }));
      }),
    );
  else
    print(
      ...tableLines(files.flatMap(tableRows)),
      ...(options.dryRun ? [] : ['']),
      ...outcomes.map((outcome, index) => `${names[index]}: ${describeOutcome(outcome)}`),
      ...regressions.flatMap(regressionLines),
      '',
      summarize(outcomes, sweep),
    );
  return files.some(({ imported }) => imported.tables.some(({ failure }) => failure !== null)) ? 1 : 0;
}

const tableRows = ({ tables, imported }: TableFile): string[][] =>
  tables.map((table) => [
    imported.file,
    table.tool,
    nameTable(table),
    table.unit,
    countOf(table.rows.length, 'row'),
    table.hasWrongData
      ? 'WRONG DATA'
      : hasOnlyZeros(table)
        ? 'ONLY ZEROS'
        : `up to ${formatBytes(table.rows.at(-1)?.sizeBytes ?? 0)}`,
  ]);

function describeOutcome({ status, run, at, sameTextAs }: ImportOutcome): string {
  const which = `run ${run}, of ${formatTime(at)}`;
  const twin = sameTextAs === null ? '' : `; run ${sameTextAs} has the same text, and another date`;
  return {
    stored: `stored as ${which}${twin}`,
    'already-stored': `already stored, as ${which}`,
    updated: `already stored, as ${which}, whose tables are now as above`,
    'too-old': `not kept, since it is of ${formatTime(at)}, and a sweep keeps its newest ${limits.sweepRuns} runs`,
  }[status];
}

function summarize(outcomes: ImportOutcome[], sweep: string): string {
  const [stored = 0, updated = 0] = ['stored', 'updated'].map(
    (wanted) => outcomes.filter(({ status }) => status === wanted).length,
  );
  if (stored + updated === 0) return 'Nothing was stored.';
  const counts = [stored > 0 && countOf(stored, 'new run'), updated > 0 && countOf(updated, 'updated run')];
  return `Stored in the history of ${sweep}: ${counts.filter(Boolean).join(' and ')}.`;
}

/** The regressions are those that stand afterwards. */
async function store(
  hub: HubClient,
  name: string,
  files: TableFile[],
): Promise<{ outcomes: ImportOutcome[]; regressions: Regression[] }> {
  const [upload, text] = [randomUUID(), JSON.stringify(files.map(({ imported }) => imported))];
  for (let offset = 0; offset < text.length; offset += PIECE_LENGTH)
    await hub.sweeps.uploadFiles.mutate({ upload, offset, text: text.slice(offset, offset + PIECE_LENGTH) });
  const outcomes = await hub.sweeps.importFiles.mutate({ name, upload });
  const regressions = (await hub.sweeps.list.query()).find((sweep) => sweep.name === name)?.regressions ?? [];
  return { outcomes, regressions };
}
