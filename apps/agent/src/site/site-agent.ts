/** The agent that watches every user's ranks on one host. docs/security.md says what it trusts. */
import { closeSync, rmSync, writeSync } from 'node:fs';
import { formatCount, limits, messageOf, RankwatchError, type RollOut } from '@rankwatch/core';
import {
  listenForRanks,
  loadInterfaceLister,
  loadSegmentReader,
  loadTimeSampler,
  loadTrafficReader,
  openDeathWatch,
  startHelper,
  type Arrival,
} from '@rankwatch/native';
import { createInventoryTaker } from '../host/inventory.ts';
import { Uplink } from '../uplink/uplink.ts';
import { Admission } from './admission.ts';
import { HeldRanks } from './held-ranks.ts';
import { Inspectors } from './inspectors.ts';
import { InventoryTeller } from './inventory-teller.ts';
import { isAgentListening, makeSiteFolder, readRollOut, socketIn, writeRollOut } from './site-folder.ts';
import { SiteRuns } from './site-runs.ts';
import { TimeShares } from './time-shares.ts';
import { becomeUser, createUserNames, findAgentUser } from './users.ts';

const INVENTORY_EVERY_MS = 5000;
const SEARCH_AT_MOST_EVERY_MS = 5000;
const WARN_AGAIN_AFTER_MS = 60_000;

/** The limits are those of packages/native/host/listener.h. */
const REFUSALS = {
  rate: 'made over 2,048 connections at once, or 256 a second',
  silence: 'said nothing for 10 s, or on over 512 connections',
  request: 'sent what is no request',
  descriptor: 'sent a descriptor that is no sealed segment of theirs',
  ranks: `has over ${formatCount(limits.site.ranksPerUser)} ranks on this host`,
};

export interface SiteAgentOptions {
  host: string;
  version: string;
  nativeFolder: string;
  folder: string;
  /** Who to go on as, if started as root. */
  user: string | undefined;
  /** Resolves to what a command of that user is answered. */
  signIn: (user: string) => Promise<object>;
  warn: (text: string) => void;
  /** It cannot go on. */
  onFailure: (reason: string) => void;
}

export interface SiteAgent {
  readonly uplink: Uplink;
  /** Nothing if it was not started as root, and so has no helper. */
  readonly user: string | undefined;
  /** The ranks go on, and the next agent finds them. */
  close(): void;
}

/** Gives up root before it reads anything that a user has sent. */
export async function startSiteAgent(options: SiteAgentOptions): Promise<SiteAgent> {
  const { host, version, nativeFolder, folder, warn, onFailure } = options;
  if (await isAgentListening(folder))
    throw new RankwatchError('unavailable', `another agent listens on ${socketIn(folder)}`);
  const user = process.getuid?.() === 0 ? await findAgentUser(options.user) : undefined;
  makeSiteFolder(folder, user);
  const helper = user && startHelper(nativeFolder, user.uid, () => onFailure("the agent's helper has ended"));
  const inspectors = helper && new Inspectors(helper);
  if (user) becomeUser(user);

  const [nameOfUser, takeInventory] = [createUserNames(), createInventoryTaker(nativeFolder)];
  const teller = new InventoryTeller((message) => uplink.send(message));
  const tellOfHost = async (): Promise<void> => teller.tell(await takeInventory());
  const uplink: Uplink = new Uplink({
    host,
    version,
    onConnected() {
      uplink.send({ type: 'offer', allowsCommands: false, hasSlurm: false, isSite: true });
      teller.forget();
      void tellOfHost();
    },
    onRefused(reason, run, code = 'malformed') {
      if (run === undefined) return onFailure(`the hub refused this agent: ${reason}`);
      warn(`the hub refused a job: ${reason}`);
      runs.refused(run, { code, reason });
    },
    onMessage(message) {
      if (message.type === 'roll-out') rollOut(message.rollOut);
      else if (message.type === 'resume') runs.resume(message);
    },
  });
  const ranks = new HeldRanks(openDeathWatch(nativeFolder, null));
  const reader = loadSegmentReader(nativeFolder);
  const shares = new TimeShares();
  const runs = new SiteRuns({
    host,
    version,
    uplink,
    reader,
    deaths: ranks.deaths,
    listInterfaces: loadInterfaceLister(nativeFolder),
    timeSampler: loadTimeSampler(nativeFolder),
    traffic: loadTrafficReader(nativeFolder),
    shares,
    nameOfUser,
  });
  const admission = new Admission({ ranks, inspectors, shares, onAdmitted: (rank) => runs.add(rank) });

  function rollOut(settings: RollOut | undefined): void {
    try {
      if (settings) writeRollOut(folder, settings);
    } catch (error) {
      warn(`cannot tell the task prolog which jobs to watch: ${messageOf(error)}`);
    }
  }

  let search: NodeJS.Timeout | undefined;
  const warnedAt = new Map<string, number>();
  function refuse(uid: number, why: keyof typeof REFUSALS): void {
    if (performance.now() - (warnedAt.get(`${uid} ${why}`) ?? -Infinity) < WARN_AGAIN_AFTER_MS) return;
    warnedAt.set(`${uid} ${why}`, performance.now());
    void nameOfUser(uid).then((name) => warn(`refused ${name}, who ${REFUSALS[why]}`));
  }

  const signingIn = new Set<number>();
  async function signIn({ uid, connection }: Arrival): Promise<void> {
    signingIn.add(connection);
    const answer = await (
      signingIn.size > limits.site.signInsAtOnce
        ? Promise.reject(new Error('too many commands are waiting to sign in'))
        : nameOfUser(uid).then(options.signIn)
    ).catch((error: unknown) => ({ error: messageOf(error) }));
    signingIn.delete(connection);
    try {
      writeSync(connection, JSON.stringify(answer));
    } catch {
      // The command has not waited.
    }
    closeSync(connection);
  }

  function hear(arrival: Arrival): void {
    const { kind, uid } = arrival;
    if (kind === 'sign-in') return void signIn(arrival);
    if (kind === 'overflow') {
      search ??= setTimeout(
        () => void admission.search().finally(() => (search = undefined)),
        SEARCH_AT_MOST_EVERY_MS,
      );
      return;
    }
    if (kind !== 'segment') refuse(uid, kind);
    else if (!admission.offer(arrival)) refuse(uid, 'ranks');
  }

  rmSync(socketIn(folder), { force: true });
  listenForRanks(nativeFolder, socketIn(folder), hear);
  // While the hub is away, what it last said holds.
  rollOut(readRollOut(folder));
  await admission.search();
  const timer = setInterval(() => void tellOfHost(), INVENTORY_EVERY_MS);
  return {
    uplink,
    user: user?.name,
    close() {
      clearInterval(timer);
      clearTimeout(search);
      rmSync(socketIn(folder), { force: true });
      runs.close();
    },
  };
}
