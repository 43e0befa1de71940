import { conditionOf, type FleetHost, type HostCondition, type Port } from '@rankwatch/core';
import type { Look } from '../ui/badge.tsx';

export function risenErrors({ errors }: Port): [counter: string, count: number][] {
  return Object.entries(errors).filter(([, count]) => count > 0);
}

/** A link goes down once or twice as its driver starts. */
export function isFromBoot(counter: string, count: number): boolean {
  return counter === 'carrier_down_count' && count <= 2;
}

export const conditionLooks: Record<HostCondition, Look> = {
  away: { hue: 'red', icon: 'failed', label: 'Disconnected' },
  differs: { hue: 'amber', icon: 'warning', label: 'Differs' },
  connected: { hue: 'green', icon: 'passed', label: 'Connected' },
};

export const lookOf = (host: FleetHost): Look => conditionLooks[conditionOf(host)];
