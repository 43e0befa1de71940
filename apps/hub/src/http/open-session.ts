import type { Hub } from '../hub.ts';
import type { SessionRow } from '../store/session-tables.ts';
import { audit } from './session.ts';

export interface OpenedSession {
  token: string;
  expiresAt: number;
}

export async function openSession(hub: Hub, session: Omit<SessionRow, 'expiresAt'>): Promise<OpenedSession> {
  const expiresAt = Date.now() + Math.round(hub.config().signIn.sessionLifetimeMs);
  const token = await hub.store.tokens.sessions.open({ ...session, expiresAt });
  await audit({ hub, token, principal: session, backlogBytes: () => 0 }, 'sign in');
  return { token, expiresAt };
}
