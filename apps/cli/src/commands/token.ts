import { statSync } from 'node:fs';
import { countOf, formatTime, RankwatchError, tableLines, type Principal } from '@rankwatch/core';
import type { AppRouter } from '@rankwatch/hub';
import { isTRPCClientError } from '@trpc/client';
import { withHub, type HubClient } from '../hubs/client.ts';
import type { HubChoice } from '../hubs/discovery.ts';
import { requireWritable, writeAtomically } from '../output/files.ts';
import { print, printJson, say } from '../output/say.ts';

export interface TokenOptions extends HubChoice {
  json?: boolean;
}

export interface CreateOptions extends TokenOptions {
  role: Principal['role'];
  file?: string;
  expiresIn?: number;
  site?: boolean;
}

export async function createToken(person: string, options: CreateOptions): Promise<void> {
  const { role, file, json } = options;
  if (file !== undefined) {
    requireWritable('--file', file);
    if (statSync(file, { throwIfNoEntry: false })?.size)
      return json ? printJson({ file, kept: true }) : say(`kept the token that is in ${file}`);
  }
  const { token, ...record } = await withHub(options, (hub) =>
    hub.tokens.create.mutate({
      person,
      role,
      expiresInMs: options.expiresIn,
      ...(options.site === false && { mayRunSite: false }),
    }),
  );
  if (file !== undefined) writeAtomically(file, `${token}\n`, 0o600);
  if (json) return printJson({ ...record, ...(file === undefined ? { token } : { file }) });
  say(
    `token ${record.id}, for ${person} as ${role}, ${file === undefined ? 'cannot be shown again' : `is in ${file}`}`,
  );
  if (file === undefined) print(token);
}

export async function listTokens(options: TokenOptions): Promise<void> {
  const tokens = await withHub(options, (hub) => hub.tokens.list.query());
  if (options.json) return printJson(tokens);
  const rows = tokens.map(({ id, person, role, createdAt, revokedAt, expiresAt, mayRunSite }) => [
    String(id),
    person,
    role,
    formatTime(createdAt),
    revokedAt === null ? '-' : formatTime(revokedAt),
    expiresAt === null ? '-' : formatTime(expiresAt),
    mayRunSite ? 'yes' : '-',
  ]);
  print(...tableLines([['ID', 'NAME', 'ROLE', 'CREATED', 'REVOKED', 'EXPIRES', 'SITE'], ...rows]));
}

async function endSessions(hub: HubClient, person: string): Promise<number> {
  try {
    return (await hub.tokens.endSessions.mutate({ person })).ended;
  } catch (error) {
    // A hub of an earlier release has no sessions.
    if (isTRPCClientError<AppRouter>(error) && error.data?.code === 'NOT_FOUND') return 0;
    throw error;
  }
}

export async function revokeTokens(which: string, options: TokenOptions): Promise<void> {
  const { revoked, ended } = await withHub(options, async (hub) => {
    const all = await hub.tokens.list.query();
    const numbered = all.filter(({ id }) => String(id) === which);
    const chosen =
      numbered.length > 0
        ? numbered
        : all.filter(({ person, revokedAt }) => person === which && revokedAt === null);
    const sessions = numbered.length > 0 ? 0 : await endSessions(hub, which);
    if (chosen.length === 0 && sessions === 0)
      throw new RankwatchError('usage', 'no token has that number or name; see `rankwatch token list`');
    const done = [];
    // Newest first, since the oldest may be the one that this command speaks with.
    for (const { id } of chosen.toReversed()) done.push(await hub.tokens.revoke.mutate({ id }));
    return { revoked: done, ended: sessions };
  });
  if (ended > 0) say(`ended ${countOf(ended, 'session')} of ${which}`);
  if (options.json) printJson(revoked);
  else if (revoked.length > 0)
    print(...revoked.map(({ id, person, role }) => `Revoked token ${id}, of ${person} as ${role}.`));
}
