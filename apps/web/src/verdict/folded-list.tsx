import { isOpen, type PackedAdvisory, type Finding, type RunPageView } from '@rankwatch/core';
import { useState, type ReactNode } from 'react';
import { Badge, type Look } from '../ui/badge.tsx';
import { Icon } from '../ui/icon.tsx';
import { Panel } from '../ui/panel.tsx';
import { Timestamp } from '../ui/timestamp.tsx';
import { AdvisoryLabels, FindingBody, FindingLabels } from './finding-parts.tsx';
import { Prose } from './prose.tsx';

const SHOWN_AT_FIRST = 3;
const WITHDRAWN: Look = { hue: 'grey', icon: 'neutral', label: 'Withdrawn' };

interface FoldedListProps<Item> {
  title: string;
  run: RunPageView;
  items: Item[];
  expanded?: Item | undefined;
  openLook: (item: Item) => Look;
}

/** Findings or advisories, each as one line that unfolds. */
export function FoldedList<Item extends Finding | PackedAdvisory>({
  title,
  run,
  items,
  expanded,
  openLook,
}: FoldedListProps<Item>): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  if (items.length === 0) return null;
  const toggle = items.length > SHOWN_AT_FIRST && (
    <button type="button" className="button quiet" onClick={() => setShowsAll(!showsAll)}>
      {showsAll ? 'Show fewer' : `Show all ${items.length}`}
    </button>
  );
  return (
    <Panel title={title} aside={toggle}>
      {(showsAll ? items : items.slice(0, SHOWN_AT_FIRST)).map((item) => (
        <details key={item.id} className="other-finding" data-status={item.status} open={item === expanded}>
          <summary>
            <Icon name="right" />
            <Badge look={isOpen(item) ? openLook(item) : WITHDRAWN} />
            <span className="other-finding-sentence">
              {run.stepCount > 1 && `Step ${item.step}: `}
              <Prose text={item.summary} />
            </span>
            {item.withdrawnAt !== null && (
              <span className="faint small">
                withdrawn <Timestamp at={item.withdrawnAt} />
              </span>
            )}
          </summary>
          {'certainty' in item ? <FindingLabels finding={item} /> : <AdvisoryLabels advisory={item} />}
          <FindingBody run={run} finding={item} />
        </details>
      ))}
    </Panel>
  );
}
