import { groupBy } from '../collections/memo.ts';
import { nameRanks, sortRanks } from '../formats/ranks.ts';
import { capitalize, truncate } from '../formats/text.ts';
import type { RankDetail } from '../model/detail.ts';
import type { Evidence } from '../model/finding.ts';
import { limits } from '../model/limits.ts';
import { latestTraits, type StepState } from '../state/step-state.ts';

/** A setting with more values than this is meant to differ, as a device for each rank of a host is. */
const MAX_VALUES = 4;
const MAX_DIFFERENCES = 8;
export const LIBRARY = 'the library';

/** Ranks with the same library and the same transport settings. */
export interface Setup extends Pick<RankDetail, 'library' | 'settings'> {
  ranks: number[];
}

/** Largest first. Each agent sends the tables of one rank of each. */
export function setupsOf(step: StepState): Setup[] {
  const ranks = sortRanks(step.ranks.reported);
  return [...groupBy(ranks, (rank) => step.ranks.setup(rank))]
    .flatMap(([hash, alike]) => {
      const known = hash === 0 ? undefined : alike.find((rank) => latestTraits(step, rank)?.library);
      const detail = known === undefined ? undefined : latestTraits(step, known);
      return detail ? { ranks: alike, library: detail.library, settings: detail.settings } : [];
    })
    .toSorted((a, b) => b.ranks.length - a.ranks.length);
}

/** The ranks whose library or transport settings differ from the rest. */
export function setupDifferences(step: StepState): Evidence[] {
  const setups = setupsOf(step).map((setup) => ({ ranks: setup.ranks, traits: traitsOf(setup) }));
  const names = setups.length > 1 ? new Set(setups.flatMap(({ traits }) => [...traits.keys()])) : [];
  return [...names]
    .flatMap((name) => {
      const [usual, ...odd] = [...groupBy(setups, ({ traits }) => traits.get(name))]
        .map(([value, alike]) => ({ value, ranks: alike.flatMap(({ ranks }) => ranks) }))
        .toSorted((a, b) => b.ranks.length - a.ranks.length);
      if (!usual || (odd.length >= MAX_VALUES && name !== LIBRARY)) return [];
      return odd.map((each) => ({
        text: truncate(
          `${capitalize(describe(name, each))}, where ${describe(name, usual)}.`,
          limits.textLength,
        ),
        ranks: each.ranks.toSorted((a, b) => a - b),
        view: 'settings' as const,
      }));
    })
    .slice(0, MAX_DIFFERENCES);
}

/** Its library and settings by name. A setting's value here is the whole `NAME=value`. */
export function traitsOf({ library, settings }: Setup): Map<string, string> {
  return new Map([
    [LIBRARY, library],
    ...settings.map((setting): [string, string] => [setting.split('=', 1)[0] ?? '', setting]),
  ]);
}

function describe(name: string, { value, ranks }: { value: string | undefined; ranks: number[] }): string {
  const ending = ranks.length === 1 ? 's' : '';
  if (value === undefined) return `${nameRanks(ranks)} leave${ending} ${name} unset`;
  return `${nameRanks(ranks)} ${name === LIBRARY ? 'run' : 'set'}${ending} ${value}`;
}
