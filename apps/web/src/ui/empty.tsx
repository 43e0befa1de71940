import type { ReactNode } from 'react';
import './ui.css';

/** Stands where there is nothing to show, and says why. */
export function Empty({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}
