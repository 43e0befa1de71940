import { formatBytes, formatWildcard, isInsideMpi, printable, type RankRow } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { CallName } from '../ranks/call-name.tsx';
import { describePeer, describeQuiet } from '../ranks/call-wording.ts';
import type { Blame } from '../ranks/blame.ts';
import { RankLink } from '../ranks/rank-link.tsx';
import { StateLabel } from '../ranks/state-label.tsx';
import { useSelectedRank } from '../run/selection.ts';
import { Icon } from '../ui/icon.tsx';

const NOTHING = <span className="faint">–</span>;

interface RankTableProps {
  ranks: number[];
  /** Undefined while they are on their way. The rows keep their places meanwhile. */
  rows: RankRow[] | undefined;
  culprits: Blame['culprits'];
}

export function RankTable({ ranks, rows, culprits }: RankTableProps): ReactNode {
  const selected = useSelectedRank();
  return (
    <div className="table-scroll">
      <table className="table rank-table" aria-label="Calls by rank" aria-busy={!rows}>
        <thead>
          <tr>
            <th>Rank</th>
            <th>Host</th>
            <th>State</th>
            <th>Call</th>
            <th className="number">Peer</th>
            <th className="number">Tag</th>
            <th className="number">Size</th>
            <th className="rank-table-source">Source</th>
            <th className="number rank-table-waited">Waited</th>
          </tr>
        </thead>
        <tbody>
          {ranks.map((rank) => {
            const row = rows?.find((each) => each.rank === rank);
            const isCulprit = culprits.has(rank);
            return (
              <tr key={rank} data-culprit={isCulprit} data-selected={rank === selected}>
                <th scope="row">
                  <RankLink
                    rank={rank}
                    className="rank-table-link"
                    label={`Rank ${rank}${isCulprit ? ', culprit' : ''}`}
                  >
                    {rank}
                    {isCulprit && <Icon name="target" />}
                  </RankLink>
                </th>
                {row ? (
                  <RankCells row={row} />
                ) : (
                  <td colSpan={8} className="faint">
                    …
                  </td>
                )}
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

function RankCells({ row }: { row: RankRow }): ReactNode {
  const { host, state, tag, bytes, place, quietMs } = row;
  const { call, site } = place ?? row;
  // These describe the call, so they fade with it once it is only the last one.
  const tense = isInsideMpi(state) ? '' : 'faint';
  return (
    <>
      <td>{host === null ? NOTHING : printable(host)}</td>
      <td>
        <StateLabel state={state} sleep={row.sleep} />
      </td>
      <td title={place ? `In ${printable(row.call ?? '')}` : undefined}>
        {call === null ? NOTHING : <CallName call={call} state={state} />}
      </td>
      <td className={`number ${tense}`}>{describePeer(row) ?? NOTHING}</td>
      <td className={`number ${tense}`}>{tag === null ? NOTHING : formatWildcard(tag)}</td>
      <td className={`number ${tense}`}>{bytes === null ? NOTHING : formatBytes(bytes)}</td>
      <td className={`rank-table-source ${tense}`}>
        {site === null ? NOTHING : <code>{printable(site)}</code>}
      </td>
      <td className="number">{describeQuiet(state, quietMs) ?? NOTHING}</td>
    </>
  );
}
