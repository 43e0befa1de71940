import { expect, test } from 'vitest';
import { pack, unpack } from './packed-json.ts';

test('a value comes back as it was', () => {
  const numbers = [0, 21, 22, 0.001, 0.812, 1 / 3, 1e-9, -4, 2 ** 36 - 0.5, 2 ** 53, 1e300];
  const values = [
    numbers,
    { b: [{ a: null }, { a: true }, {}], a: ['', '0-3', 'é€😀', 'solve.c:10', false] },
  ];
  const { texts, table } = pack(values);
  expect(JSON.stringify(texts.map((text) => unpack(text, table)))).toBe(JSON.stringify(values));
});

test('like values share a table, and it keeps no name that has gone', () => {
  const { table } = pack([{ call: 'MPI_Recv', share: 0.5 }]);
  const like = pack([{ call: 'MPI_Recv', share: 0.25 }], table);
  expect(like.table).toBe(table);
  expect(like.texts[0]).toHaveLength(4);
  expect(pack([{ call: 'MPI_Send', share: 0.5 }], table).table).toEqual([['call', 'share'], 'MPI_Send']);
});
