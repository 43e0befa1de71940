import { printable, type ConnectionsView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { useChoose } from '../run/selection.ts';
import { Icon } from '../ui/icon.tsx';
import { linkLooks } from './link-look.ts';

export function Matrix({
  view: { axis, cells, by },
  pair,
}: {
  view: ConnectionsView;
  pair: [number, number] | undefined;
}): ReactNode {
  const choose = useChoose();
  const byPlace = new Map(cells.map((cell) => [cell.row * axis.length + cell.column, cell]));
  const nameOf = (index: number): string =>
    `${by === 'rank' ? 'rank ' : ''}${printable(axis[index]?.label ?? '')}`;
  return (
    <div className="table-scroll">
      <table
        className="matrix"
        aria-label={`Connections by ${by}`}
        data-upright={axis.every(({ label }) => label.length <= 2)}
      >
        <thead>
          <tr>
            <td />
            {axis.map(({ label, isCulprit }) => (
              <th key={label} scope="col" data-culprit={isCulprit}>
                <span>{printable(label)}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {axis.map(({ label, isCulprit, isSelected, hasTables }, row) => (
            <tr key={label} data-selected={isSelected}>
              <th scope="row" data-culprit={isCulprit}>
                <span>{printable(label)}</span>
              </th>
              {axis.map((_, column) => {
                const cell = byPlace.get(row * axis.length + column);
                if (!cell) return <td key={column} className={hasTables ? undefined : 'link-unread'} />;
                const { hue, icon, label: state } = linkLooks[cell.state];
                const about = `${nameOf(row)} to ${nameOf(column)}: ${state.toLowerCase()}`;
                const isChosen =
                  cell.peer !== null &&
                  cell.rank !== cell.peer &&
                  [cell.rank, cell.peer].every((rank) => pair?.includes(rank));
                return (
                  <td key={column}>
                    <button
                      type="button"
                      className="link-tile"
                      data-hue={hue}
                      aria-label={about}
                      title={about}
                      aria-pressed={isChosen}
                      onClick={() =>
                        choose(
                          cell.peer === null ? { rank: cell.rank } : { pair: `${cell.rank}-${cell.peer}` },
                        )
                      }
                    >
                      <Icon name={icon} />
                    </button>
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
