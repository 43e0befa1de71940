/** How a command finds its site's hub, and proves its Unix user to it, with no token from anybody. */
import { existsSync } from 'node:fs';
import { askToSignIn, siteFolder, socketIn, type HubAddress } from '@rankwatch/agent';
import { codeOf, messageOf, parseAs, RankwatchError } from '@rankwatch/core';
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

const refusalSchema = z.object({ error: z.string() });

function readAnswer(text: string): z.infer<typeof sessionSchema> {
  if (text === '') throw new Error('it has refused you; its log says why');
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    // JavaScript's own message would quote the text, which holds a token.
    throw new Error('its answer is cut off or garbled');
  }
  const refusal = refusalSchema.safeParse(value).data;
  if (refusal) throw new Error(refusal.error);
  return parseAs(sessionSchema, value, 'its answer');
}

/** Nothing where this host has no site agent. */
export async function signInThroughAgent(): Promise<SiteSession | undefined> {
  const folder = siteFolder();
  if (!existsSync(socketIn(folder))) return undefined;
  try {
    const answer = readAnswer(await askToSignIn(folder));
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
