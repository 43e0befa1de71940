import { hostStates, type HostMapState } from '@rankwatch/core';
import type { Look } from '../ui/badge.tsx';
import { toneLooks } from '../verdict/verdict-look.ts';

export const hostLooks: Record<HostMapState, Look> = {
  ...toneLooks,
  away: { hue: 'violet', icon: 'cross', label: 'Agent away' },
  idle: { hue: 'grey', icon: 'host', label: 'No watched job' },
};

export const needsAttention = (state: HostMapState): boolean =>
  hostStates.indexOf(state) <= hostStates.indexOf('away');

/** Filled with the full hue, where the others have its wash. */
export const isSolid = (state: HostMapState): boolean => needsAttention(state) && state !== 'away';
