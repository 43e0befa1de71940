import type { JudgedRun } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { Prose } from './prose.tsx';
import { useIsOutOfDate } from './verdict-look.ts';

export function VerdictSentence({ run }: { run: JudgedRun }): ReactNode {
  return <Prose text={`${useIsOutOfDate(run) ? 'When last heard: ' : ''}${run.verdict.sentence}`} />;
}
