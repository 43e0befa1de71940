import type { ReactNode } from 'react';
import './ui.css';

export function Loading({ what }: { what: string }): ReactNode {
  return (
    <output className="loading">
      <span className="visually-hidden">Loading {what}</span>
      <span className="loading-bar" />
      <span className="loading-bar" />
      <span className="loading-bar" />
    </output>
  );
}
