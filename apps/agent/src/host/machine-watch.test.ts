import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { createMachineWatch } from './machine-watch.ts';

test("in a simulated sysfs, only what rose during the ranks' wait is told", () => {
  const sysfs = mkdtempSync(`${tmpdir()}/sysfs-`);
  onTestFinished(() => rmSync(sysfs, { recursive: true }));
  const counters = `${sysfs}/class/infiniband/mlx5_0/ports/1/hw_counters`;
  mkdirSync(counters, { recursive: true });
  const watch = createMachineWatch('1.0.0', () => [], sysfs);
  const changesAt = (clockMs: number, waitMs: number, count: number) => {
    writeFileSync(`${counters}/local_ack_timeout_err`, `${count}\n`);
    return watch(clockMs, waitMs)?.portChanges;
  };

  expect(changesAt(0, 0, 5)).toEqual([]);
  expect(changesAt(10_000, 0, 50)).toEqual([]);
  expect(changesAt(13_000, 2000, 53)).toEqual(['local_ack_timeout_err of mlx5_0:1 rose by 3']);
  expect(changesAt(15_000, 4000, 57)).toEqual(['local_ack_timeout_err of mlx5_0:1 rose by 7']);
  expect(changesAt(16_000, 0, 57)).toEqual([]);
});
