import { groupBy } from '../collections/memo.ts';
import { formatRanks, sortRanks } from '../formats/ranks.ts';
import type { StepState } from '../state/step-state.ts';
import { LIBRARY, setupsOf, traitsOf } from '../diagnosis/setup-differences.ts';

const MAX_VALUES = 8;

export interface SettingRow {
  name: string;
  /** The most common first. A null value is unset. */
  values: { value: string | null; ranks: string; firstRank: number; count: number; isSelected: boolean }[];
  omittedValues: number;
}

/** The library and every transport setting, those that differ between ranks first. */
export function settingsView(step: StepState, selected?: number): SettingRow[] {
  const setups = setupsOf(step).map((setup) => ({ ranks: setup.ranks, traits: traitsOf(setup) }));
  const names = new Set(setups.flatMap(({ traits }) => [...traits.keys()]));
  const rows = [...names].map((name): SettingRow => {
    const values = [...groupBy(setups, ({ traits }) => traits.get(name))]
      .map(([trait, alike]) => {
        const ranks = sortRanks(alike.flatMap((setup) => setup.ranks));
        return {
          value: trait?.slice(name === LIBRARY ? 0 : name.length + 1) ?? null,
          ranks: formatRanks(ranks, 4),
          firstRank: ranks[0] ?? 0,
          count: ranks.length,
          isSelected: selected !== undefined && ranks.includes(selected),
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
