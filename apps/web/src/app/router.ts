import { createRootRoute, createRoute, createRouter, lazyRouteComponent } from '@tanstack/react-router';
import { importLate } from '../hub/import-late.ts';
import { parseLaunchSearch } from '../launch/launch-search.ts';
import { OverviewPage } from '../overview/overview-page.tsx';
import { parseRunFilter } from '../overview/run-filter.ts';
import { RunPage } from '../run/run-page.tsx';
import { parseRunSearch } from '../run/selection.ts';
import { StartPage } from '../start/start-page.tsx';
import { parseEditorSearch, parseSweepSearch } from '../sweeps/sweep-search.ts';
import { parseUsageSearch } from '../usage/usage-search.ts';
import { CrashPage, NotFoundPage, PendingPage } from './fallback-pages.tsx';
import { parseSearch } from './search-text.ts';
import { Shell } from './shell.tsx';

const root = createRootRoute({ component: Shell, notFoundComponent: NotFoundPage });

const overview = createRoute({
  getParentRoute: () => root,
  path: '/',
  validateSearch: parseRunFilter,
  component: OverviewPage,
});

const start = createRoute({ getParentRoute: () => root, path: '/start', component: StartPage });

const run = createRoute({
  getParentRoute: () => root,
  path: '/runs/$id',
  validateSearch: parseRunSearch,
  remountDeps: ({ params }) => params.id,
  component: RunPage,
});

const launch = createRoute({
  getParentRoute: () => root,
  path: '/launch',
  validateSearch: parseLaunchSearch,
  remountDeps: ({ search }) => search.like,
  component: lazyRouteComponent(() => importLate(() => import('../launch/launch-page.tsx')), 'LaunchPage'),
});

const fleet = createRoute({
  getParentRoute: () => root,
  path: '/fleet',
  component: lazyRouteComponent(() => importLate(() => import('../fleet/fleet-page.tsx')), 'FleetPage'),
});

const usage = createRoute({
  getParentRoute: () => root,
  path: '/usage',
  validateSearch: parseUsageSearch,
  component: lazyRouteComponent(() => importLate(() => import('../usage/usage-page.tsx')), 'UsagePage'),
});

const sweeps = createRoute({
  getParentRoute: () => root,
  path: '/sweeps',
  component: lazyRouteComponent(
    () => importLate(() => import('../sweeps/sweep-list-page.tsx')),
    'SweepListPage',
  ),
});

const sweep = createRoute({
  getParentRoute: () => root,
  path: '/sweeps/$name',
  validateSearch: parseSweepSearch,
  component: lazyRouteComponent(() => importLate(() => import('../sweeps/sweep-page.tsx')), 'SweepPage'),
});

const sweepEditor = createRoute({
  getParentRoute: () => root,
  path: '/edit-sweep',
  validateSearch: parseEditorSearch,
  remountDeps: ({ search }) => search.name,
  component: lazyRouteComponent(
    () => importLate(() => import('../sweep-editor/editor-page.tsx')),
    'EditorPage',
  ),
});

const routeTree = root.addChildren([overview, start, run, launch, fleet, usage, sweeps, sweep, sweepEditor]);

export const router = createRouter({
  routeTree,
  parseSearch,
  basepath: new URL(document.baseURI).pathname,
  defaultErrorComponent: CrashPage,
  defaultPendingComponent: PendingPage,
  defaultPendingMinMs: 0,
});

declare module '@tanstack/react-router' {
  interface Register {
    router: typeof router;
  }
}
