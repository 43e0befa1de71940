import { release } from 'node:os';
import {
  formatCount,
  isPortUp,
  limits,
  risenCounters,
  truncate,
  type Machine,
  type Port,
} from '@rankwatch/core';
import type { InterfaceLister } from '@rankwatch/native';
import { readHardware } from './hardware.ts';
import { readPorts } from './ports.ts';

/** Reading an adapter's counters takes its firmware milliseconds. */
const CALM_EVERY_MS = 10_000;
const WAITING_EVERY_MS = 1000;

/**
 * Returns a function that tells of this host, when it is time to look again. Ports are held against a reading from before
 * the longest current wait began, so that yesterday's errors explain nothing today.
 */
export function createMachineWatch(
  version: string,
  listInterfaces: InterfaceLister,
  sysfs?: string,
): (clockMs: number, longestWaitMs: number) => Machine | undefined {
  const namesByIp = new Map<string, string>();
  let readings: { clockMs: number; ports: Port[] }[] = [];
  let hasChanges = false;
  let hardware: ReturnType<typeof readHardware> | undefined;
  return (clockMs, longestWaitMs) => {
    const isWaiting = longestWaitMs >= WAITING_EVERY_MS;
    const sinceMs = clockMs - (readings.at(-1)?.clockMs ?? -Infinity);
    if (sinceMs < (isWaiting || hasChanges ? WAITING_EVERY_MS : CALM_EVERY_MS)) return undefined;
    const now = { clockMs, ports: readPorts(sysfs, { withRetries: true }) };
    const baseline =
      readings.findLast((reading) => reading.clockMs <= clockMs - longestWaitMs) ?? readings[0] ?? now;
    readings = [baseline, now];
    // An interface that is taken down drops out of the list, just when its address matters.
    for (const { name, ip } of listInterfaces()) namesByIp.set(ip, name);
    const interfaces = [...namesByIp].slice(0, limits.addressesPerHost).map(([ip, name]) => ({ name, ip }));
    const portChanges = isWaiting ? changesBetween(baseline.ports, now.ports) : [];
    hasChanges = portChanges.length > 0;
    return {
      kernel: release(),
      version,
      ...(hardware ??= readHardware(sysfs)),
      addresses: interfaces.map(({ ip }) => ip),
      interfaces,
      portChanges,
    };
  };
}

function changesBetween(before: Port[], after: Port[]): string[] {
  const fallen = after.filter(
    (port) => !isPortUp(port) && before.some((each) => each.name === port.name && isPortUp(each)),
  );
  return [
    ...fallen.map(({ name, state }) => `${name} went ${state}`),
    ...risenCounters(before, after).map(
      ({ port, counter, rise }) => `${counter} of ${port} rose by ${formatCount(rise)}`,
    ),
  ]
    .slice(0, limits.portChanges)
    .map((change) => truncate(change, limits.nameLength));
}
