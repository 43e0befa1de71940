import { messageOf, type SignInMethods } from '@rankwatch/core';
import { createContext, use } from 'react';
import { create } from 'zustand';
import { onSettingChangedElsewhere, readSetting, writeSetting } from '../app/settings.ts';
import { ANSWER_WITHIN_MS, ASK_AGAIN_AFTER_MS } from '../hub/connection.ts';
import { connectToHub, failureOf, type HubClient, type Principal } from '../hub/hub-client.ts';
import {
  endSession,
  fetchMethods,
  fetchPortalToken,
  fetchProviderToken,
  isBackFromProvider,
  leaveForProvider,
} from './sign-in-calls.ts';
import { readFromTab, writeToTab } from './tab-storage.ts';

/** More would be a loop, as behind a proxy that names the user on requests but not on websockets. */
const RENEWALS_A_MINUTE = 3;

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

/** Null until the hub has said. */
export const useSignInMethods = create<{ methods: SignInMethods | null }>(() => ({ methods: null }));

type Method = keyof SignInMethods;

/** `method` is how the token was got, and so how to get the next. One that was pasted or linked has none. */
interface Credential {
  token: string;
  method: Method | undefined;
}

let current: (Credential & { client: HubClient }) | undefined;

/** It is stored as the token, after its method if it has one. */
function parseCredential(text: string | null): Credential | undefined {
  const token = /\brw_[\w-]+/.exec(text?.split('#').at(-1) ?? '')?.[0];
  const method = (['oidc', 'portal'] as const).find((each) => text?.startsWith(`${each} `));
  return token === undefined ? undefined : { token, method };
}

const storedCredential = (): Credential | undefined => parseCredential(readSetting('token'));

/** Returns a function that says whether the page is still in that state, for work that ends later. */
function closeSession(next: Session): () => boolean {
  current?.client.close();
  current = undefined;
  useSession.setState(next, true);
  return () => useSession.getState() === next;
}

const showSignIn = (problem: string | null): unknown => closeSession({ status: 'signed-out', problem });

/** Takes a token, or a whole sign-in link. It is remembered only once the hub has accepted it. */
export function signIn(text: string): void {
  const credential = parseCredential(text);
  if (!credential) showSignIn('That is not a token or a sign-in link. A token starts with rw_.');
  else if (credential.token !== current?.token) connect(credential);
}

function connect(credential: Credential): void {
  closeSession({ status: 'checking' });
  const client = connectToHub(credential.token, (by, reason) => {
    if (client === current?.client && (by === 'hub' || credential.method === 'portal'))
      signOutAsRefused(reason);
  });
  current = { ...credential, client };
  void identify(client, credential);
}

async function identify(client: HubClient, credential: Credential): Promise<void> {
  try {
    const principal = await client.api.session.whoami.query(undefined, {
      signal: AbortSignal.timeout(ANSWER_WITHIN_MS),
    });
    if (client !== current?.client) return;
    writeSetting('token', [credential.method, credential.token].join(' ').trim());
    useSession.setState({ ...client, status: 'signed-in', principal }, true);
  } catch (error) {
    if (client !== current?.client) return;
    const { code, message } = failureOf(error);
    if (code === 'FORBIDDEN') signOutAsRefused(message);
    else setTimeout(() => void identify(client, credential), ASK_AGAIN_AFTER_MS);
  }
}

async function signInWhen(method: Method, token: Promise<string | void>): Promise<void> {
  const isWaiting = closeSession({ status: 'checking' });
  try {
    const given = await token;
    if (given && isWaiting()) connect({ token: given, method });
  } catch (error) {
    if (isWaiting()) showSignIn(messageOf(error));
  }
}

export function signInBy(method: Method): void {
  void signInWhen(method, method === 'portal' ? fetchPortalToken() : leaveForProvider());
}

function mayRenew(): boolean {
  const recent = (readFromTab('renewals')?.split(' ') ?? []).filter((at) => Date.now() - Number(at) < 60_000);
  writeToTab('renewals', [...recent, Date.now()].join(' '));
  return recent.length < RENEWALS_A_MINUTE && readFromTab('renewals') !== null;
}

/** A bad link must not cost the reader a good token that is stored. */
export function signOutAsRefused(reason: string): void {
  if (!current) return;
  const { token, method } = current;
  if (storedCredential()?.token === token) writeSetting('token', null);
  if (method && mayRenew()) signInBy(method);
  else if (method) showSignIn('Your session has ended. Sign in again.');
  else if (useSession.getState().status === 'signed-in') showSignIn(`Your session has ended. ${reason}`);
  else showSignIn(`The hub refused this sign-in. ${reason}`);
}

export async function signOut(): Promise<void> {
  const method = current?.method;
  // Another tab may have stored a session of its own.
  const tokens = new Set([current, storedCredential()].flatMap((each) => each?.token ?? []));
  writeSetting('token', null);
  const isWaiting = closeSession({ status: 'checking' });
  try {
    await Promise.all([...tokens].map(endSession));
    const onward = method === 'portal' && (await fetchMethods()).portal?.signOutUrl;
    if (isWaiting()) showSignIn(null);
    if (onward) location.assign(onward);
  } catch {
    if (isWaiting())
      showSignIn('This browser has forgotten your sign-in, but the hub could not be told to end it.');
  }
}

/** If this fails, what the hub last offered stays. */
export async function loadMethods(): Promise<SignInMethods> {
  const methods = await fetchMethods();
  useSignInMethods.setState({ methods });
  return methods;
}

/** Somebody whom a portal has signed in is not asked again. */
async function signInIfKnown(): Promise<void> {
  const isWaiting = closeSession({ status: 'checking' });
  const methods = await loadMethods().catch(() => undefined);
  if (!isWaiting()) return;
  if (methods?.portal) signInBy('portal');
  else showSignIn(null);
}

/** Removes the token from the address, so that it is not copied, bookmarked or shown with the page. */
function takeLinkToken(): string | null {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token !== null) history.replaceState(history.state, '', location.pathname + location.search);
  return token;
}

export function startSession(): void {
  const token = takeLinkToken() ?? readSetting('token');
  if (isBackFromProvider()) void signInWhen('oidc', fetchProviderToken());
  else if (token === null) void signInIfKnown();
  else signIn(token);

  addEventListener('hashchange', () => {
    const linked = takeLinkToken();
    if (linked !== null) signIn(linked);
  });
  // Back from the provider's page, a browser may show this one as it was left.
  addEventListener('pageshow', ({ persisted }) => {
    if (persisted && !current) showSignIn(null);
  });
  onSettingChangedElsewhere('token', (stored) => {
    if (stored !== null) return current ? undefined : signIn(stored);
    // With no session, this tab may be getting its next one.
    if (!current) return undefined;
    if (current.method) endSession(current.token).catch(() => {});
    return showSignIn(null);
  });
}
