import type { Advisory, RunView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { FoldedList } from './folded-list.tsx';
import { toneLooks } from './verdict-look.ts';

/** All but the one that the verdict quotes. */
export function OtherAdvisories({ run, quoted }: { run: RunView; quoted: Advisory | undefined }): ReactNode {
  return (
    <FoldedList
      title={quoted ? 'Other advisories' : 'Advisories'}
      run={run}
      items={run.advisories.filter(({ id }) => id !== quoted?.id)}
      openLook={() => ({ ...toneLooks.advisory, label: 'Open' })}
    />
  );
}
