import { type FleetHost, type Port } from '@rankwatch/core';
import type { Look } from '../ui/badge.tsx';

export function risenErrors({ errors }: Port): [counter: string, count: number][] {
  return Object.entries(errors).filter(([, count]) => count > 0);
}

/** A link goes down once or twice as its driver starts. */
export function isFromBoot(counter: string, count: number): boolean {
  return counter === 'carrier_down_count' && count <= 2;
}

const LOOKS = {
  away: { hue: 'red', icon: 'failed', label: 'Disconnected' },
  differs: { hue: 'amber', icon: 'warning', label: 'Differs' },
  connected: { hue: 'green', icon: 'passed', label: 'Connected' },
} satisfies Record<string, Look>;

export const conditions = ['away', 'differs', 'connected'] as const;
export type Condition = (typeof conditions)[number];

export function conditionOf({ connected, differences }: FleetHost): Condition {
  return connected ? (differences.length > 0 ? 'differs' : 'connected') : 'away';
}

export const lookOf = (host: FleetHost): Look => LOOKS[conditionOf(host)];
