/** A cluster at a glance: each host by the worst of its jobs, and what the stuck jobs idle. */
import { keptWhile } from '../collections/memo.ts';
import type { FleetHost } from '../fleet/fleet-host.ts';
import { sortHosts } from '../formats/hostlist.ts';
import { countOf, formatDuration } from '../formats/units.ts';
import type { Job } from '../model/job.ts';
import { sumOf } from '../state/held-bytes.ts';
import { isLost, type RunState } from '../state/run-state.ts';
import { verdictOf, type Tone } from '../views/verdict.ts';
import { liveHangs } from './hangs.ts';

/** The worst first. `away`: its agent is. `idle`: it has none of the jobs that are shown. */
export const hostStates = [
  'stuck',
  'suspect',
  'failed',
  'away',
  'unknown',
  'unwatched',
  'advisory',
  'neutral',
  'healthy',
  'idle',
] as const;
export type HostMapState = (typeof hostStates)[number];

const MAX_CHOICES = 200;

export interface Idling {
  cores: number;
  /** For how long all of those cores have idled. It is 0 while some ranks still make calls. */
  idleMs: number;
}

/** A run that has not ended. */
export interface ClusterRun {
  id: string;
  name: string;
  owner: string;
  job: Job | null;
  tone: Tone;
  hosts: string[];
}

/** Null where none of its steps hangs. */
export function idlingOf(run: RunState): Idling | null {
  const hangs = isLost(run) ? [] : liveHangs(run);
  if (hangs.length === 0) return null;
  const still = hangs.some(({ idleMs }) => idleMs > 0) ? hangs.filter(({ idleMs }) => idleMs > 0) : hangs;
  return {
    cores: Math.max(1, Math.round(sumOf(still, ({ cores }) => cores))),
    idleMs: Math.floor(Math.min(...still.map(({ idleMs }) => idleMs)) / 1000) * 1000,
  };
}

const hostNamesOf = keptWhile(
  ({ hosts }: RunState) => hosts.map(({ name }) => name),
  ({ hosts }) => hosts.length,
);

export const clusterRun = keptWhile(describeRun, ({ seq }) => seq);

function describeRun(run: RunState): ClusterRun {
  const { meta, owner, job } = run;
  return {
    id: meta.id,
    name: meta.name,
    owner,
    job,
    tone: isLost(run) ? 'unknown' : verdictOf(run).tone,
    hosts: hostNamesOf(run),
  };
}

export interface HostMap {
  /** In the order of their numbers. */
  hosts: string[];
  /** A digit for each host: its state's place in `hostStates`. */
  states: string;
}

/** `fleet` is in the map's order. Only the `shown` ones of the runs colour hosts, but all add theirs, so that a filter moves none. */
export function hostMap(
  fleet: readonly Pick<FleetHost, 'name' | 'connected'>[],
  all: readonly ClusterRun[],
  shown: readonly ClusterRun[],
): HostMap {
  const [idle, away] = [hostStates.indexOf('idle'), hostStates.indexOf('away')];
  const { names, places } = layoutOf(fleet);
  const worst = Uint8Array.from(fleet.map(({ connected }) => (connected ? idle : away)));
  const others = new Map<string, number>();
  const colouring = new Set(shown);
  for (const run of all) {
    const state = colouring.has(run) ? hostStates.indexOf(run.tone) : idle;
    for (const name of run.hosts) {
      const place = places.get(name);
      if (place === undefined) others.set(name, Math.min(state, others.get(name) ?? state));
      else worst[place] = Math.min(state, worst[place] ?? state);
    }
  }
  if (others.size === 0) return { hosts: names, states: worst.join('') };
  const hosts = sortHosts([...names, ...others.keys()]);
  return { hosts, states: hosts.map((name) => others.get(name) ?? worst[places.get(name) ?? 0]).join('') };
}

const layoutOf = keptWhile(
  (fleet: readonly Pick<FleetHost, 'name'>[]) => {
    const names = fleet.map(({ name }) => name);
    return { names, places: new Map(names.map((name, place) => [name, place])) };
  },
  ({ length }) => length,
);

export function hostStateAt({ states }: Pick<HostMap, 'states'>, index: number): HostMapState {
  return hostStates[Number(states[index])] ?? 'unknown';
}

export type FilterChoices = Record<'owner' | 'account' | 'partition', string[]>;

/** What a filter can suggest. */
export function filterChoices(runs: readonly Pick<ClusterRun, 'owner' | 'job'>[]): FilterChoices {
  const names = (nameOf: (run: (typeof runs)[number]) => string | null | undefined): string[] =>
    [...new Set(runs.flatMap((run) => nameOf(run) || []))].toSorted().slice(0, MAX_CHOICES);
  return {
    owner: names(({ owner }) => owner),
    account: names(({ job }) => job?.account),
    partition: names(({ job }) => job?.partition),
  };
}

/** `512 cores have idled for 4 min`. */
export function describeIdling({ cores, idleMs }: Idling): string {
  if (idleMs === 0) return `It holds ${countOf(cores, 'core')}, and some of its ranks still make calls`;
  const shownMs = idleMs < 120_000 ? idleMs : idleMs - (idleMs % 60_000);
  return `${countOf(cores, 'core')} ${cores === 1 ? 'has' : 'have'} idled for ${formatDuration(shownMs)}`;
}
