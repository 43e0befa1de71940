import { expect, test } from 'vitest';
import { describeComparison } from './comparison.ts';

test('a comparison on one host says that the network was not tried', () => {
  const on = (...hosts: string[]) => describeComparison({ sentence: 'Both pass.', mpi: { hosts } });
  expect(on('n1')).toBe('Both pass. It ran on one host, so the network was not tried.');
  expect(on('n1', 'n2')).toBe('Both pass.');
});
