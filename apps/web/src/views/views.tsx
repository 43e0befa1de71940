import type { RunPageView, TimelineView, TimeView } from '@rankwatch/core';
import { Link } from '@tanstack/react-router';
import { lazy, type ReactNode } from 'react';
import { Callbacks } from '../callbacks/callbacks.tsx';
import { Connections } from '../connections/connections.tsx';
import { importLate } from '../hub/import-late.ts';
import { useKeys } from '../keys/use-key.ts';
import { OutputView } from '../output/output-view.tsx';
import { Queues } from '../queues/queues.tsx';
import { CallsView } from '../rank-table/calls-view.tsx';
import type { Blame } from '../ranks/blame.ts';
import { useChoose, useRunSearch } from '../run/selection.ts';
import { Settings } from '../settings/settings.tsx';
import { Stacks } from '../stacks/stacks-view.tsx';
import { Timeline } from '../timeline/timeline.tsx';
import { LazyChart } from '../ui/lazy-chart.tsx';
import { citedViews, fittingView, viewsOf } from './view-choice.ts';
import { VIEWS_ID, viewTitles, type ViewName } from './view-names.ts';
import './views.css';

const Results = lazy(async () => ({
  default: (await importLate(() => import('../bench/results-view.tsx'))).ResultsView,
}));
const Waits = lazy(async () => ({ default: (await importLate(() => import('../waits/waits.tsx'))).Waits }));
const TimeUse = lazy(async () => ({
  default: (await importLate(() => import('../time-use/time-use.tsx'))).TimeUse,
}));

interface ViewProps {
  /** At the time cursor. */
  run: RunPageView;
  blame: Blame;
  timeline: TimelineView | undefined;
  time: TimeView | undefined;
}

const VIEWS: Record<ViewName, (props: ViewProps) => ReactNode> = {
  results: () => (
    <LazyChart>
      <Results />
    </LazyChart>
  ),
  waits: () => (
    <LazyChart>
      <Waits />
    </LazyChart>
  ),
  calls: CallsView,
  timeline: Timeline,
  time: (props) => (
    <LazyChart>
      <TimeUse {...props} />
    </LazyChart>
  ),
  queues: Queues,
  callbacks: Callbacks,
  connections: Connections,
  stacks: Stacks,
  output: OutputView,
  settings: Settings,
};

/** Only the view on show is followed. The tabs go by the `present`, so that they stay put while the time cursor moves. */
export function Views({ present, ...props }: ViewProps & { present: RunPageView }): ReactNode {
  const { view } = useRunSearch();
  const choose = useChoose();
  const offered = viewsOf(present);
  const cited = citedViews(present);
  const shown = view && offered.includes(view) ? view : fittingView(present);
  const View = VIEWS[shown];
  useKeys(
    Object.fromEntries(
      offered.slice(0, 10).map((name, index) => [(index + 1) % 10, () => choose({ view: name })]),
    ),
  );

  return (
    <div id={VIEWS_ID} className="panel views">
      <nav aria-label="Views">
        {offered.map((name) => (
          <Link
            key={name}
            from="/runs/$id"
            to="."
            search={(search) => ({ ...search, view: name })}
            resetScroll={false}
            aria-current={name === shown ? 'page' : undefined}
            title={cited.includes(name) ? 'The finding’s evidence is here' : undefined}
          >
            {viewTitles[name]}
            {cited.includes(name) && <span className="views-mark" />}
          </Link>
        ))}
      </nav>
      <section className="view" aria-label={viewTitles[shown]}>
        <View {...props} />
      </section>
    </div>
  );
}
