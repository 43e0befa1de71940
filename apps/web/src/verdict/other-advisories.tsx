import type { PackedAdvisory, RunPageView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { FoldedList } from './folded-list.tsx';
import { toneLooks } from './verdict-look.ts';

/** All but the one that the verdict quotes. */
export function OtherAdvisories({
  run,
  quoted,
}: {
  run: RunPageView;
  quoted: PackedAdvisory | undefined;
}): ReactNode {
  return (
    <FoldedList
      title={quoted ? 'Other advisories' : 'Advisories'}
      run={run}
      items={run.advisories.filter(({ id }) => id !== quoted?.id)}
      openLook={() => ({ ...toneLooks.advisory, label: 'Open' })}
    />
  );
}
