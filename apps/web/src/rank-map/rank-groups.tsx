import { countOf, printable, type RankGroup } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { CallName } from '../ranks/call-name.tsx';
import { describeQuiet } from '../ranks/call-wording.ts';
import { RankLink } from '../ranks/rank-link.tsx';
import { StateLabel } from '../ranks/state-label.tsx';

/** Like ranks on one line, the odd ones out first. */
export function RankGroups({ groups, omitted }: { groups: RankGroup[]; omitted: number }): ReactNode {
  return (
    <div className="table-scroll">
      <table className="table rank-groups" aria-label="Groups of like ranks">
        <thead className="visually-hidden">
          <tr>
            <th>Count</th>
            <th>State</th>
            <th>Call</th>
            <th>Ranks</th>
            <th>Longest wait</th>
          </tr>
        </thead>
        <tbody>
          {groups.map((group) => (
            <GroupRow key={`${group.state} ${group.call} ${group.site}`} group={group} />
          ))}
          {omitted > 0 && (
            <tr>
              <td colSpan={5} className="faint">
                Not shown: {countOf(omitted, 'larger group')}.
              </td>
            </tr>
          )}
        </tbody>
      </table>
    </div>
  );
}

/** The commas in `and 12,517 more` are not separators. */
function spaceRanges(ranks: string): string {
  return ranks.replace(/^\S+/, (ranges) => ranges.replaceAll(',', ', '));
}

function GroupRow({ group }: { group: RankGroup }): ReactNode {
  const { state, call, site, count, ranks, firstRank, longestQuietMs } = group;
  return (
    <tr>
      <th scope="row">{countOf(count, 'rank')}</th>
      <td>
        <StateLabel state={state} />
      </td>
      <td>
        {call && <CallName call={call} state={state} />}
        {site && (
          <span className="faint">
            {' at '}
            <code>{printable(site)}</code>
          </span>
        )}
      </td>
      <td className="rank-groups-ranks" title={spaceRanges(ranks)}>
        <RankLink rank={firstRank}>{spaceRanges(ranks)}</RankLink>
      </td>
      <td className="number">{describeQuiet(state, longestQuietMs)}</td>
    </tr>
  );
}
