import type { ReactNode } from 'react';
import type { Failure } from '../hub/hub-client.ts';
import { Loading } from '../ui/loading.tsx';
import { Problem } from '../ui/problem.tsx';

/** A view's first line: what it shows, and its controls. */
export function ViewBar({ about, children }: { about: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <header className="view-bar">
      <div className="faint figures">{about}</div>
      {children}
    </header>
  );
}

/** Stands for a view that the hub has not sent. */
export function ViewPlaceholder({ failure }: { failure?: Failure | undefined }): ReactNode {
  return failure ? (
    <Problem text={`Cannot show this, and will keep trying. ${failure.message}`} />
  ) : (
    <Loading what="the view" />
  );
}
