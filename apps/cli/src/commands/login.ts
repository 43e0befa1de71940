import { formatDuration, RankwatchError } from '@rankwatch/core';
import { signInThroughAgent } from '../hubs/site-hub.ts';
import { print, printJson, say } from '../output/say.ts';

export async function login({ json }: { json?: boolean }): Promise<void> {
  const session = await signInThroughAgent();
  if (!session)
    throw new RankwatchError('unavailable', 'this host has no site agent, which would say who you are');
  const { dashboard, token, expiresAt } = session;
  const link = `${dashboard}/#token=${token}`;
  if (json) return printJson({ url: dashboard, token, expiresAt, link });
  say(`this link signs in as you for ${formatDuration(expiresAt - Date.now())}; keep it to yourself:`);
  print(link);
}
