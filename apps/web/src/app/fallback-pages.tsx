import { messageOf } from '@rankwatch/core';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { Loading } from '../ui/loading.tsx';
import { PageMessage } from '../ui/page-message.tsx';
import { usePageTitle } from './page-title.ts';

export function NotFoundPage(): ReactNode {
  usePageTitle('No such page');
  return (
    <PageMessage icon="question" title="No such page">
      <p>The dashboard has nothing at this address.</p>
      <Link to="/" className="button">
        See all runs
      </Link>
    </PageMessage>
  );
}

export function PendingPage(): ReactNode {
  return <Loading what="the page" />;
}

export function CrashPage({ error }: { error: unknown }): ReactNode {
  return (
    <PageMessage icon="warning" title="This page failed">
      <p>Your jobs are not affected. If the hub was upgraded while this page was open, reloading mends it.</p>
      <code>{messageOf(error)}</code>
      <button type="button" className="button" onClick={() => location.reload()}>
        Reload
      </button>
    </PageMessage>
  );
}
