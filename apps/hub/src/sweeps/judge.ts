/** Reads a sweep's measurements for its judgement, a cell at a time, and lets the hub work in between. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { remember } from '@rankwatch/core';
import {
  CellHistories,
  companyOf,
  definitionOf,
  ENV,
  Judging,
  stampOfRun,
  surveyOf,
  trackGroupsOf,
  valuesInSettings,
  variantOf,
  type Judgement,
  type RunDefinition,
  type RunRecord,
  type Values,
  type Variant,
} from '@rankwatch/core/sweeps';
import type { StoredSweep, SweepStore } from '../store/sweep-store.ts';
import { readDefinition } from './catalog.ts';

export interface Reading {
  store: SweepStore;
  sweep: StoredSweep;
  /** Oldest first. */
  runs: RunRecord[];
  closing: AbortSignal;
}

export async function readHistories({ store, sweep, runs, closing }: Reading): Promise<CellHistories> {
  const histories = new CellHistories();
  const { earlierText: text } = sweep;
  const earlier = text === null ? undefined : definitionOf(readDefinition({ text }, true));
  const cellValues = new Map<string, Values>();
  const variants = new Map<string, Map<string, Variant>>();
  for (const run of runs) {
    await nextTurn(undefined, { signal: closing });
    const definition = run.trigger === 'import' ? null : await ranWith(store, run, earlier);
    const known = remember(variants, JSON.stringify(definition), () => new Map<string, Variant>());
    const cells: Variant[] = [];
    for (const name of await store.cellNames(run.id)) {
      const values = cellValues.get(name) ?? (await store.cell(run.id, name))?.values ?? {};
      cellValues.set(name, values);
      cells.push(remember(known, name, () => variantOf(name, values, definition)));
    }
    histories.add(stampOfRun(run), cells);
  }
  return histories;
}

/** With the settings that its ranks inherited. A run of an earlier release has its values only among those. */
async function ranWith(
  store: SweepStore,
  { id, definition }: RunRecord,
  earlier: RunDefinition | undefined,
): Promise<RunDefinition | null> {
  const settings = await store.someSettings(id);
  const recorded = valuesInSettings(settings ?? '');
  if (!definition)
    return earlier ? { ...earlier, fixed: settings === undefined ? earlier.fixed : recorded } : null;
  const inherited = Object.entries(recorded).filter(([name]) => name.startsWith(ENV));
  return { ...definition, fixed: { ...Object.fromEntries(inherited), ...definition.fixed } };
}

/** It reads each cell's history twice: the first time for what all series say of each one's noise, and of bad nights. */
export async function judge(
  { store, sweep, runs, closing }: Reading,
  histories: CellHistories,
): Promise<Judgement> {
  const surveys = [];
  for (const history of histories.all) {
    await nextTurn(undefined, { signal: closing });
    for (const [, tracks] of trackGroupsOf('', await store.entries(history))) surveys.push(surveyOf(tracks));
  }
  const judging = new Judging({
    runs: runs.map((run) => ({ ...stampOfRun(run), isImport: run.trigger === 'import' })),
    histories,
    company: companyOf(surveys),
    acceptances: sweep.acceptances,
    carried: sweep.carried,
  });
  for (const history of histories.all) {
    await nextTurn(undefined, { signal: closing });
    judging.add(history, await store.entries(history));
  }
  return judging.finish();
}
