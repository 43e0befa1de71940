import { printable, type MergedStacks } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { nameGroup } from '../ranks/name-group.ts';
import { RankLink } from '../ranks/rank-link.tsx';
import './stacks.css';

/** From the outermost frame inwards. Ranks are named only where their paths part. */
export function StackTree({
  stacks: { rows, problems, notes },
  hasRanks = true,
}: {
  stacks: MergedStacks;
  hasRanks?: boolean;
}): ReactNode {
  return (
    <ol className="stack-tree" tabIndex={0}>
      {rows.map(({ depth, label, ranks, rankCount, firstRank, branches }, index) => (
        <li key={index} data-root={depth === 0} style={{ paddingLeft: `calc(${depth} * var(--indent))` }}>
          <code>{printable(label)}</code>{' '}
          {hasRanks && branches && (
            <RankLink rank={firstRank}>{nameGroup({ ranks, count: rankCount })}</RankLink>
          )}
        </li>
      ))}
      {problems.map(({ ranks, text }) => (
        <li key={text} className="faint">
          No stack of {ranks}: {printable(text)}.
        </li>
      ))}
      {notes.map((note) => (
        <li key={note} className="faint">
          {printable(note)}
        </li>
      ))}
    </ol>
  );
}
