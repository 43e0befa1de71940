import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';
import {
  createAgent,
  dialHub,
  siteFolder,
  standBy,
  startSiteAgent,
  type HubAddress,
  type Uplink,
} from '@rankwatch/agent';
import { messageOf, RankwatchError } from '@rankwatch/core';
import type { Logger } from 'pino';
import { createVoucher, enrol } from '../hubs/agent-requests.ts';
import { givenToken, locateHub, type HubChoice } from '../hubs/discovery.ts';
import { writeAtomically } from '../output/files.ts';
import { absoluteCommand, nativeFolder, version } from '../runtime/installation.ts';
import { createLogger } from '../runtime/logger.ts';
import { keepHeapSmall } from '../runtime/memory.ts';
import { untilInterrupted } from '../runtime/signals.ts';

export interface AgentOptions extends HubChoice {
  name?: string;
  allowCommands?: boolean;
  joinTokenFile?: string;
  site?: boolean;
  user?: string;
}

interface Setting {
  host: string;
  address: HubAddress;
  log: Logger;
  stop: (failure: string) => void;
}

interface Service {
  uplink: Uplink;
  isSite?: boolean;
  /** It calls `disconnect` once it has nothing more to tell the hub. */
  close(disconnect: () => void): void | Promise<void>;
}

/** Joins this host to a fleet, until a signal ends it or the hub refuses it. */
export async function agent(options: AgentOptions): Promise<void> {
  keepHeapSmall('agent');
  if (options.site && options.allowCommands)
    throw new RankwatchError(
      'usage',
      'a site agent launches nothing; run another agent beside it for --allow-commands',
    );
  if (options.user !== undefined && !(options.site && process.getuid?.() === 0))
    throw new RankwatchError('usage', '--user is for an agent that root starts with --site');
  const joinToken = prepareToJoin(options);
  const address = locateHub(options);
  if (!address) throw new RankwatchError('usage', 'no hub runs on this host; give --hub');
  // Nothing that the agent starts may have its token.
  delete process.env['RANKWATCH_TOKEN'];

  const [host, log, interrupted] = [options.name ?? hostname(), createLogger(true), untilInterrupted()];
  let stop: Setting['stop'];
  const stopped = new Promise<string | void>((resolve) => (stop = resolve));
  const setting = { host, address, log, stop: (failure: string) => stop(failure) };
  const service = options.site ? await serveSite(setting, options.user) : serveOwnUser(setting, options);
  const disconnect = stayConnected(setting, service, joinToken);

  const failure = await Promise.race([stopped, interrupted]);
  await service.close(disconnect);
  if (failure !== undefined) throw new RankwatchError('unavailable', failure);
}

/** The host makes its own token, and keeps it before the hub hears of it, so that no answer can be lost. */
function prepareToJoin({ joinTokenFile, tokenFile }: AgentOptions): string | undefined {
  if (joinTokenFile === undefined) return undefined;
  if (tokenFile === undefined)
    throw new RankwatchError(
      'usage',
      "--join-token-file needs --token-file, where this host's own token is kept",
    );
  if (existsSync(tokenFile)) return existsSync(joinTokenFile) ? givenToken(joinTokenFile) : undefined;
  const joinToken = givenToken(joinTokenFile);
  try {
    mkdirSync(path.dirname(tokenFile), { recursive: true, mode: 0o700 });
    writeAtomically(tokenFile, `rw_${randomBytes(32).toString('base64url')}\n`, 0o600);
  } catch (error) {
    throw new RankwatchError('unavailable', `cannot write ${tokenFile}: ${messageOf(error)}`, error);
  }
  return joinToken;
}

function serveOwnUser({ host, log, stop }: Setting, { allowCommands = false }: AgentOptions): Service {
  const own = createAgent({ version, nativeFolder, host, isStanding: true });
  const service = standBy(own, {
    onRefused: (reason, run) =>
      run === undefined
        ? stop(`the hub refused this agent: ${reason}`)
        : log.warn({ run }, `the hub refused run ${run}: ${reason}`),
    launches: { rankwatch: absoluteCommand, allowsCommands: allowCommands },
    fleet: { onProblem: (run, problem) => log.warn({ run }, `run ${run}: ${problem}`) },
  });
  return {
    uplink: service.uplink,
    async close(disconnect) {
      await service.endBenchmarks();
      disconnect();
      service.close();
      own.close();
    },
  };
}

async function serveSite({ host, address, log, stop }: Setting, user: string | undefined): Promise<Service> {
  const site = await startSiteAgent({
    host,
    version,
    nativeFolder,
    user,
    folder: siteFolder(),
    signIn: createVoucher(address),
    warn: (text) => log.warn(text),
    onFailure: stop,
  });
  if (site.user === undefined)
    log.warn(
      "not started as root, so there is no helper: other users' ranks have no source lines, stacks or sockets, and a restart loses the ranks that run",
    );
  else log.info(`the agent runs as ${site.user}, and only its helper as root`);
  return {
    uplink: site.uplink,
    isSite: true,
    close(disconnect) {
      disconnect();
      site.close();
    },
  };
}

function stayConnected(
  { host, address, log, stop }: Setting,
  { uplink, isSite }: Service,
  joinToken: string | undefined,
): () => void {
  let isAway = false;
  let mayEnrol = joinToken !== undefined;
  let enrolment: Promise<void> | undefined;
  async function join(): Promise<void> {
    try {
      await enrol(address, host, joinToken ?? '');
      log.info(`${host} is enrolled`);
    } catch (error) {
      if (error instanceof RankwatchError && error.code === 'forbidden')
        stop(`${host} cannot enrol: ${error.message}`);
    }
    enrolment = undefined;
  }
  return dialHub({
    locate: () => address,
    endpoint: uplink.endpoint,
    isSite,
    onConnected({ url }) {
      [isAway, mayEnrol] = [false, false];
      log.info({ url }, `the agent of ${host} is connected to ${url}`);
    },
    onProblem({ url }, { text, isRefusal }) {
      if (isRefusal && mayEnrol) enrolment ??= join();
      else if (isRefusal) stop(`the hub refused this agent: ${text}`);
      else if (!isAway) log.warn({ url }, `cannot reach the hub at ${url} (${text}), and will keep trying`);
      isAway = true;
    },
  });
}
