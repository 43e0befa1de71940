import { countOf, printable, type RankGroup } from '@rankwatch/core';
import { useState, type ReactNode } from 'react';
import { CallName } from '../ranks/call-name.tsx';
import { describeQuiet } from '../ranks/call-wording.ts';
import { nameGroup } from '../ranks/name-group.ts';
import { RankLink } from '../ranks/rank-link.tsx';
import { StateLabel } from '../ranks/state-label.tsx';

const SHOWN_AT_FIRST = 5;

/** Like ranks together, the odd ones out first. */
export function RankGroups({ groups, omitted }: { groups: RankGroup[]; omitted: number }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const hidden = showsAll ? 0 : Math.max(0, groups.length - SHOWN_AT_FIRST);
  return (
    <ul className="rank-groups figures" aria-label="Groups of like ranks">
      {groups.slice(0, groups.length - hidden).map((group) => (
        <Group
          key={`${group.state} ${group.sleep} ${group.call} ${group.site} ${group.place?.site} ${group.place?.call}`}
          group={group}
        />
      ))}
      {hidden > 0 && (
        <li>
          <button type="button" className="button quiet" onClick={() => setShowsAll(true)}>
            Show {countOf(hidden, 'larger group')}
          </button>
        </li>
      )}
      {hidden === 0 && omitted > 0 && (
        <li className="faint">Not shown: {countOf(omitted, 'larger group')}.</li>
      )}
    </ul>
  );
}

function Group({ group }: { group: RankGroup }): ReactNode {
  const { state, count, firstRank, longestQuietMs } = group;
  const { call, site } = group.place ?? group;
  return (
    <li>
      <p title={nameGroup(group)}>
        <StateLabel state={state} sleep={group.sleep} /> {call && <CallName call={call} state={state} />}{' '}
        {site && <code className="faint">{printable(site)}</code>}
      </p>
      <span>{describeQuiet(state, longestQuietMs)}</span>
      <p>
        <RankLink rank={firstRank}>{nameGroup(group)}</RankLink>
      </p>
      <span className="faint">{count > 1 && countOf(count, 'rank')}</span>
    </li>
  );
}
