import { expect, test } from 'vitest';
import { parseRunSearch } from './selection.ts';

test('a bad field of the address costs only itself', () => {
  const good = { rank: 3, view: 'queues', at: 1500, color: 'waited', by: 'host', pair: '1-2' };
  expect(parseRunSearch(good)).toEqual(good);
  for (const field of Object.keys(good))
    for (const bad of [-1, 'constructor', '1-99999999', {}])
      expect(parseRunSearch({ ...good, [field]: bad })).toEqual({ ...good, [field]: undefined });
});
