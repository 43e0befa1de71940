import type { Finding, RunView } from '@rankwatch/core';
import { useState, type ReactNode } from 'react';
import { Badge, type Look } from '../ui/badge.tsx';
import { Icon } from '../ui/icon.tsx';
import { Timestamp } from '../ui/timestamp.tsx';
import { Panel } from '../ui/panel.tsx';
import { FindingBody, FindingLabels } from './finding-parts.tsx';
import { Prose } from './prose.tsx';

const SHOWN_AT_FIRST = 3;

function lookOf({ status, certainty }: Finding): Look {
  if (status === 'withdrawn') return { hue: 'grey', icon: 'neutral', label: 'Withdrawn' };
  return certainty === 'proven'
    ? { hue: 'red', icon: 'alert', label: 'Open' }
    : { hue: 'amber', icon: 'warning', label: 'Open' };
}

export function OtherFindings({
  run,
  title,
  findings,
}: {
  run: RunView;
  title: string;
  findings: Finding[];
}): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  if (findings.length === 0) return null;
  const toggle = findings.length > SHOWN_AT_FIRST && (
    <button type="button" className="button quiet" onClick={() => setShowsAll(!showsAll)}>
      {showsAll ? 'Show fewer' : `Show all ${findings.length}`}
    </button>
  );
  return (
    <Panel title={title} aside={toggle}>
      {(showsAll ? findings : findings.slice(0, SHOWN_AT_FIRST)).map((finding) => (
        <details key={finding.id} className="other-finding" data-status={finding.status}>
          <summary>
            <Icon name="right" />
            <Badge look={lookOf(finding)} />
            <span className="other-finding-sentence">
              <Prose text={finding.summary} />
            </span>
            {finding.withdrawnAt !== null && (
              <span className="faint small">
                withdrawn <Timestamp at={finding.withdrawnAt} />
              </span>
            )}
          </summary>
          <FindingLabels finding={finding} />
          <FindingBody run={run} finding={finding} />
        </details>
      ))}
    </Panel>
  );
}
