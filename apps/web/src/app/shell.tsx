import { mayLaunch } from '@rankwatch/core';
import { Link, Outlet } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { ConnectionBanner } from '../hub/connection-banner.tsx';
import { useConnection } from '../hub/hub-client.ts';
import { AccountMenu } from '../session/account-menu.tsx';
import { SignedInContext, useSession } from '../session/session-store.ts';
import { SignInPage } from '../session/sign-in-page.tsx';
import { ThemeSwitch } from '../theme/theme-switch.tsx';
import { Loading } from '../ui/loading.tsx';
import './shell.css';

/** What surrounds every page. Signing in keeps the address, so a link to a run still leads to that run. */
export function Shell(): ReactNode {
  const session = useSession();
  const isStale = useConnection(({ lostAt }) => lostAt !== null);
  return (
    <div className="shell" data-stale={isStale}>
      <header className="top-bar">
        <div className="top-bar-row">
          <Link to="/" className="brand">
            <img src="logo.svg" alt="" width={18} height={18} />
            rankwatch
          </Link>
          <nav aria-label="Pages">
            {session.status === 'signed-in' && <Link to="/">Runs</Link>}
            {session.status === 'signed-in' && <Link to="/fleet">Fleet</Link>}
            {session.status === 'signed-in' && mayLaunch(session.principal) && (
              <Link to="/launch">Launch</Link>
            )}
          </nav>
          <ThemeSwitch />
          {session.status === 'signed-in' && <AccountMenu principal={session.principal} />}
        </div>
        <ConnectionBanner />
      </header>
      <main>
        {session.status === 'signed-out' && <SignInPage problem={session.problem} />}
        {session.status === 'checking' && <Loading what="your session" />}
        {session.status === 'signed-in' && (
          <SignedInContext value={session}>
            <Outlet />
          </SignedInContext>
        )}
      </main>
    </div>
  );
}
