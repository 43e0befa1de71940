import { countOf, printable, type SettingRow } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { useLiveView } from '../hub/use-live-view.ts';
import { nameGroup } from '../ranks/name-group.ts';
import { RankLink } from '../ranks/rank-link.tsx';
import { useViewInput } from '../run/selection.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Badge } from '../ui/badge.tsx';
import { Empty } from '../ui/empty.tsx';
import { ViewPlaceholder, ViewBar } from '../views/view-parts.tsx';
import './settings.css';

export function Settings(): ReactNode {
  const { trpc } = useSignedIn();
  const { latest: rows, failure } = useLiveView(trpc.views.settings.subscriptionOptions(useViewInput()));
  if (!rows) return <ViewPlaceholder failure={failure} />;
  if (rows.length === 0)
    return (
      <Empty title="No settings are known">
        A rank tells its library and settings once it is through <code>MPI_Init</code>.
      </Empty>
    );
  const differing = rows.filter(({ values }) => values.length > 1).length;
  return (
    <>
      <ViewBar
        about={
          differing > 0
            ? `Ranks disagree on ${countOf(differing, 'setting')}.`
            : 'Every rank that has told its library and transport settings has the same.'
        }
      />
      <table className="table settings" aria-label="Settings by rank">
        <thead>
          <tr>
            <th>Setting</th>
            <th>Value</th>
            <th>Ranks</th>
          </tr>
        </thead>
        {rows.map((row) => (
          <Setting key={row.name} row={row} />
        ))}
      </table>
    </>
  );
}

function Setting({ row: { name, values, omittedValues } }: { row: SettingRow }): ReactNode {
  const differs = values.length > 1;
  return (
    <tbody>
      {values.map((each, index) => (
        <tr key={index} data-selected={differs && each.isSelected}>
          {index === 0 && (
            <th scope="rowgroup" rowSpan={values.length}>
              <code>{printable(name)}</code>
              {omittedValues > 0 && <p className="faint">and {countOf(omittedValues, 'more value')}</p>}
            </th>
          )}
          <td>
            {each.value === null ? (
              <span className="faint">unset</span>
            ) : (
              <code>{printable(each.value)}</code>
            )}{' '}
            {index > 0 && <Badge look={{ hue: 'amber', icon: 'warning', label: 'Differs' }} />}
          </td>
          <td className={differs ? undefined : 'faint'}>
            {differs ? <RankLink rank={each.firstRank}>{nameGroup(each)}</RankLink> : nameGroup(each)}
          </td>
        </tr>
      ))}
    </tbody>
  );
}
