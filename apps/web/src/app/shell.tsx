import { mayLaunch } from '@rankwatch/core';
import { QueryClientProvider } from '@tanstack/react-query';
import { Link, Outlet, useNavigate } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { Alerts } from '../alerts/alerts.tsx';
import { ConnectionBanner } from '../hub/connection-banner.tsx';
import { useIsStale } from '../hub/connection.ts';
import { KeyHelp } from '../keys/key-help.tsx';
import { useKeys } from '../keys/use-key.ts';
import { AccountMenu } from '../session/account-menu.tsx';
import { SignedInContext, useSession, useSignedIn, type SignedIn } from '../session/session-store.ts';
import { SignInPage } from '../session/sign-in-page.tsx';
import { ThemeSwitch } from '../theme/theme-switch.tsx';
import { Loading } from '../ui/loading.tsx';
import './shell.css';

/** What surrounds every page. Signing in keeps the address, so a link to a run still leads to that run. */
export function Shell(): ReactNode {
  const session = useSession();
  const isStale = useIsStale();
  return (
    <div className="shell" data-stale={isStale}>
      <header className="top-bar">
        <div className="top-bar-row">
          <Link to="/" className="brand" aria-label="rankwatch">
            <img src="logo.svg" alt="" width={18} height={18} />
            <span>rankwatch</span>
          </Link>
          {session.status === 'signed-in' ? (
            <SessionProvider session={session}>
              <Pages />
              <Alerts />
            </SessionProvider>
          ) : (
            <span className="top-bar-space" />
          )}
          <KeyHelp />
          <ThemeSwitch />
          {session.status === 'signed-in' && <AccountMenu principal={session.principal} />}
        </div>
        <ConnectionBanner />
      </header>
      <main>
        {session.status === 'signed-out' && <SignInPage problem={session.problem} />}
        {session.status === 'checking' && <Loading what="your session" />}
        {session.status === 'signed-in' && (
          <SessionProvider session={session}>
            <Outlet />
          </SessionProvider>
        )}
      </main>
    </div>
  );
}

function SessionProvider({ session, children }: { session: SignedIn; children: ReactNode }): ReactNode {
  return (
    <SignedInContext value={session}>
      <QueryClientProvider client={session.queryClient}>{children}</QueryClientProvider>
    </SignedInContext>
  );
}

function Pages(): ReactNode {
  const { principal } = useSignedIn();
  const navigate = useNavigate();
  useKeys({ o: () => void navigate({ to: '/' }), f: () => void navigate({ to: '/fleet' }) });
  return (
    <nav aria-label="Pages">
      <Link to="/" activeOptions={{ exact: true, includeSearch: false }}>
        Overview
      </Link>
      {principal.role !== 'user' && <Link to="/sweeps">Sweeps</Link>}
      <Link to="/fleet">Fleet</Link>
      <Link to="/usage">Usage</Link>
      {mayLaunch(principal) && <Link to="/launch">Launch</Link>}
      <Link to="/start" className="top-bar-extra">
        Get started
      </Link>
    </nav>
  );
}
