import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatSizes, parseSizes } from './sizes.ts';

test.for([
  ['8,8K, 4MiB', [8, 8192, 4_194_304]],
  ['0b,1k,1g', [0, 1024, 2 ** 30]],
  ['0:4', [0, 1, 2, 4]],
  ['3:20,64:64', [3, 6, 12, 20, 64]],
] as const)('%s', ([text, sizes]) => {
  expect(parseSizes(text)).toEqual(sizes);
});

test.for(['', '8,', '4MB', '1.5K', '-1', '8:4', '1:2:4', '1e3', ':8'])(
  '"%s" is refused, with an example',
  (text) => {
    expect(() => parseSizes(text)).toThrow(/is not a .*; write it as/);
  },
);

test('a list reads back as it was written', () => {
  const size = fc.oneof(
    fc.nat(2 ** 30),
    fc.nat(6).map((power) => 2 ** power),
    fc.constant(0),
  );
  fc.assert(
    fc.property(fc.array(size, { minLength: 1 }), (sizes) => {
      expect(parseSizes(formatSizes(sizes))).toEqual(sizes);
    }),
    { seed: 1 },
  );
});
