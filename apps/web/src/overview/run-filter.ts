import { runCategories, type FilterChoices, type RunCategory } from '@rankwatch/core';
import { sinceIn, textIn } from '../app/search-text.ts';

/** The overview's filter, as it lives in the address. */
export interface RunFilter {
  q?: string | undefined;
  show?: RunCategory | undefined;
  mine?: true | undefined;
  owner?: string | undefined;
  account?: string | undefined;
  partition?: string | undefined;
  host?: string | undefined;
  since?: string | undefined;
  /** The key of the shared stall whose jobs are listed. */
  stall?: string | undefined;
}

export const PERIODS = new Map([
  ['1h', 'Last hour'],
  ['24h', 'Last 24 hours'],
  ['7d', 'Last 7 days'],
  ['30d', 'Last 30 days'],
]);

export function parseRunFilter(search: Record<string, unknown>): RunFilter {
  const { q, show, mine, owner, account, partition, host, since, stall } = search;
  return {
    q: textIn(q),
    show: runCategories.find((category) => category === show),
    mine: mine === true || undefined,
    owner: textIn(owner),
    account: textIn(account),
    partition: textIn(partition),
    host: textIn(host),
    since: sinceIn(since),
    stall: textIn(stall),
  };
}

export function mergeChoices(listed: FilterChoices, live: FilterChoices = listed): FilterChoices {
  const merged = (name: keyof FilterChoices): string[] =>
    [...new Set([...listed[name], ...live[name]])].toSorted();
  return { owner: merged('owner'), account: merged('account'), partition: merged('partition') };
}
