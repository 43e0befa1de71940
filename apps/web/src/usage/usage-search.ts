import { sinceIn, textIn } from '../app/search-text.ts';

export interface UsageSearch {
  since?: string | undefined;
  owner?: string | undefined;
}

export function parseUsageSearch({ since, owner }: Record<string, unknown>): UsageSearch {
  return { since: sinceIn(since), owner: textIn(owner) };
}
