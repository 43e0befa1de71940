/** How a command finds its site's hub, and proves its Unix user to it, with no token from anybody. */
import { existsSync } from 'node:fs';
import { askToSignIn, siteFolder, socketIn, type HubAddress } from '@rankwatch/agent';
import { codeOf, messageOf, RankwatchError } from '@rankwatch/core';
import * as z from 'zod';

const sessionSchema = z.object({
  url: z.string(),
  token: z.string(),
  dashboard: z.string(),
  expiresAt: z.number(),
  /** Certificates, in PEM. */
  authority: z.string().optional(),
});
export type SiteSession = z.infer<typeof sessionSchema> & HubAddress;

/** Nothing where this host has no site agent. */
export async function signInThroughAgent(): Promise<SiteSession | undefined> {
  const folder = siteFolder();
  if (!existsSync(socketIn(folder))) return undefined;
  try {
    const text = await askToSignIn(folder);
    if (text === '') throw new Error('it has refused you; its log says why');
    const answer = sessionSchema.or(z.object({ error: z.string() })).parse(JSON.parse(text));
    if ('error' in answer) throw new Error(answer.error);
    if (answer.authority === undefined) return answer;
    const { rootCertificates } = await import('node:tls');
    return { ...answer, socket: { ca: [answer.authority, ...rootCertificates] } };
  } catch (error) {
    if (codeOf(error) === 'ECONNREFUSED') return undefined;
    throw new RankwatchError(
      'unavailable',
      `this host's site agent cannot sign you in: ${messageOf(error)}`,
      error,
    );
  }
}
