/** Tells the first death from those that followed it. Only one host's deaths can be ordered by time; across hosts their manner must do. */
import { groupBy } from '../collections/memo.ts';
import { isCrash } from '../formats/outside.ts';
import type { Traits } from '../model/detail.ts';
import type { Death } from '../model/outside.ts';
import { latestDeath, latestTraits, type StepState } from '../state/step-state.ts';

/** A launcher learns of a crash when the rank's sockets close, and its victims may be gone before a large rank is. */
const OVERTAKEN_WITHIN_US = 100_000;
/** A crash in the rank's own code follows from no other death, so it may take as long to end as a busy host makes it. */
const OWN_CRASH_WITHIN_US = 5_000_000;
const UNKNOWN: Death = { how: 'unknown', code: null, signal: null, atUs: null };

export interface Dead {
  rank: number;
  death: Death;
  detail: Traits | undefined;
}

export interface Deaths {
  all: Dead[];
  /** Several where they cannot be ordered. None where the job was only cancelled. */
  first: Dead[];
  later: Dead[];
  isCertain: boolean;
}

function deadRanks(step: StepState): Dead[] {
  const dead: Dead[] = [];
  for (let rank = 0; rank < step.ranks.size; rank++) {
    const detail = latestTraits(step, rank);
    const death = latestDeath(step, rank) ?? (step.ranks.state(rank) === 'died' ? UNKNOWN : undefined);
    if (death) dead.push({ rank, death, detail });
  }
  return dead;
}

export const isOwnDoing = ({ death }: Dead): boolean =>
  death.how !== 'unknown' && (death.how !== 'signalled' || isCrash(death.signal));

const hasLostPeer = (detail: Traits | undefined): boolean =>
  detail?.connections?.some(({ meaning }) => meaning === 'lost') ?? false;

const isInOwnCode = ({ detail }: Dead): boolean =>
  detail !== undefined && !detail.failure && detail.threads.every(({ state }) => state === 'outside');

/** Losing a peer makes libraries fail calls, raise errors and assert. */
function mayBeConsequence({ death, detail }: Dead): boolean {
  const isInsideMpi = detail?.threads.some(({ state }) => state !== 'outside') ?? true;
  return (
    hasLostPeer(detail) ||
    !!detail?.failure ||
    death.how === 'fatal-error' ||
    (isInsideMpi && ['SIGABRT', 'SIGPIPE'].includes(death.signal ?? ''))
  );
}

export function deathsOf(step: StepState): Deaths {
  const dead = deadRanks(step);
  const byHost = groupBy(dead, ({ rank }) => step.ranks.hostIndex(rank));
  const leaders = [...byHost.values()].flatMap(firstOnHost);
  const own = leaders.filter(isOwnDoing);
  const killed = leaders.filter(({ death }) => death.how === 'unknown' || death.signal === 'SIGKILL');
  const awaited = new Set(own.map(({ rank }) => step.ranks.get(rank).peer));
  // A cancelled job's ranks all get the same request to end.
  const bySignal = groupBy(dead, ({ death }) => death.signal);
  const isAlone = ({ death }: Dead): boolean =>
    step.ranks.size > 1 && bySignal.get(death.signal)?.length === 1;
  const tiers = [
    own.filter((each) => !mayBeConsequence(each)),
    own.length > 0 ? [...own, ...killed.filter(({ rank }) => awaited.has(rank))] : [],
    killed,
    leaders.filter(isAlone),
  ];
  const first = tiers.find((tier) => tier.length > 0) ?? [];
  const isLate = ({ rank, death }: Dead): boolean =>
    (byHost.get(step.ranks.hostIndex(rank)) ?? []).some(
      (other) => (death.atUs ?? 0) - (other.death.atUs ?? Infinity) >= OVERTAKEN_WITHIN_US,
    );
  const isCertain =
    first.length === 1 &&
    first.every((each) => isOwnDoing(each) && !isLate(each)) &&
    (first === tiers[0] || leaders.length === 1);
  const chosen = new Set(first);
  return { all: dead, first, later: dead.filter((each) => !chosen.has(each)), isCertain };
}

function firstOnHost(dead: Dead[]): Dead[] {
  const untimed = dead.filter(({ death }) => death.atUs === null);
  const timed = dead
    .filter(({ death }) => death.atUs !== null)
    .toSorted((a, b) => (a.death.atUs ?? 0) - (b.death.atUs ?? 0));
  const [earliest] = timed;
  if (!earliest) return untimed;
  const isOvertaken = (each: Dead): boolean =>
    isCrash(each.death.signal) &&
    !hasLostPeer(each.detail) &&
    (each.death.atUs ?? 0) - (earliest.death.atUs ?? 0) <
      (isInOwnCode(each) ? OWN_CRASH_WITHIN_US : OVERTAKEN_WITHIN_US);
  return [
    ...untimed,
    isOwnDoing(earliest) && !hasLostPeer(earliest.detail) ? earliest : (timed.find(isOvertaken) ?? earliest),
  ];
}
