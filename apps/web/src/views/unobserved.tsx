import type { ReactNode } from 'react';
import { Empty } from '../ui/empty.tsx';

/** Tells tables that have not come from a library that reveals nothing. Neither means that all is well. */
export function Unobserved({
  what,
  hasTables,
  children,
}: {
  what: string;
  hasTables: boolean;
  children: ReactNode;
}): ReactNode {
  return hasTables ? (
    <Empty title={`${what} are not observable`}>{children} That says nothing about their health.</Empty>
  ) : (
    <Empty title="No rank’s tables had been read">
      They are read from ranks that wait, die or are open in the drawer.
    </Empty>
  );
}
