import { groupBy, keptWhile } from '../collections/memo.ts';
import { formatRanks } from '../formats/ranks.ts';
import { packRanks } from '../model/rank-runs.ts';
import { RankSet } from '../model/rank-set.ts';
import type { StepState } from '../state/step-state.ts';
import { LIBRARY, setupsOf, traitsOf } from '../diagnosis/setup-differences.ts';

const MAX_VALUES = 8;

export interface SettingRow {
  name: string;
  /** The most common first. A null value is unset. */
  values: { value: string | null; ranks: string; firstRank: number; count: number; isSelected: boolean }[];
  omittedValues: number;
}

/** It changes whenever `setupsOf` may, and costs far less than that. */
export function setupsVersionOf({ ranks, details, outlines, run }: StepState): string {
  let [hash, lastSeq] = [0, 0];
  for (const rank of ranks.reported) hash = (Math.imul(hash, 31) + ranks.setup(rank)) | 0;
  for (const { detail } of details.values()) lastSeq = Math.max(lastSeq, run.seqOf.objects.get(detail) ?? 0);
  return `${ranks.reported.length} ${hash} ${details.size} ${outlines.count} ${lastSeq}`;
}

const packedSetupsOf = keptWhile(
  (step: StepState) =>
    setupsOf(step).map((setup) => ({ ranks: packRanks(setup.ranks), traits: traitsOf(setup) })),
  setupsVersionOf,
);

/** The library and every transport setting, those that differ between ranks first. */
export function settingsView(step: StepState, selected?: number): SettingRow[] {
  const setups = packedSetupsOf(step);
  const names = new Set(setups.flatMap(({ traits }) => [...traits.keys()]));
  const rows = [...names].map((name): SettingRow => {
    const values = [...groupBy(setups, ({ traits }) => traits.get(name))]
      .map(([trait, alike]) => {
        const ranks = new RankSet(alike.flatMap((setup) => setup.ranks));
        return {
          value: trait?.slice(name === LIBRARY ? 0 : name.length + 1) ?? null,
          ranks: formatRanks(ranks, 4),
          firstRank: ranks.from(0) ?? 0,
          count: ranks.size,
          isSelected: selected !== undefined && ranks.has(selected),
        };
      })
      .toSorted((a, b) => b.count - a.count);
    return {
      name: name === LIBRARY ? 'Library' : name,
      values: values.slice(0, MAX_VALUES),
      omittedValues: Math.max(0, values.length - MAX_VALUES),
    };
  });
  return rows.toSorted((a, b) => Number(b.values.length > 1) - Number(a.values.length > 1));
}
