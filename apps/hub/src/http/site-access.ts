/** How a node gets its token, and how a site agent gets one for a Unix user. */
import { isHostName, isUserName, nameSchema, RankwatchError } from '@rankwatch/core';
import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import { mayRunSite } from '../auth/principal.ts';
import type { Hub } from '../hub.ts';
import { SECRET_FORM } from '../store/secrets.ts';
import { openSession } from './open-session.ts';
import { answerErrorsPlainly } from './plain-errors.ts';
import { described } from './route-info.ts';
import { audit } from './session.ts';

const enrolInput = z.object({
  host: nameSchema.refine(isHostName, 'that is not a host name'),
  secret: z.string().regex(SECRET_FORM, 'a secret is rw_ and 43 characters of base64url'),
});
const vouchInput = z.object({ person: z.string().refine(isUserName, 'that is not a user name') });

const ENROL_ROUTE = described({
  role: 'A join token',
  about:
    "Makes `secret` the host's own token. Returns `{}`, also when it is repeated, or 409 if the host is taken.",
  input: enrolInput,
});
const VOUCH_ROUTE = described({
  role: 'One with site rights',
  about: "Signs in a Unix user. Returns `token`, `expiresAt`, and the hub's public `url` or null.",
  input: vouchInput,
});

export async function serveSiteAccess(
  routes: FastifyInstance,
  hub: Hub,
  publicUrl: string | undefined,
): Promise<void> {
  const { tokens } = hub.store;
  answerErrorsPlainly(routes, hub.log);

  routes.post('/enrol', ENROL_ROUTE, async ({ token, body }) => {
    const principal = tokens.verify(token);
    if (principal?.role !== 'join')
      throw new RankwatchError(
        'forbidden',
        'Only a join token enrols a host. `rankwatch token create NAME --role join` makes one.',
      );
    const { host, secret } = enrolInput.parse(body);
    if (await tokens.enrol(host, secret))
      await audit({ hub, token, principal, backlogBytes: () => 0 }, `enrol ${host}`);
    return {};
  });

  routes.post('/vouch', VOUCH_ROUTE, async ({ token, body }) => {
    const [principal, record] = [tokens.verify(token), tokens.recordOf(token)];
    if (!principal || !record || !mayRunSite(principal))
      throw new RankwatchError('forbidden', 'Only a token with site rights vouches for a user.');
    const { person } = vouchInput.parse(body);
    const session = await openSession(hub, {
      person,
      role: 'user',
      method: 'cluster',
      grounds: `${record.id}`,
    });
    return { ...session, url: publicUrl?.replace(/\/+$/, '') ?? null };
  });
}
