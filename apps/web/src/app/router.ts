import { createRootRoute, createRoute, createRouter } from '@tanstack/react-router';
import { LaunchPage, parseLaunchSearch } from '../launch/launch-page.tsx';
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
  component: LaunchPage,
});

const routeTree = root.addChildren([runList, run, launch]);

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
