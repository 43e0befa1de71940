import { createRootRoute, createRoute, createRouter } from '@tanstack/react-router';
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

const routeTree = root.addChildren([runList, run]);

export const router = createRouter({ routeTree, defaultErrorComponent: CrashPage });

declare module '@tanstack/react-router' {
  interface Register {
    router: typeof router;
  }
}
