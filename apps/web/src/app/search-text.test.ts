import { defaultStringifySearch } from '@tanstack/react-router';
import { expect, test } from 'vitest';
import { parseLaunchSearch } from '../launch/launch-search.ts';
import { parseRunFilter } from '../overview/run-filter.ts';
import { parseRunSearch } from '../run/selection.ts';
import { parseEditorSearch, parseSweepSearch } from '../sweeps/sweep-search.ts';
import { parseUsageSearch } from '../usage/usage-search.ts';
import { parseSearch } from './search-text.ts';

const TEXT_FIELDS = [
  [parseSweepSearch, ['run', 'against', 'cell', 'table']],
  [parseEditorSearch, ['name']],
  [parseLaunchSearch, ['like']],
  [parseRunFilter, ['q', 'owner', 'account', 'partition', 'host']],
  [parseUsageSearch, ['owner']],
] as const;

test.for([
  '6e6782413056',
  '1234567890e1',
  '123456789012',
  '12345678901234567890',
  '1.10',
  '007',
  '-0',
  '4711 ',
  'true',
  'null',
  '[1]',
  '{"a":1}',
  '"open',
])('%s stays text in every field, as a webhook or the router writes it', (text) => {
  for (const [parsePage, names] of TEXT_FIELDS) {
    const search = Object.fromEntries(names.map((name) => [name, text]));
    for (const address of [`?${new URLSearchParams(search)}`, defaultStringifySearch(search)])
      expect(parsePage(parseSearch(address))).toEqual(search);
  }
});

test('numbers, switches and quoted phrases come back as they went in', () => {
  const filter = { q: '"two words"', mine: true };
  expect(parseRunFilter(parseSearch(defaultStringifySearch(filter)))).toEqual(filter);
  expect(parseRunSearch(parseSearch('?step=0&rank=3&at=1500&pair=1-2'))).toEqual({
    step: 0,
    rank: 3,
    at: 1500,
    pair: '1-2',
  });
});
