import type { RankSleep, RankState } from '@rankwatch/core';
import type { Look } from '../ui/badge.tsx';

interface StateLook extends Look {
  meaning: string;
}

/** These say more of a rank that is outside MPI. */
export const sleepLooks: Record<NonNullable<RankSleep>, Pick<StateLook, 'label' | 'meaning'>> = {
  asleep: { label: 'Asleep', meaning: 'Outside MPI, and none of its threads runs' },
  blocked: { label: 'Blocked', meaning: 'Outside MPI, and stuck on a file, lock, pipe or socket' },
};

export const stateLooks: Record<RankState, StateLook> = {
  finished: { hue: 'grey', icon: 'check', label: 'Finished', meaning: 'Has left MPI_Finalize' },
  running: {
    hue: 'green',
    icon: 'play',
    label: 'Running',
    meaning: 'Entered or left a call within the last second',
  },
  computing: {
    hue: 'blue',
    icon: 'pulse',
    label: 'Outside MPI',
    meaning: 'At work or asleep, in no MPI call',
  },
  starting: {
    hue: 'blue',
    icon: 'dots',
    label: 'Starting',
    meaning: 'Has not finished MPI_Init',
  },
  finalizing: {
    hue: 'amber',
    icon: 'flag',
    label: 'Finalizing',
    meaning: 'Inside MPI_Finalize',
  },
  polling: {
    hue: 'amber',
    icon: 'repeat',
    label: 'Polling',
    meaning: 'Tests or probes, and finds nothing',
  },
  waiting: {
    hue: 'amber',
    icon: 'pause',
    label: 'Waiting',
    meaning: 'Inside a blocking MPI call',
  },
  unwatched: {
    hue: 'violet',
    icon: 'hatch',
    label: 'Unwatched',
    meaning: 'The probe cannot watch it',
  },
  unknown: {
    hue: 'violet',
    icon: 'question',
    label: 'Unknown',
    meaning: 'Nobody reports on it',
  },
  stopped: { hue: 'red', icon: 'square', label: 'Stopped', meaning: 'Suspended by a signal' },
  died: {
    hue: 'red',
    icon: 'cross',
    label: 'Died',
    meaning: 'Ended without finishing MPI_Finalize',
  },
};
