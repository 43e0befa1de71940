import {
  countOf,
  formatCount,
  printable,
  type CallbackCell,
  type Registration,
  type RunPageView,
} from '@rankwatch/core';
import type { ReactNode } from 'react';
import { useLiveView } from '../hub/use-live-view.ts';
import { nameGroup } from '../ranks/name-group.ts';
import { RankLink } from '../ranks/rank-link.tsx';
import { useViewInput } from '../run/selection.ts';
import { useSignedIn } from '../session/session-store.ts';
import type { Look } from '../ui/badge.tsx';
import { Icon } from '../ui/icon.tsx';
import { formatCompact } from '../ui/format-compact.ts';
import { Unobserved } from '../views/unobserved.tsx';
import { ViewPlaceholder, ViewBar } from '../views/view-parts.tsx';
import './callbacks.css';

const LOOKS: Record<Registration, Look> = {
  registered: { hue: 'green', icon: 'check', label: 'Registered' },
  missing: { hue: 'red', icon: 'alert', label: 'Missing' },
  idle: { hue: 'grey', icon: 'neutral', label: 'Not registered' },
};

export function Callbacks({ run }: { run: RunPageView }): ReactNode {
  const { trpc } = useSignedIn();
  const { latest: view, failure } = useLiveView(trpc.views.callbacks.subscriptionOptions(useViewInput()));
  if (!view) return <ViewPlaceholder failure={failure} />;
  if (view.rows.length === 0)
    return (
      <Unobserved what="Progress callbacks" hasTables={view.hasTables}>
        Open MPI, UCX and the transport core reveal theirs, and these ranks show none.
      </Unobserved>
    );
  const coverage =
    view.rankCount < run.worldSize
      ? ` Known for ${formatCount(view.rankCount)} of ${countOf(run.worldSize, 'rank')}.`
      : '';
  return (
    <>
      <ViewBar
        about={`A transport moves messages only while its progress callback is registered.${coverage}`}
      />
      <div className="table-scroll" tabIndex={0}>
        <table className="callbacks" aria-label="Callbacks by rank and transport">
          <thead>
            <tr>
              <td />
              {view.columns.map(({ name, transport }, index) => (
                <th key={index} scope="col">
                  {printable(transport)}
                  <code className="faint" title={printable(name)}>
                    {printable(name)}
                  </code>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {view.rows.map((row) => (
              <tr key={row.firstRank} data-selected={row.isSelected}>
                <th scope="row">
                  <RankLink rank={row.firstRank}>{nameGroup(row)}</RankLink>
                </th>
                {row.cells.map((cell, index) =>
                  cell ? (
                    <Cell key={index} cell={cell} />
                  ) : (
                    <td key={index} className="faint">
                      does not have it
                    </td>
                  ),
                )}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}

const countCompactly = (count: number, noun: string): string =>
  `${formatCompact(count)} ${noun}${count === 1 ? '' : 's'}`;

function Cell({ cell: { registration, calls, events } }: { cell: CallbackCell }): ReactNode {
  const { hue, icon, label } = LOOKS[registration];
  const counts =
    calls === null
      ? 'calls not observable'
      : [countCompactly(calls, 'call'), ...(events === null ? [] : [countCompactly(events, 'event')])].join(
          ' · ',
        );
  return (
    <td data-hue={hue} data-registration={registration}>
      <strong>
        <Icon name={icon} />
        {label}
      </strong>
      <span>
        {registration === 'registered'
          ? counts
          : registration === 'missing'
            ? 'in use, and never driven'
            : 'not known to be needed'}
      </span>
    </td>
  );
}
