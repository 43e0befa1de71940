import type { LinkState } from '@rankwatch/core';
import type { Look } from '../ui/badge.tsx';

export const linkLooks: Record<LinkState, Look> = {
  messages: { hue: 'grey', icon: 'arrow', label: 'Messages only' },
  closed: { hue: 'grey', icon: 'neutral', label: 'Closed' },
  connected: { hue: 'green', icon: 'check', label: 'Connected' },
  pending: { hue: 'amber', icon: 'dots', label: 'Connecting' },
  lost: { hue: 'amber', icon: 'warning', label: 'Lost' },
  retransmitting: { hue: 'red', icon: 'repeat', label: 'Unanswered' },
  failed: { hue: 'red', icon: 'cross', label: 'Failed' },
};
