import { countOf, linkStates, matrixAxes, type ConnectionsView, type RunPageView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { useLiveView } from '../hub/use-live-view.ts';
import { parsePair, useChoose, useRunSearch, useViewInput } from '../run/selection.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Icon } from '../ui/icon.tsx';
import { Segments } from '../ui/segments.tsx';
import { Unobserved } from '../views/unobserved.tsx';
import { ViewPlaceholder, ViewBar } from '../views/view-parts.tsx';
import { Handshake } from './handshake.tsx';
import { linkLooks } from './link-look.ts';
import { Matrix } from './matrix.tsx';
import './connections.css';

export function Connections({ run }: { run: RunPageView }): ReactNode {
  const { trpc } = useSignedIn();
  const search = useRunSearch();
  const choose = useChoose();
  const { latest: view, failure } = useLiveView(
    trpc.views.connections.subscriptionOptions({ ...useViewInput(), by: search.by }),
  );
  if (!view) return <ViewPlaceholder failure={failure} />;
  if (view.cells.length === 0)
    return (
      <Unobserved what="Connections" hasTables={view.axis.some(({ hasTables }) => hasTables)}>
        The ranks whose tables were read show no event, socket or message that names a peer.
      </Unobserved>
    );

  const pair = parsePair(search.pair) ?? worstPair(view);
  const coverage =
    view.axis.length < view.total
      ? ` ${view.axis.length} of ${countOf(view.total, view.by)} are shown, those in trouble among them.`
      : '';
  return (
    <>
      <ViewBar about={`Each row is what a ${view.by} says of its connections.${coverage}`}>
        {run.hosts.length > 1 && (
          <Segments
            label="Matrix of"
            options={matrixAxes.map((value) => ({ value, label: value === 'host' ? 'Hosts' : 'Ranks' }))}
            chosen={view.by}
            onChoose={(by) => choose({ by })}
          />
        )}
      </ViewBar>
      <div className="connections">
        <div className="connections-matrix">
          <Matrix view={view} pair={pair} />
          <ul className="legend" aria-label="Legend of the matrix">
            {linkStates
              .toReversed()
              .filter((state) => view.cells.some((cell) => cell.state === state))
              .map((state) => (
                <li key={state}>
                  <span className="link-tile" data-hue={linkLooks[state].hue}>
                    <Icon name={linkLooks[state].icon} />
                  </span>
                  {linkLooks[state].label}
                </li>
              ))}
            {view.axis.some(({ hasTables }) => !hasTables) && (
              <li>
                <span className="link-tile link-unread" />
                Not read
              </li>
            )}
          </ul>
        </div>
        {pair && <Handshake pair={pair} />}
      </div>
    </>
  );
}

/** A culprit's, among equals. */
function worstPair({ cells, axis }: ConnectionsView): [number, number] | undefined {
  const weightOf = ({ state, row, column }: ConnectionsView['cells'][number]): number =>
    4 * linkStates.indexOf(state) + Number(axis[row]?.isCulprit) + Number(axis[column]?.isCulprit);
  const [worst] = cells.filter(({ peer }) => peer !== null).toSorted((a, b) => weightOf(b) - weightOf(a));
  return worst && worst.peer !== null ? [worst.rank, worst.peer] : undefined;
}
