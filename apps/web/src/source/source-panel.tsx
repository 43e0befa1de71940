import {
  alignSource,
  countOf,
  isOpen,
  maySeeSource,
  printable,
  sourceCaveat,
  type RunPageView,
  type SourcePlace,
} from '@rankwatch/core';
import { useState, type ReactNode } from 'react';
import { useLiveView } from '../hub/use-live-view.ts';
import { nameGroup } from '../ranks/name-group.ts';
import { RankLink } from '../ranks/rank-link.tsx';
import { useStepInput } from '../run/selection.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Icon } from '../ui/icon.tsx';
import { Panel } from '../ui/panel.tsx';
import { Prose } from '../verdict/prose.tsx';
import './source.css';

/** The lines at which the groups of ranks stand, side by side. Like the verdict, it stays that of the present. */
export function SourcePanel({ run }: { run: RunPageView }): ReactNode {
  const { trpc, principal } = useSignedIn();
  const enabled = maySeeSource(principal, run) && run.benchmark === null;
  const { latest: view } = useLiveView(trpc.source.follow.subscriptionOptions(useStepInput(), { enabled }));
  const [isHidden, setIsHidden] = useState(false);
  if (!enabled) return run.benchmark === null && run.findings.some(isOpen) && <NotForYou run={run} />;
  if (!view?.places.length) return null;
  // With no lines at all, one sentence says why.
  const [caveat, other] = new Set(view.places.map(sourceCaveat));
  if (caveat && !other && view.places.every(({ excerpt }) => excerpt === null))
    return (
      <p className="faint small">
        No source. <Prose text={caveat} />
      </p>
    );
  const aside = (
    <span className="faint small">
      {view.omittedPlaces > 0 && `Not shown: ${countOf(view.omittedPlaces, 'more place')}. `}
      {!run.isRecording && 'Only you can see this. '}
      <button type="button" className="button quiet" onClick={() => setIsHidden(!isHidden)}>
        {isHidden ? 'Show' : 'Hide'}
      </button>
    </span>
  );
  return (
    <Panel title="Source" aside={aside}>
      {!isHidden && (
        <div className="source-places">
          {view.places.map((place, index) => (
            <Place key={index} place={place} />
          ))}
        </div>
      )}
    </Panel>
  );
}

function NotForYou({ run }: { run: RunPageView }): ReactNode {
  const { principal } = useSignedIn();
  return (
    <p className="faint small">
      Source lines are shown only to the run’s owner, {printable(run.owner)}
      {principal.person === run.owner && ', and not through a link or token that can only view'}.
    </p>
  );
}

function Place({ place }: { place: SourcePlace }): ReactNode {
  const { firstRank, isCulprit, name, source, excerpt } = place;
  const caveat = sourceCaveat(place);
  return (
    <figure className="source-place" aria-label={nameGroup(place)} data-culprit={isCulprit}>
      <figcaption>
        {isCulprit && <Icon name="target" />}
        <RankLink rank={firstRank}>{nameGroup(place)}</RankLink>
        {name !== null && <code>{printable(name)}</code>}
        {source !== null && (
          <code className="faint" title={excerpt ? printable(excerpt.path) : undefined}>
            {printable(source)}
          </code>
        )}
      </figcaption>
      {caveat && (
        <p className="source-caveat">
          <Icon name="warning" />
          <span>
            <Prose text={caveat} />{' '}
            {excerpt?.problem && <code className="faint">{printable(excerpt.path)}</code>}
          </span>
        </p>
      )}
      {excerpt && excerpt.lines.length > 0 && (
        <ol start={excerpt.firstLine}>
          {alignSource(excerpt.lines).map((text, index) => {
            const number = excerpt.firstLine + index;
            return (
              <li
                key={number}
                data-line={number}
                aria-current={number === excerpt.line ? 'location' : undefined}
              >
                <code>{printable(text)}</code>
              </li>
            );
          })}
        </ol>
      )}
    </figure>
  );
}
