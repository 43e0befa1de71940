import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import { messageOf, RankwatchError } from '@rankwatch/core';
import { createHub, serveHub, type Hub, type HubServer, type ServeOptions } from '@rankwatch/hub';
import { diagnoserFile, examplesFolder, webFolder } from '../runtime/installation.ts';
import { keepHeapSmall } from '../runtime/memory.ts';
import { createLogger } from '../runtime/logger.ts';
import { serveDashboard } from './dashboard.ts';
import { announceHub } from './discovery.ts';
import { followHubConfig } from './hub-config.ts';
import { dataFolder } from '../runtime/local-user.ts';
import { operatorToken } from './operator-token.ts';

export interface HubOptions {
  port?: number | undefined;
  dataDir?: string;
  listen?: string;
  tlsCert?: string;
  tlsKey?: string;
  publicUrl?: string;
  basePath?: string;
  allowHost?: string[];
  webhook?: string;
  config?: string;
  stallAfter?: number;
  keepRuns?: number;
  keepSize?: number;
}

/** A hub on its data folder and its port, announced to this user's other commands. */
export interface StandingHub {
  hub: Hub;
  folder: string;
  /** Where people find it. */
  url: string;
  token: string;
  close(): Promise<void>;
}

/** With no `command`, it stands only while some other command runs, and so starts nothing on a schedule. */
export async function startStandingHub(
  options: HubOptions,
  command?: ServeOptions['command'],
): Promise<StandingHub> {
  const isBrief = command === undefined;
  keepHeapSmall('hub');
  const { port, listen: address, publicUrl, basePath, allowHost: allowedHosts } = options;
  const tls = readTls(options);
  const webhook = readWebhook(options);
  const folder = dataFolder(options.dataDir);
  const { keepRuns: runs, keepSize: bytes } = options;
  const log = createLogger(!isBrief);
  const hub = await createHub({
    dataFolder: folder,
    log,
    config: isBrief ? undefined : followHubConfig(options, log),
    diagnosisThread: { program: readFileSync(diagnoserFile, 'utf8') },
    examplesFolder,
    retention: { runs, bytes },
  });
  const servers: HubServer[] = [];
  let takeDown: (() => void) | undefined;
  async function close(): Promise<void> {
    takeDown?.();
    await Promise.all(servers.map((server) => server.close()));
    await hub.close();
  }

  try {
    const token = await operatorToken(hub, folder);
    const main = await serveDashboard(hub, port, {
      address,
      tls,
      publicUrl,
      basePath,
      allowedHosts,
      command,
    });
    servers.push(main);
    // Commands on this host get a plain way in, so that they need no certificate and no proxy.
    const isOnLoopback = !tls && /^(127\.0\.0\.1|0\.0\.0\.0|::)$/.test(address ?? '127.0.0.1');
    if (!isOnLoopback) servers.push(await serveHub(hub, { port: 0, webFolder, command }));
    const local = isOnLoopback ? main.url.replace(/\/\/[^/]+:/, '//127.0.0.1:') : (servers[1] ?? main).url;
    const dashboard = publicUrl ?? (isOnLoopback ? undefined : main.url);
    takeDown = announceHub(folder, { url: local, token, dashboard });
    if (!tls && !/^(127\.|localhost$|::1$)/.test(address ?? '127.'))
      hub.log.warn('without --tls-cert, tokens cross the network in the clear');
    const { oidc, portal } = hub.config().signIn;
    // A user's own hub reads the site's file too, and has nothing to be warned of.
    if ((oidc ?? portal) && publicUrl === undefined && (address ?? options.config) !== undefined)
      hub.log.warn('without --public-url, people cannot sign in by OpenID Connect or a portal');
    hub.alerts.start(publicUrl ?? main.url, webhook);
    if (!isBrief) hub.keepSchedules();
    return { hub, folder, url: publicUrl ?? main.url, token, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function readTls({ tlsCert, tlsKey }: HubOptions): ServeOptions['tls'] {
  if (tlsCert === undefined && tlsKey === undefined) return undefined;
  if (tlsCert === undefined || tlsKey === undefined)
    throw new RankwatchError('usage', '--tls-cert and --tls-key go together');
  try {
    const tls = { cert: readFileSync(tlsCert), key: readFileSync(tlsKey) };
    createSecureContext(tls);
    return tls;
  } catch (error) {
    throw new RankwatchError(
      'usage',
      `${tlsCert} and ${tlsKey} are not a certificate and its key in PEM: ${messageOf(error)}`,
      error,
    );
  }
}

/** The address is a secret, so no message repeats it. */
function readWebhook({ webhook = process.env['RANKWATCH_WEBHOOK'] }: HubOptions): string | undefined {
  if (!webhook || (URL.canParse(webhook) && /^https?:\/\/[^@/]+(\/|$)/.test(webhook))) return webhook;
  throw new RankwatchError('usage', 'the webhook must be an http or https URL, with no user name in it');
}
