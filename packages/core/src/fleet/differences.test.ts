import { expect, test } from 'vitest';
import { findDifferences } from './differences.ts';
import { risenCounters, type Inventory, type Port } from './inventory.ts';

const port: Port = {
  name: 'mlx5_0:1',
  kind: 'rdma',
  state: 'active',
  rateMbps: 200_000,
  mtu: null,
  errors: {},
};

function host(changes: Partial<Inventory> = {}) {
  const usual = { cores: 64, memoryBytes: 2 ** 38, kernel: '6.1', mpiLibraries: [], providers: null };
  return { version: '1.0.0', inventory: { ...usual, ports: [port], ...changes } };
}

test('the odd host is told what the others have', () => {
  const slow = host({ ports: [{ ...port, rateMbps: 50_000 }], memoryBytes: 2 ** 38 - 2 ** 20 });
  expect(
    findDifferences([host(), slow, host(), host({ ports: [] }), { version: '', inventory: null }]),
  ).toEqual([
    [],
    [{ trait: 'port mlx5_0:1', value: 'active, 50 Gb/s', usual: 'active, 200 Gb/s' }],
    [],
    [{ trait: 'port mlx5_0:1', value: 'none', usual: 'active, 200 Gb/s' }],
    [],
  ]);
});

test('of two that disagree, neither is the usual one', () => {
  expect(findDifferences([host(), host({ cores: 32 })])).toEqual([
    [{ trait: 'cores', value: '64', usual: null }],
    [{ trait: 'cores', value: '32', usual: null }],
  ]);
  expect(findDifferences([host()])).toEqual([[]]);
});

test('only a counter that was known before, and is higher now, has risen', () => {
  const before = [{ ...port, errors: { symbol_error: 2, link_downed: 9 } }];
  const after = [{ ...port, errors: { symbol_error: 5, link_downed: 0, port_rcv_errors: 7 } }];
  expect(risenCounters(before, after)).toEqual([{ port: 'mlx5_0:1', counter: 'symbol_error', rise: 3 }]);
});
