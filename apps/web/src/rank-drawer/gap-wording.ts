import { printable, type Gap, type RankDetail } from '@rankwatch/core';

const WORDING: Record<Gap, string> = {
  'threads-overflow': 'More threads called MPI than the probe has room for, so some are missing here.',
  'requests-overflow': 'More requests were open than the probe has room for, so some are missing here.',
  'peers-overflow':
    'This rank has more peers than the probe has room for, so some messages were not counted.',
  'communicators-overflow':
    'There are more communicators than the probe has room for, so some are missing here.',
  'receives-lost': 'The probe could not tell how some receives ended, so the received counts may be too low.',
  'dynamic-processes': 'This rank spawned or connected to other processes, which are not watched.',
  'untracked-call': 'This rank communicated through a call that the probe does not follow.',
  'call-failed': 'An MPI call returned an error, so the counts may be off.',
  'epochs-overflow': 'There are more locks and epochs than the probe has room for, so some are missing here.',
  'unknown-job':
    'Nothing shows for certain that this process and the other ranks are one MPI job, so no proof can rest on it.',
};

export function describeGap(gap: Gap, { untrackedCall }: RankDetail): string {
  return gap === 'untracked-call' && untrackedCall
    ? `This rank used ${printable(untrackedCall)}, which the probe does not follow, so no proof can rest on it.`
    : WORDING[gap];
}
