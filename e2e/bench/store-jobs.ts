/** The simulated jobs of a large site, and what a hub stores of each. */
import { gzipSync } from 'node:zlib';
import {
  formatHostlist,
  limits,
  searchTextOf,
  truncate,
  writeRecording,
  type RunListing,
  type RunState,
} from '@rankwatch/core';
import { ScriptedStep, seededRandom, TimedStep } from '@rankwatch/core/testing';
import { entryOf } from '../../apps/hub/src/runs/run-writer.ts';
import type { RunEntry } from '../../apps/hub/src/store/run-store.ts';
import { repeat } from './figures.ts';

export const SITE = { hosts: 10_000, users: 3000, accounts: 400, applications: 1500, coresPerHost: 64 };
export const DAY_MS = 86_400_000;

/** Each with its share of the jobs. */
const OUTCOMES = { healthy: 0.84, failed: 0.08, cancelled: 0.03, slow: 0.03, stuck: 0.02 };
export type Outcome = keyof typeof OUTCOMES;
const PROGRAMS = 'lmp vasp_std gmx_mpi wrf.exe cp2k.psmp pw.x simpleFoam namd3 nek5000 python3'.split(' ');
const PARTITIONS = ['batch', 'batch', 'batch', 'gpu', 'debug', 'bigmem'];

export const random = seededRandom(1);
export const below = (count: number): number => Math.floor(count * random());
/** The first few have the most. */
const skewed = (count: number): number => Math.floor(count * random() ** 3);
export const hostName = (index: number): string => `n${String(index % SITE.hosts).padStart(5, '0')}`;

function scripted(outcome: Outcome, size: number): RunState {
  if (outcome === 'stuck') {
    const [job, first] = [new ScriptedStep(size, 2), below(size - 1)];
    for (const [rank, r] of job.ranks.entries())
      if (rank === first || rank === first + 1) r.recv(rank === first ? first + 1 : first);
      else r.barrier();
    return job.confirm().reconcile().end('aborted', 1).run;
  }
  const slow = outcome === 'slow' ? below(size) : undefined;
  const job = new TimedStep(size, 2).pass(90, (rank) => (slow === undefined || rank === slow ? 0.95 : 0.3));
  if (outcome === 'failed') return job.end('failed', 1 + below(140)).run;
  return job.end(outcome === 'cancelled' ? 'aborted' : 'finished').run;
}

/** Real logs and rows, of a few small runs for each outcome. */
const templates = new Map<Outcome, { run: RunState; entry: RunEntry }[]>();
function templateOf(outcome: Outcome): { run: RunState; entry: RunEntry } {
  if (!templates.has(outcome)) {
    const made = [16, 32, 48, 64].map((size) => {
      const run = scripted(outcome, size);
      return { run, entry: { ...entryOf(run, 0), chunk: gzipSync(writeRecording(run, 0), { level: 1 }) } };
    });
    templates.set(outcome, made);
  }
  return templates.get(outcome)![below(4)]!;
}

export interface SiteJob {
  outcome: Outcome;
  hosts: string[];
  entry: RunEntry;
}

function drawOutcome(): Outcome {
  let left = random();
  for (const outcome in OUTCOMES) if ((left -= OUTCOMES[outcome as Outcome]) < 0) return outcome as Outcome;
  return 'healthy';
}

const hex = (): string =>
  below(2 ** 28)
    .toString(16)
    .padStart(7, '0');

/** Most have one host, and one in a thousand over 500. They take from 10 s to 2 days. */
export function siteJob(number: number, startedAt: number, now: number): SiteJob {
  const [user, outcome, firstHost] = [skewed(SITE.users), drawOutcome(), below(SITE.hosts)];
  const application = (7 * user + skewed(4)) % SITE.applications;
  const name = PROGRAMS[application % PROGRAMS.length]! + (application < 500 ? '' : `_v${application}`);
  const hostCount = Math.min(2048, Math.floor((1 - random()) ** -0.9));
  const hosts = repeat(hostCount, (index) => hostName(firstHost + index));
  const { run, entry } = templateOf(outcome);
  const owner = `user${user}`;
  const listing: RunListing = {
    ...entry.listing,
    id: `0${(hex() + hex()).slice(1)}`,
    name,
    owner,
    command: [`/home/${owner}/bin/${name}`, '-in', `case${below(1000)}.inp`],
    startedAt,
    endedAt: Math.min(now, startedAt + Math.floor(10_000 * 17_280 ** random())),
    hostlist: truncate(hostCount === 1 ? hosts[0]! : formatHostlist(hosts), limits.nameLength),
    job: {
      scheduler: 'slurm',
      id: String(4_000_000 + number),
      arrayIndex: null,
      name: `sim${below(100)}`,
      user: owner,
      account: `proj${user % SITE.accounts}`,
      partition: PARTITIONS[below(PARTITIONS.length)]!,
      cores: hostCount * SITE.coresPerHost,
    },
  };
  const named = { notes: [], hosts: hosts.map((host) => ({ name: host })) } as unknown as typeof run;
  const searchText = searchTextOf(named, listing);
  return { outcome, hosts, entry: { ...entry, listing, jobId: listing.job?.id, searchText } };
}
