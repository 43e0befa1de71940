/** How commands find the hub that this user runs on this host. */
import { readFileSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';
import { identify, openUserFolder, statusOf, type HubAddress, type ProcessId } from '@rankwatch/agent';
import { messageOf, RankwatchError } from '@rankwatch/core';
import * as z from 'zod';
import { writeAtomically } from '../output/files.ts';
import { dataFolder, namedDataFolder } from '../runtime/local-user.ts';

const NOTICE = 'hub.json';

const noticeSchema = z.object({
  url: z.string(),
  token: z.string(),
  dashboard: z.string().optional(),
  host: z.string(),
  pid: z.number(),
  startTime: z.number(),
});

/** Lets a hub be found whatever its --data-dir. Nothing where the user's folder of segments cannot be used. */
function hostWideNotice(): string[] {
  try {
    return [path.join(openUserFolder(), NOTICE)];
  } catch {
    return [];
  }
}

/** Without /proc there is no start time to hold a pid against. Signal 0 throws unless the process is this user's. */
function isAlive(hub: ProcessId): boolean {
  return process.platform === 'linux' ? statusOf(hub) !== 'gone' : process.kill(hub.pid, 0);
}

function readNotice(file: string): z.infer<typeof noticeSchema> | undefined {
  try {
    const notice = noticeSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
    // A dead hub's port may be somebody else's by now, and must not be sent the token.
    return notice.host === hostname() && isAlive(notice) ? notice : undefined;
  } catch {
    return undefined;
  }
}

/** Returns a function that takes the notices down again. */
export function announceHub(folder: string, address: HubAddress): () => void {
  const notice = {
    ...address,
    host: hostname(),
    pid: process.pid,
    startTime: identify(process.pid)?.startTime ?? 0,
  };
  const files = [path.join(folder, NOTICE), ...hostWideNotice().filter((file) => !readNotice(file))];
  for (const file of files) writeAtomically(file, JSON.stringify(notice), 0o600);
  return () => files.forEach((file) => rmSync(file, { force: true }));
}

export interface HubChoice {
  hub?: string | undefined;
  dataDir?: string | undefined;
  tokenFile?: string | undefined;
}

/** The hub that is named, or else the one that runs here. A named data folder means that folder's hub and no other. */
export function locateHub({ hub, dataDir, tokenFile }: HubChoice): HubAddress | undefined {
  const ownToken = givenToken(tokenFile);
  if (hub !== undefined && ownToken !== undefined) return { url: hub, token: ownToken };
  const files = [
    path.join(dataFolder(dataDir), NOTICE),
    ...(namedDataFolder(dataDir) ? [] : hostWideNotice()),
  ];
  const local = files
    .map(readNotice)
    .find(
      (notice) => notice && (hub === undefined || notice.url === hub.replace('//localhost', '//127.0.0.1')),
    );
  const url = hub ?? local?.url;
  const token = ownToken ?? local?.token;
  if (url === undefined) return undefined;
  if (token === undefined)
    throw new RankwatchError('usage', `set RANKWATCH_TOKEN to a token of the hub at ${url}`);
  return { url, token, dashboard: local?.dashboard };
}

export function givenToken(file: string | undefined): string | undefined {
  let text = process.env['RANKWATCH_TOKEN'];
  try {
    if (file !== undefined) text = readFileSync(file, 'utf8');
  } catch (error) {
    throw new RankwatchError('usage', `cannot read the token: ${messageOf(error)}`, error);
  }
  const token = text?.trim() || undefined;
  if (token === undefined ? file === undefined : /^[!-~]{1,256}$/.test(token)) return token;
  throw new RankwatchError(
    'usage',
    `${file ?? 'RANKWATCH_TOKEN'} holds no token, or a space or another character that no token has`,
  );
}
