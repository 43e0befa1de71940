import { isInsideMpi, printable, type RankState } from '@rankwatch/core';
import type { ReactNode } from 'react';

export function CallName({ call, state }: { call: string; state: RankState }): ReactNode {
  if (isInsideMpi(state)) return <code>{printable(call)}</code>;
  return (
    <span className="faint" title="The last call seen. The rank may no longer be in it.">
      last: <code>{printable(call)}</code>
    </span>
  );
}
