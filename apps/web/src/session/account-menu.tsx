import { printable } from '@rankwatch/core';
import { useId, type ReactNode } from 'react';
import type { Principal } from '../hub/hub-client.ts';
import { Icon } from '../ui/icon.tsx';
import { signOut } from './session-store.ts';
import './session.css';

const RIGHTS: Record<Principal['role'], string> = {
  user: 'A user sees and stops their own runs.',
  viewer: 'A viewer sees every run, and stops none.',
  operator: 'An operator sees and stops every run.',
  agent: 'An agent only reports for its host.',
  join: 'A join token only enrols hosts.',
};

export function AccountMenu({ principal }: { principal: Principal }): ReactNode {
  const id = useId();
  const person = printable(principal.person);
  return (
    <>
      <button type="button" className="button quiet" popoverTarget={id} aria-label={`Account: ${person}`}>
        <Icon name="person" />
        <span className="account-name">{person}</span>
      </button>
      <div id={id} popover="auto" className="panel account-menu">
        <p>
          Signed in as <strong>{person}</strong>
        </p>
        <p className="faint small">{RIGHTS[principal.role]}</p>
        <button type="button" className="button" onClick={() => void signOut()}>
          Sign out
        </button>
      </div>
    </>
  );
}
