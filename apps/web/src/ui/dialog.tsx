import { useEffect, useRef, type ReactNode } from 'react';
import './ui.css';

interface DialogProps {
  title: string;
  /** Called on Escape too. */
  onClose: () => void;
  /** The buttons after the one that closes it. */
  actions?: ReactNode;
  children: ReactNode;
}

/** Modal, and open for as long as it is mounted. */
export function Dialog({ title, onClose, actions, children }: DialogProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    if (!ref.current?.open) ref.current?.showModal();
  }, []);
  return (
    <dialog ref={ref} className="panel dialog" aria-label={title} onClose={onClose}>
      <h2>{title}</h2>
      {children}
      <footer>
        <button type="button" className="button" onClick={() => ref.current?.close()}>
          {actions ? 'Cancel' : 'Close'}
        </button>
        {actions}
      </footer>
    </dialog>
  );
}
