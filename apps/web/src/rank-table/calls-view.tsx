import { formatCount, type RankRow, type RunPageView } from '@rankwatch/core';
import { useState, type ReactNode } from 'react';
import { useLiveView } from '../hub/use-live-view.ts';
import type { Blame } from '../ranks/blame.ts';
import { useMoment } from '../run/selection.ts';
import { useSignedIn } from '../session/session-store.ts';
import { isReporting } from '../steps/shown-step.ts';
import { Icon } from '../ui/icon.tsx';
import { Problem } from '../ui/problem.tsx';
import { Segments } from '../ui/segments.tsx';
import { ViewBar } from '../views/view-parts.tsx';
import { RankTable } from './rank-table.tsx';
import './rank-table.css';

/** Only these ranks are subscribed to, so a page costs the same in a run of any size. */
const PAGE_RANKS = 16;

const scopes = ['All', 'Culprits', 'Waiting'] as const;
type Scope = (typeof scopes)[number];

export function CallsView({ run, blame }: { run: RunPageView; blame: Blame }): ReactNode {
  const { trpc } = useSignedIn();
  // Decided once: a finding that opens later must not swap the rows under the reader.
  const [choice, setChoice] = useState<{ scope: Scope; page: number }>({
    scope: run.worldSize > PAGE_RANKS && blame.culprits.size > 0 ? 'Culprits' : 'All',
    page: 0,
  });
  const counts = { All: run.worldSize, Culprits: blame.culprits.size, Waiting: blame.waiting.size };
  const scope = counts[choice.scope] > 0 ? choice.scope : 'All';
  const total = counts[scope];
  const page = Math.min(choice.page, Math.ceil(total / PAGE_RANKS) - 1);
  const ranks = ranksOnPage(scope, blame, page * PAGE_RANKS, Math.min(total, (page + 1) * PAGE_RANKS));
  const { latest: rows, failure } = useLiveView(
    trpc.runs.followRanks.subscriptionOptions({ ...useMoment(), ranks }),
  );

  const options = scopes.map((value) => ({
    value,
    label: `${value} ${formatCount(counts[value])}`,
    isDisabled: counts[value] === 0,
  }));
  return (
    <>
      <ViewBar about={describeRows(run, rows ?? [])}>
        {blame.culprits.size + blame.waiting.size > 0 && (
          <Segments
            label="Ranks to list"
            options={options}
            chosen={scope}
            onChoose={(each) => setChoice({ scope: each, page: 0 })}
          />
        )}
        <Pager page={page} total={total} onTurn={(next) => setChoice({ scope, page: next })} />
      </ViewBar>
      <Problem text={failure?.message} />
      <RankTable ranks={ranks} rows={rows} culprits={blame.culprits} />
    </>
  );
}

function describeRows(run: RunPageView, rows: RankRow[]): string {
  const isPast = run.pastMs !== null;
  const lacksLines = rows.some(
    ({ call, site, place }) => call !== null && !/:\d+$/.test(place?.site ?? site ?? ''),
  );
  const lacksCalls = isPast && rows.some(({ state, call }) => state === 'running' && call === null);
  return [
    `What each rank ${isReporting(run) && !isPast ? 'is' : 'was'} doing.`,
    ...(lacksLines && run.benchmark === null ? ['Source lines need -g.'] : []),
    ...(lacksCalls ? ['The calls of running ranks were not kept.'] : []),
  ].join(' ');
}

function ranksOnPage(scope: Scope, blame: Blame, start: number, end: number): number[] {
  if (scope === 'All') return Array.from({ length: end - start }, (_, index) => start + index);
  return (scope === 'Culprits' ? blame.culprits : blame.waiting).slice(start, end);
}

function Pager({
  page,
  total,
  onTurn,
}: {
  page: number;
  total: number;
  onTurn: (page: number) => void;
}): ReactNode {
  const pages = Math.ceil(total / PAGE_RANKS);
  if (pages === 1) return null;
  return (
    <nav className="rank-pager" aria-label="Pages of ranks">
      <span className="faint figures">
        Page {formatCount(page + 1)} of {formatCount(pages)}
      </span>
      <button
        type="button"
        className="button quiet"
        aria-label="Previous page"
        disabled={page === 0}
        onClick={() => onTurn(page - 1)}
      >
        <Icon name="left" />
      </button>
      <button
        type="button"
        className="button quiet"
        aria-label="Next page"
        disabled={page === pages - 1}
        onClick={() => onTurn(page + 1)}
      >
        <Icon name="right" />
      </button>
    </nav>
  );
}
