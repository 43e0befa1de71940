import {
  countOf,
  formatCount,
  formatPercent,
  printable,
  hasRank,
  type MatrixAxis,
  type RunPageView,
  type TimeFigures,
  type TimeView,
} from '@rankwatch/core';
import { useMemo, useState, type ReactNode } from 'react';
import { RankLink } from '../ranks/rank-link.tsx';
import { useChoose, useRunSearch } from '../run/selection.ts';
import { Icon } from '../ui/icon.tsx';
import { Segments } from '../ui/segments.tsx';
import { resourceColumns } from './resource-columns.ts';
import { ShareBar, ShareLegend } from './share-bar.tsx';
import { hostRows, rankRows, type ShareRow, type ShareRows } from './share-rows.ts';

const ROWS_AT_FIRST = 8;
const MORE_ROWS = 56;
const NOTHING = <span className="faint">–</span>;

interface ShareTableProps {
  run: RunPageView;
  time: TimeView;
  figures: TimeFigures;
}

/** A change of these is news, and ends a pause. */
const subjectOf = ({ time: { isLive, namedRanks, blamedHosts }, figures }: ShareTableProps): string =>
  JSON.stringify([isLive, figures.span, namedRanks, blamedHosts]);

/** A bar for each rank or host. It stands still under the pointer, since its rows come and go with each reading. */
export function ShareTable(latest: ShareTableProps): ReactNode {
  const search = useRunSearch();
  const choose = useChoose();
  const [held, setHeld] = useState<ShareTableProps>();
  const [limit, setLimit] = useState(ROWS_AT_FIRST);
  const isHeld = held !== undefined && latest.time.isLive && subjectOf(held) === subjectOf(latest);
  const { time, figures } = isHeld ? held : latest;
  const hasHosts = figures.hostCount > 1;
  const blamesOnlyHosts = time.blamedHosts.length > 0 && time.namedRanks.length === 0;
  const by = hasHosts ? (search.by ?? (blamesOnlyHosts ? 'host' : 'rank')) : 'rank';
  const page = useMemo(
    () => (by === 'host' ? hostRows : rankRows)(time, figures, limit),
    [by, time, figures, limit],
  );

  return (
    <section className="time-section" aria-label="Who is busy, and who waits">
      <header>
        <h3>{by === 'host' ? 'Hosts' : 'Ranks'}, outliers first</h3>
        <ShareLegend />
        {isHeld && <span className="faint small">Paused</span>}
        {hasHosts && (
          <Segments<MatrixAxis>
            label="A bar for each"
            options={[
              { value: 'rank', label: 'Ranks' },
              { value: 'host', label: 'Hosts' },
            ]}
            chosen={by}
            onChoose={(value) => choose({ by: value })}
          />
        )}
      </header>
      <div
        className="table-scroll"
        tabIndex={by === 'host' ? 0 : undefined}
        onPointerEnter={({ pointerType }) => pointerType === 'mouse' && setHeld(latest)}
        onPointerLeave={() => setHeld(undefined)}
      >
        <Table run={latest.run} by={by} rows={page.rows} figures={figures} selected={search.rank} />
      </div>
      {page.restCount > 0 && (
        <footer className="figures">
          <p className="faint">{describeRest(by, page, figures.measuredRanks < time.size)}</p>
          {page.hasMore && (
            <button type="button" className="button" onClick={() => setLimit(limit + MORE_ROWS)}>
              Show more
            </button>
          )}
        </footer>
      )}
    </section>
  );
}

function describeRest(by: MatrixAxis, { restCount, restRange }: ShareRows, hasUnmeasured: boolean): string {
  const rest = countOf(restCount, `more ${by}`);
  if (!restRange) return `${rest}.`;
  const range = [...new Set(restRange.map(formatPercent))].join(' to ');
  return `${rest}, useful ${range} of the time${hasUnmeasured ? ' where measured' : ''}.`;
}

interface TableProps {
  run: RunPageView;
  by: MatrixAxis;
  rows: ShareRow[];
  figures: TimeFigures;
  selected: number | undefined;
}

function Table({ run: { hosts, placement }, by, rows, figures, selected }: TableProps): ReactNode {
  const columns = resourceColumns.filter(({ textOf }) => rows.some((row) => textOf(row) !== undefined));
  const hostOfRank = (rank: number): string | undefined =>
    hosts[placement.findIndex((runs) => hasRank(runs, rank))]?.name;
  const showsHost = by === 'rank' && figures.hostCount > 1;
  return (
    <table className="table share-table" aria-label={`Time by ${by}`}>
      <thead>
        <tr>
          <th>{by === 'host' ? 'Host' : 'Rank'}</th>
          {showsHost && <th>Host</th>}
          {by === 'host' && <th className="number">Ranks</th>}
          <th className="number">Useful</th>
          <td aria-hidden="true" />
          <th className="number">Waiting</th>
          {columns.map(({ name, meaning }) => (
            <th key={name} className="number" title={meaning}>
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr
            key={row.rank ?? row.host}
            data-odd={row.isNamed || row.isOutlier}
            data-selected={row.rank !== undefined && row.rank === selected}
          >
            <th scope="row">
              <RowName row={row} />
            </th>
            {showsHost && <Cell text={row.host ?? hostOfRank(row.rank ?? -1)} />}
            {by === 'host' && <td className="number">{formatCount(row.rankCount ?? 0)}</td>}
            <td className="number share-table-useful">
              {row.useful === null ? <span className="faint">Not measured</span> : formatPercent(row.useful)}
            </td>
            <td className="share-table-bar" aria-hidden="true">
              <ShareBar useful={row.useful} waiting={row.waiting} isRough={!figures.hasEnoughSamples} />
            </td>
            <td className="number">{row.waiting === undefined ? NOTHING : formatPercent(row.waiting)}</td>
            {columns.map(({ name, textOf }) => (
              <Cell key={name} className="number" text={textOf(row)} />
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Cell({ text, className }: { text: string | undefined; className?: string }): ReactNode {
  return (
    <td className={className} title={text && printable(text)}>
      {text === undefined ? NOTHING : printable(text)}
    </td>
  );
}

function RowName({ row: { rank, host = '', isNamed, isOutlier } }: { row: ShareRow }): ReactNode {
  const mark = isNamed ? ', named by an advisory' : isOutlier ? ', outlier' : '';
  const icon = isNamed && <Icon name="info" />;
  return rank === undefined ? (
    <span className="share-table-name" title={`${printable(host)}${mark}`}>
      <span>{printable(host)}</span>
      <span className="visually-hidden">{mark}</span>
      {icon}
    </span>
  ) : (
    <RankLink rank={rank} className="share-table-name" label={`Rank ${rank}${mark}`}>
      <span className="rank-link">{rank}</span>
      {icon}
    </RankLink>
  );
}
