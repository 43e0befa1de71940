import { printable, type ShownState } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { isInCall } from './call-wording.ts';

export function CallName({ call, state }: { call: string; state: ShownState }): ReactNode {
  if (isInCall(state)) return <code>{printable(call)}</code>;
  return (
    <span className="faint" title="The last call seen. The rank may no longer be in it.">
      last: <code>{printable(call)}</code>
    </span>
  );
}
