import type { ReactNode } from 'react';
import './ui.css';

interface PanelProps {
  title: string;
  /** Shown at the far end of the title's line. */
  aside?: ReactNode;
  children: ReactNode;
}

export function Panel({ title, aside, children }: PanelProps): ReactNode {
  return (
    <section className="panel" aria-label={title}>
      <header className="panel-header">
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}
