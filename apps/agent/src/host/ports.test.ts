import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readPorts } from './ports.ts';

test('what a simulated sysfs does not give is left out, and never read as zero', () => {
  const root = mkdtempSync(path.join(tmpdir(), 'rankwatch-sysfs-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const files = {
    'infiniband/mlx5_0/ports/1/state': '4: ACTIVE',
    'infiniband/mlx5_0/ports/1/rate': '2.5 Gb/sec (1X SDR)',
    'infiniband/mlx5_0/ports/1/counters/symbol_error': '7',
    'infiniband/mlx5_0/ports/1/counters/link_downed': 'N/A (no PMA)',
    'net/lo/type': '772',
    'net/eth0/type': '1',
    'net/eth0/operstate': 'down',
    'net/eth0/speed': '-1',
    'net/eth0/mtu': '9000',
  };
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(root, 'class', file)), { recursive: true });
    writeFileSync(path.join(root, 'class', file), `${text}\n`);
  }

  expect(readPorts(root)).toEqual([
    {
      name: 'mlx5_0:1',
      kind: 'rdma',
      state: 'active',
      rateMbps: 2500,
      mtu: null,
      errors: { symbol_error: 7 },
    },
    { name: 'eth0', kind: 'net', state: 'down', rateMbps: null, mtu: 9000, errors: {} },
  ]);
});
