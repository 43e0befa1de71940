import { isOpen, type Finding, type RunPageView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import type { Look } from '../ui/badge.tsx';
import { FoldedList } from './folded-list.tsx';

function lookOf({ certainty }: Finding): Look {
  return certainty === 'proven'
    ? { hue: 'red', icon: 'alert', label: 'Open' }
    : { hue: 'amber', icon: 'warning', label: 'Open' };
}

/** All but the one that the verdict quotes, those of the step on show first. */
export function OtherFindings({ run, quoted }: { run: RunPageView; quoted: Finding | undefined }): ReactNode {
  const isOwn = ({ step }: Finding): boolean => step === run.step;
  const findings = run.findings
    .filter(({ id }) => id !== quoted?.id)
    .toSorted((a, b) => Number(isOwn(b)) - Number(isOwn(a)));
  // The verdict explains another step, so this one's cause is spelled out here.
  const expanded = quoted && isOwn(quoted) ? undefined : findings.find((each) => isOwn(each) && isOpen(each));
  return (
    <FoldedList
      title={quoted ? 'Other findings' : 'Earlier findings'}
      run={run}
      items={findings}
      expanded={expanded}
      openLook={lookOf}
    />
  );
}
