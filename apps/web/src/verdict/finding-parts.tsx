import { capitalize, type Finding } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { RankChips } from '../ranks/rank-chips.tsx';
import { Icon } from '../ui/icon.tsx';
import { Moment } from '../ui/moment.tsx';
import { Prose } from './prose.tsx';

const CERTAINTY_MEANS: Record<Finding['certainty'], string> = {
  proven: 'No posted operation can satisfy these waits.',
  suspected: 'Nothing has moved for the stall time. The finding is withdrawn if the ranks move again.',
};

export function FindingLabels({ finding }: { finding: Finding }): ReactNode {
  return (
    <ul className="finding-labels">
      <li>{capitalize(finding.kind.replaceAll('-', ' '))}</li>
      <li
        title={
          finding.isPostMortem
            ? 'Found after the job had failed, in what its ranks left.'
            : CERTAINTY_MEANS[finding.certainty]
        }
      >
        {capitalize(finding.certainty)}
      </li>
      <li>Layer: {finding.layer}</li>
      <li>
        Found <Moment at={finding.openedAt} />
      </li>
    </ul>
  );
}

export function FindingBody({ finding }: { finding: Finding }): ReactNode {
  const { culprits, waiting, evidence, nextStep } = finding;
  return (
    <div className="finding-body">
      <div className="finding-ranks">
        <div>
          <h3>{culprits.length === 1 ? 'Culprit' : 'Culprits'}</h3>
          {culprits.length > 0 ? (
            <RankChips label="Culprits" ranks={culprits} areCulprits={finding.status === 'open'} />
          ) : (
            <p className="faint">No rank stands out.</p>
          )}
        </div>
        {waiting.length > 0 && (
          <div>
            <h3>Waiting</h3>
            <RankChips label="Waiting ranks" ranks={waiting} />
          </div>
        )}
      </div>
      <div>
        <h3>Evidence</h3>
        <ul className="finding-evidence" aria-label="Evidence">
          {evidence.map(({ text, ranks }, index) => (
            <li key={index}>
              <p>
                <Prose text={text} />
              </p>
              <RankChips label="Ranks in this evidence" ranks={ranks} maxChips={2} />
            </li>
          ))}
        </ul>
      </div>
      <div className="finding-next-step">
        <h3>
          <Icon name="arrow" />
          Next step
        </h3>
        <p>
          <Prose text={nextStep} />
        </p>
      </div>
    </div>
  );
}
