/** The hub's routes for signing in and out. Each rejects with a sentence for the reader. */
import { SIGN_IN_CALLBACK, signInMethodsSchema, TOKEN_HEADER, type SignInMethods } from '@rankwatch/core';
import { baseUrl } from '../app/base-url.ts';
import { SILENT_AFTER_MS } from '../hub/connection.ts';
import { isTurnedAwayByProxy } from '../hub/hub-client.ts';
import { readFromTab, writeToTab } from './tab-storage.ts';

/** Above the hub's own waits for a provider. */
const TIMEOUT_MS = 35_000;

async function call(route: string, options: RequestInit, timeoutMs = TIMEOUT_MS): Promise<unknown> {
  const signal = AbortSignal.timeout(timeoutMs);
  const response = await fetch(baseUrl + route, { ...options, redirect: 'manual', signal }).catch(() => {});
  if (response && isTurnedAwayByProxy(response))
    throw new Error('The portal in front of the hub asks you to sign in again. Reload this page.');
  const answer: unknown = await response?.json().catch(() => {});
  if (response?.ok && answer) return answer;
  throw new Error(textIn(answer, 'error') || 'The hub did not answer.');
}

function textIn(answer: unknown, field: string): string {
  const value: unknown = typeof answer === 'object' && answer !== null && Reflect.get(answer, field);
  return typeof value === 'string' ? value : '';
}

const post = (route: string, input = {}, headers = {}): Promise<unknown> =>
  call(route, {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json' },
    body: JSON.stringify(input),
  });

export const fetchMethods = async (): Promise<SignInMethods> =>
  signInMethodsSchema.parse(await call('/sign-in/methods', {}, SILENT_AFTER_MS));

export const fetchPortalToken = async (): Promise<string> => textIn(await post('/sign-in/portal'), 'token');

export const endSession = (token: string): Promise<unknown> =>
  post('/sign-out', {}, { [TOKEN_HEADER]: token });

/** The page to return to stays in this tab, so no link can choose it. */
export async function leaveForProvider(): Promise<void> {
  const started = await post('/sign-in/oidc/start');
  writeToTab('verifier', textIn(started, 'verifier'));
  writeToTab('return-to', location.href);
  if (!readFromTab('verifier'))
    throw new Error('This browser must allow site data for this way of signing in.');
  location.assign(textIn(started, 'url'));
}

export const isBackFromProvider = (): boolean =>
  location.origin + location.pathname === baseUrl + SIGN_IN_CALLBACK;

/** Puts the page that was asked for in the address at once, in place of the provider's code. */
export async function fetchProviderToken(): Promise<string> {
  const [query, verifier] = [location.search, readFromTab('verifier')];
  history.replaceState(history.state, '', readFromTab('return-to') ?? `${baseUrl}/`);
  writeToTab('verifier', null);
  if (!verifier) throw new Error('That sign-in was not started in this tab. Sign in again.');
  return textIn(await post('/sign-in/oidc/finish', { query, verifier }), 'token');
}
