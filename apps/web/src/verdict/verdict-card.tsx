import type { Finding, RunView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { Icon } from '../ui/icon.tsx';
import { FindingBody, FindingLabels } from './finding-parts.tsx';
import { Prose } from './prose.tsx';
import { verdictLook } from './verdict-look.ts';
import './verdict.css';

/** What is wrong, who is at fault and what to do. `finding` is the one that the verdict quotes. */
export function VerdictCard({ run, finding }: { run: RunView; finding: Finding | undefined }): ReactNode {
  const look = verdictLook(run);
  return (
    <section className="panel verdict" data-hue={look.hue} aria-label="Verdict">
      <header>
        <div className="verdict-labels">
          <strong className="verdict-tone">
            <Icon name={look.icon} />
            {look.label}
          </strong>
          {finding && <FindingLabels finding={finding} />}
        </div>
        {/* Only a finding is worth interrupting a screen reader for. */}
        <h2 className="verdict-sentence" aria-live={finding ? 'polite' : 'off'}>
          <Prose text={run.verdict.sentence} />
        </h2>
      </header>
      {finding && <FindingBody run={run} finding={finding} />}
    </section>
  );
}
