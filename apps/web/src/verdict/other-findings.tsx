import { isOpen, type Finding, type RunView } from '@rankwatch/core';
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

/** All but the one that the verdict quotes, those of the step on show first. */
export function OtherFindings({ run, quoted }: { run: RunView; quoted: Finding | undefined }): ReactNode {
  const isOwn = ({ step }: Finding): boolean => step === run.step;
  const findings = run.findings
    .filter(({ id }) => id !== quoted?.id)
    .toSorted((a, b) => Number(isOwn(b)) - Number(isOwn(a)));
  // The verdict explains another step, so this one's cause is spelled out here.
  const expanded = quoted && isOwn(quoted) ? undefined : findings.find((each) => isOwn(each) && isOpen(each));
  const [showsAll, setShowsAll] = useState(false);
  if (findings.length === 0) return null;
  const toggle = findings.length > SHOWN_AT_FIRST && (
    <button type="button" className="button quiet" onClick={() => setShowsAll(!showsAll)}>
      {showsAll ? 'Show fewer' : `Show all ${findings.length}`}
    </button>
  );
  return (
    <Panel title={quoted ? 'Other findings' : 'Earlier findings'} aside={toggle}>
      {(showsAll ? findings : findings.slice(0, SHOWN_AT_FIRST)).map((finding) => (
        <details
          key={finding.id}
          className="other-finding"
          data-status={finding.status}
          open={finding === expanded}
        >
          <summary>
            <Icon name="right" />
            <Badge look={lookOf(finding)} />
            <span className="other-finding-sentence">
              {run.stepCount > 1 && `Step ${finding.step}: `}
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
