import { useBlocker, type ShouldBlockFn } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { Dialog } from '../ui/dialog.tsx';

const isLeaving: ShouldBlockFn = ({ current, next }) =>
  next.pathname !== current.pathname || JSON.stringify(next.search) !== JSON.stringify(current.search);

/** While it is mounted, links, keys and Back ask before they leave, and the browser asks before a reload or a close. */
export function LeaveGuard(): ReactNode {
  const { status, proceed, reset } = useBlocker({ shouldBlockFn: isLeaving, withResolver: true });
  return (
    status === 'blocked' && (
      <Dialog
        title="Leave without saving?"
        onClose={reset}
        actions={
          <button type="button" className="button danger" onClick={proceed}>
            Discard changes
          </button>
        }
      >
        <p>Your changes to this sweep have not been saved.</p>
      </Dialog>
    )
  );
}
