/** What an ended run comes to, as a trial of a sweep. */
import * as z from 'zod';
import { benchRowSchema } from '../bench/results.ts';
import { groupBy } from '../collections/memo.ts';
import { formatHostlist } from '../formats/hostlist.ts';
import { formatBytes } from '../formats/units.ts';
import { lastWordsOf } from '../launch/last-words.ts';
import { isOpen } from '../model/finding.ts';
import { limits } from '../model/limits.ts';
import type { Machine } from '../model/outside.ts';
import type { RunState } from '../state/run-state.ts';
import { percentile } from '../statistics/summary.ts';
import { benchmarks, type BenchmarkName } from '../bench/benchmarks.ts';
import { benchResult } from '../views/bench-result.ts';
import { setupsOf } from '../diagnosis/setup-differences.ts';
import { benchOf } from '../bench/state.ts';
import { leadingStep } from '../views/steps.ts';
import { rankFindings, verdictOf } from '../views/verdict.ts';
import type { Context, Series, Trial } from './results.ts';
import type { Values } from './sweep.ts';
import { readTables, type Table } from './tables/read-tables.ts';

export type Measured = Pick<Table, 'benchmark' | 'unit' | 'rows'> & Partial<Table>;

export interface Outcome {
  trial: Trial;
  /** Also of a trial that did not pass, as far as it got. */
  tables: Measured[];
  context: Context | null;
}

const rowLineSchema = benchRowSchema.extend({ type: z.literal('row') });

/** `benchmark` is the built-in one that was asked for, if any. */
export function outcomeOf(run: RunState, benchmark: BenchmarkName | null, values: Values): Outcome {
  const tables = tablesOf(run, benchmark);
  const finding = rankFindings(run.findings).find(isOpen);
  const [wrongSize] = tables.flatMap(({ wrongSizes = [] }) => wrongSizes);
  const isHang = finding !== undefined && !finding.isPostMortem && finding.kind !== 'rank-died';
  const isClean = run.end?.outcome === 'finished' && leadingStep(run).outcome !== 'failed';
  const lastWords = run.steps.size === 0 && !isClean ? lastWordsOf(run.output?.text ?? '') : undefined;
  const sentence = lastWords
    ? `The job failed with exit status ${run.end?.exitCode}: ${lastWords}`
    : verdictOf(run).sentence;
  const trial: Trial = {
    run: run.meta.id,
    outcome: isHang ? 'hung' : isClean && wrongSize === undefined ? 'passed' : 'failed',
    sentence:
      isClean && wrongSize !== undefined
        ? `The benchmark's own check found wrong data at ${formatBytes(wrongSize)}.`
        : sentence,
    kind: finding?.kind ?? null,
    layer: finding?.layer ?? null,
    durationMs: Math.max(0, (run.end?.endedAt ?? 0) - run.meta.startedAt),
  };
  return { trial, tables, context: contextOf(run, values) };
}

function tablesOf(run: RunState, benchmark: BenchmarkName | null): Measured[] {
  const bench = benchOf(run);
  if (bench)
    return [benchResult(run, bench)].map(({ benchmark: name, unit, rows }) => ({
      benchmark: name,
      unit,
      rows,
    }));
  const output = run.output?.text ?? '';
  if (benchmark === null) return readTables(output);
  const rows = (output.match(/^\{.*\}$/gm) ?? []).flatMap((line) => {
    try {
      return rowLineSchema.safeParse(JSON.parse(line)).data ?? [];
    } catch {
      return [];
    }
  });
  return [{ benchmark, unit: benchmarks[benchmark].unit, rows }];
}

function contextOf(run: RunState, values: Values): Context | null {
  const hosts = run.hosts.filter(({ machine }) => machine !== null);
  const distinct = (texts: string[]): string => [...new Set(texts)].filter(Boolean).toSorted().join('; ');
  const ofHosts = (read: (machine: Machine) => string): string =>
    distinct(hosts.flatMap(({ machine }) => (machine ? read(machine) : [])));
  if (hosts.length === 0) return null;
  const step = leadingStep(run);
  return {
    hardware: `${hosts.length} × ${ofHosts(({ hardware }) => hardware)}`,
    hosts: formatHostlist(hosts.map(({ name }) => name)),
    library:
      benchOf(run)?.spec.engine === 'core'
        ? `${step.library} ${ofHosts(({ version }) => version)}`
        : step.library,
    kernel: ofHosts(({ kernel }) => kernel),
    drivers: ofHosts(({ drivers }) => drivers),
    firmware: ofHosts(({ firmware }) => firmware),
    settings: distinct([
      ...Object.entries(values).map(([name, value]) => `${name.replace(/^env\./, '')}=${value}`),
      ...(setupsOf(step)[0]?.settings ?? []),
    ]),
  };
}

/** Joins the tables of a cell's repeats. A table is known by its name, and among equals by its place. */
export function seriesOf(repeats: readonly Measured[][]): Series[] {
  const named = repeats.flatMap((tables) =>
    [...groupBy(tables, nameTable)].flatMap(([name, alike]) =>
      alike.map((table, index) => ({ ...table, name: index === 0 ? name : `${name} (${index + 1})` })),
    ),
  );
  let room: number = limits.pointsPerCell;
  return [...groupBy(named, ({ name }) => name)].flatMap(([table, alike]) => {
    const rows = [
      ...groupBy(
        alike.flatMap((each) => each.rows),
        ({ sizeBytes }) => sizeBytes,
      ),
    ]
      .slice(0, room)
      .map(([sizeBytes, same]) => {
        const values = same.map(({ value }) => value).slice(0, limits.sweepRepeats);
        return { sizeBytes, value: percentile(values, 50), values };
      });
    room -= rows.length;
    return alike[0] && rows.length > 0 ? { table, unit: alike[0].unit, rows } : [];
  });
}

/** OSU's usual datatypes are left out, since only its later versions name them. */
export function nameTable({ benchmark, variant = '', ranks = null }: Measured): string {
  return [
    benchmark,
    /^MPI_(CHAR|INT|FLOAT)$/.test(variant) ? '' : variant,
    ranks === null ? '' : `${ranks} ranks`,
  ]
    .filter(Boolean)
    .join(', ');
}
