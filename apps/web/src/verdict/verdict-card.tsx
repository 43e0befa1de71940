import type { PackedAdvisory, Finding, RunPageView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { Icon } from '../ui/icon.tsx';
import { AdvisoryLabels, FindingBody, FindingLabels } from './finding-parts.tsx';
import { useVerdictLook } from './verdict-look.ts';
import { VerdictSentence } from './verdict-sentence.tsx';
import './verdict.css';

interface VerdictCardProps {
  run: RunPageView;
  /** The verdict quotes one of these two, or neither. */
  finding: Finding | undefined;
  advisory: PackedAdvisory | undefined;
}

/** What is wrong, who is at fault and what to do. */
export function VerdictCard({ run, finding, advisory }: VerdictCardProps): ReactNode {
  const look = useVerdictLook(run);
  return (
    <section className="panel verdict" data-hue={look.hue} aria-label="Verdict">
      <header>
        <div className="verdict-labels">
          <strong className="verdict-tone">
            <Icon name={look.icon} />
            {look.label}
          </strong>
          {finding && <FindingLabels finding={finding} />}
          {advisory && <AdvisoryLabels advisory={advisory} />}
        </div>
        {/* Only a finding is worth interrupting a screen reader for. */}
        <h2 className="verdict-sentence" aria-live={finding ? 'polite' : 'off'}>
          <VerdictSentence run={run} />
        </h2>
      </header>
      {finding && <FindingBody run={run} finding={finding} />}
      {advisory && <FindingBody run={run} finding={advisory} />}
    </section>
  );
}
