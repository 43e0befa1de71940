import type { ReactNode } from 'react';
import { usePageTitle } from '../app/page-title.ts';
import { GettingStarted } from './getting-started.tsx';

export function StartPage(): ReactNode {
  usePageTitle('Get started');
  return (
    <div className="page overview">
      <header className="page-header">
        <h1>Get started</h1>
      </header>
      <GettingStarted />
    </div>
  );
}
