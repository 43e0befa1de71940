/** What an agent asks of its hub besides reporting: to enrol, and to vouch for a user. */
import { existsSync, readFileSync, statSync } from 'node:fs';
import type { HubAddress } from '@rankwatch/agent';
import { messageOf, parseAs, RankwatchError } from '@rankwatch/core';
import * as z from 'zod';
import { requestHub } from './request.ts';
import type { SiteSession } from './site-hub.ts';

const TIMEOUT_MS = 8000;
/** An answer is written at once, and so must fit into its socket. */
const MAX_AUTHORITY_BYTES = 64 * 1024;

const errorSchema = z.object({
  error: z.string().or(z.object({ message: z.string() }).transform(({ message }) => message)),
});
const vouchedSchema = z.object({ token: z.string(), expiresAt: z.number(), url: z.string().nullable() });

/** Throws `forbidden` where trying again would not help. */
async function post({ url, token }: HubAddress, route: string, body: object): Promise<unknown> {
  const answer = await requestHub({ url: url + route, token }, TIMEOUT_MS, JSON.stringify(body)).catch(
    (error: unknown) => {
      throw new RankwatchError('unavailable', `cannot reach the hub at ${url}: ${messageOf(error)}`, error);
    },
  );
  const value = await answer.json().catch(() => null);
  if (answer.ok) return value;
  throw new RankwatchError(
    answer.status < 500 && answer.status !== 429 ? 'forbidden' : 'unavailable',
    errorSchema.safeParse(value).data?.error ?? `the hub answers ${answer.status}`,
  );
}

/** Makes the host's own token one of the hub's. */
export async function enrol(own: HubAddress, host: string, joinToken: string): Promise<void> {
  await post({ url: own.url, token: joinToken }, '/enrol', { host, secret: own.token });
}

/** Returns a function that gives a user's session. One serves all their commands, for half its life or until it is ended. */
export function createVoucher(own: HubAddress): (person: string) => Promise<SiteSession> {
  // A site's own authority is in the agent's environment, and not in its users'.
  const authority = readAuthority();
  const sessions = new Map<string, SiteSession & { renewsAt: number }>();
  const underWay = new Map<string, Promise<SiteSession>>();

  async function find(person: string): Promise<SiteSession> {
    const known = sessions.get(person);
    const isFresh = known !== undefined && Date.now() < known.renewsAt;
    if (
      isFresh &&
      (await requestHub({ url: `${own.url}/whoami`, token: known.token }, TIMEOUT_MS).catch(() => null))?.ok
    )
      return known;
    const answer = await post(own, '/vouch', { person });
    const { token, expiresAt, url } = parseAs(vouchedSchema, answer, "the hub's answer");
    const session = { url: own.url, token, expiresAt, dashboard: url ?? own.url, authority };
    sessions.set(person, { ...session, renewsAt: (Date.now() + expiresAt) / 2 });
    return session;
  }

  return (person) => {
    const session = underWay.get(person) ?? find(person).finally(() => underWay.delete(person));
    underWay.set(person, session);
    return session;
  };
}

function readAuthority(): string | undefined {
  const file = process.env['NODE_EXTRA_CA_CERTS'] ?? '';
  return existsSync(file) && statSync(file).size <= MAX_AUTHORITY_BYTES
    ? readFileSync(file, 'utf8')
    : undefined;
}
