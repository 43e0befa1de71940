import { createContext, use } from 'react';
import { create } from 'zustand';
import { onSettingChangedElsewhere, readSetting, writeSetting } from '../app/settings.ts';
import { connectToHub, failureOf, type HubClient, type Principal } from '../hub/hub-client.ts';

const ASK_AGAIN_AFTER_MS = 2000;

export interface SignedIn extends Omit<HubClient, 'close'> {
  status: 'signed-in';
  principal: Principal;
}

type Session = { status: 'signed-out'; problem: string | null } | { status: 'checking' } | SignedIn;

export const useSession = create<Session>(() => ({ status: 'signed-out', problem: null }));

/** The pages get the session from above, so they are gone before it is. */
export const SignedInContext = createContext<SignedIn | null>(null);

export function useSignedIn(): SignedIn {
  const session = use(SignedInContext);
  if (!session) throw new Error('a page was rendered outside the signed-in shell');
  return session;
}

let current: { token: string; client: HubClient } | undefined;

function closeSession(next: Session): void {
  current?.client.close();
  current = undefined;
  useSession.setState(next, true);
}

/** Takes a token, or a whole sign-in link. It is remembered only once the hub has accepted it. */
export function signIn(text: string): void {
  const token = /\brw_[\w-]+/.exec(text.split('#').at(-1) ?? '')?.[0];
  if (token === undefined) {
    closeSession({
      status: 'signed-out',
      problem: 'That is not a token or a sign-in link. A token starts with rw_.',
    });
  } else if (token !== current?.token) {
    closeSession({ status: 'checking' });
    current = { token, client: connectToHub(token) };
    void identify(current.client, token);
  }
}

async function identify(client: HubClient, token: string): Promise<void> {
  try {
    const principal = await client.api.session.whoami.query();
    if (client !== current?.client) return;
    writeSetting('token', token);
    useSession.setState({ ...client, status: 'signed-in', principal }, true);
  } catch (error) {
    if (client !== current?.client) return;
    const { code, message } = failureOf(error);
    if (code === 'UNAUTHORIZED' || code === 'FORBIDDEN') signOutAsRefused(message);
    else setTimeout(() => void identify(client, token), ASK_AGAIN_AFTER_MS);
  }
}

/** A bad link must not cost the reader a good token that is stored. */
export function signOutAsRefused(reason: string): void {
  if (current && readSetting('token') === current.token) writeSetting('token', null);
  closeSession({ status: 'signed-out', problem: `The hub refused this sign-in. ${reason}` });
}

export function signOut(): void {
  writeSetting('token', null);
  closeSession({ status: 'signed-out', problem: null });
}

/** Removes the token from the address, so that it is not copied, bookmarked or shown with the page. */
function takeLinkToken(): string | null {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token !== null) history.replaceState(history.state, '', location.pathname + location.search);
  return token;
}

export function startSession(): void {
  const token = takeLinkToken() ?? readSetting('token');
  if (token !== null) signIn(token);

  addEventListener('hashchange', () => {
    const linked = takeLinkToken();
    if (linked !== null) signIn(linked);
  });
  onSettingChangedElsewhere('token', (stored) => {
    if (stored === null) closeSession({ status: 'signed-out', problem: null });
    else if (!current) signIn(stored);
  });
}
