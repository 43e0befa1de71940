import { createRootRoute, createRoute, createRouter, lazyRouteComponent } from '@tanstack/react-router';
import { parseLaunchSearch } from '../launch/launch-search.ts';
import { RunListPage } from '../run-list/run-list-page.tsx';
import { RunPage } from '../run/run-page.tsx';
import { parseRunSearch } from '../run/selection.ts';
import { CrashPage, NotFoundPage } from './fallback-pages.tsx';
import { Shell } from './shell.tsx';

const root = createRootRoute({ component: Shell, notFoundComponent: NotFoundPage });

const runList = createRoute({ getParentRoute: () => root, path: '/', component: RunListPage });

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
  component: lazyRouteComponent(() => import('../launch/launch-page.tsx'), 'LaunchPage'),
});

const fleet = createRoute({
  getParentRoute: () => root,
  path: '/fleet',
  component: lazyRouteComponent(() => import('../fleet/fleet-page.tsx'), 'FleetPage'),
});

const routeTree = root.addChildren([runList, run, launch, fleet]);

export const router = createRouter({
  routeTree,
  basepath: new URL(document.baseURI).pathname,
  defaultErrorComponent: CrashPage,
});

declare module '@tanstack/react-router' {
  interface Register {
    router: typeof router;
  }
}
