import type { ShownState } from '@rankwatch/core';
import type { Look } from '../ui/badge.tsx';

interface StateLook extends Look {
  meaning: string;
  /** Where several ranks share one cell of the map, the highest is shown. */
  severity: number;
}

export const stateLooks: Record<ShownState, StateLook> = {
  finished: { severity: 0, hue: 'grey', icon: 'check', label: 'Finished', meaning: 'Has left MPI_Finalize' },
  running: {
    severity: 1,
    hue: 'green',
    icon: 'play',
    label: 'Running',
    meaning: 'Entered or left a call within the last second',
  },
  computing: { severity: 2, hue: 'blue', icon: 'pulse', label: 'Computing', meaning: 'Outside MPI' },
  starting: {
    severity: 3,
    hue: 'blue',
    icon: 'dots',
    label: 'Starting',
    meaning: 'Has not finished MPI_Init',
  },
  finalizing: {
    severity: 4,
    hue: 'amber',
    icon: 'flag',
    label: 'Finalizing',
    meaning: 'Inside MPI_Finalize',
  },
  polling: {
    severity: 5,
    hue: 'amber',
    icon: 'repeat',
    label: 'Polling',
    meaning: 'Tests or probes, and finds nothing',
  },
  waiting: {
    severity: 6,
    hue: 'amber',
    icon: 'pause',
    label: 'Waiting',
    meaning: 'Inside a blocking MPI call',
  },
  unwatched: {
    severity: 7,
    hue: 'violet',
    icon: 'hatch',
    label: 'Unwatched',
    meaning: 'The probe cannot watch it',
  },
  unknown: {
    severity: 8,
    hue: 'violet',
    icon: 'question',
    label: 'Unknown',
    meaning: 'Nobody reports on it',
  },
  stopped: { severity: 9, hue: 'red', icon: 'square', label: 'Stopped', meaning: 'Suspended by a signal' },
  died: {
    severity: 10,
    hue: 'red',
    icon: 'cross',
    label: 'Died',
    meaning: 'Ended without finishing MPI_Finalize',
  },
};
