import { countRanks, unpackRanks, type PackedEvidence } from '@rankwatch/core';
import { Link } from '@tanstack/react-router';
import { use, useState, type ReactNode } from 'react';
import { RankChips } from '../ranks/rank-chips.tsx';
import { applyChoice, StepContext, type RunSearch } from '../run/selection.ts';
import { Icon } from '../ui/icon.tsx';
import { viewTitles, VIEWS_ID } from '../views/view-names.ts';
import { Prose } from './prose.tsx';

const SHOWN_AT_FIRST = 3;

/** What is still open shows in the present, so its links bring the time cursor there. */
export function EvidenceList({
  evidence,
  isOpen,
}: {
  evidence: PackedEvidence[];
  isOpen: boolean;
}): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const hidden = evidence.length - SHOWN_AT_FIRST;
  return (
    <div className="finding-evidence">
      <h3>Evidence</h3>
      <ul aria-label="Evidence">
        {evidence.slice(0, showsAll ? undefined : SHOWN_AT_FIRST).map((each, index) => (
          <li key={index}>
            <p data-quote={each.quotesOutput}>
              <Prose text={each.text} />
            </p>
            <Source evidence={each} moment={isOpen ? { at: undefined } : {}} />
          </li>
        ))}
      </ul>
      {hidden > 0 && (
        <button
          type="button"
          className="button quiet"
          aria-expanded={showsAll}
          onClick={() => setShowsAll(!showsAll)}
        >
          {showsAll ? 'Show less' : `Show ${hidden} more`}
        </button>
      )}
    </div>
  );
}

/** Leads to where it can be seen: a view, or else its ranks' own tables. */
function Source({
  evidence: { view, ranks },
  moment,
}: {
  evidence: PackedEvidence;
  moment: RunSearch;
}): ReactNode {
  const step = use(StepContext);
  if (!view) return <RankChips label="Ranks in this evidence" ranks={ranks} maxChips={2} choice={moment} />;
  const pair = view === 'connections' && countRanks(ranks) === 2 ? unpackRanks(ranks).join('-') : undefined;
  return (
    <Link
      from="/runs/$id"
      to="."
      search={(search) => applyChoice(search, { step: Number(step), view, pair, ...moment }, step)}
      resetScroll={false}
      className="rank-chip evidence-link"
      onClick={() => document.querySelector(`#${VIEWS_ID}`)?.scrollIntoView({ block: 'nearest' })}
    >
      {viewTitles[view]}
      <Icon name="arrow" />
    </Link>
  );
}
