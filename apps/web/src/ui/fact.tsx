import type { ReactNode } from 'react';
import './ui.css';

/** One row of a `<dl className="facts">`. */
export function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}
