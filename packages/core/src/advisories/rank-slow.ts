/** Some ranks have far more useful time than the rest, who wait for them. */
import { agree, callAt, subject } from '../diagnosis/phrases.ts';
import { sortRanks } from '../formats/ranks.ts';
import { formatCount, formatDuration, formatPercent } from '../formats/units.ts';
import type { Advice } from '../model/advisory.ts';
import { shownIn, type Evidence } from '../model/finding.ts';
import { ranksSharingCpus } from '../time/shared-cpus.ts';
import type { StepTime } from '../time/step-time.ts';
import { findStragglers, type Stragglers } from '../time/stragglers.ts';
import { meanOver, rankCountOf, sumColumns, sumOver } from '../time/window.ts';
import type { Work } from '../time/work.ts';
import { linkSlow } from './link-slow.ts';
import { slowCause } from './slow-cause.ts';

/** Below this, the others' useful time is too near to nothing for a ratio. */
const LEAST_USEFUL = 0.02;

export function* rankSlow(time: StepTime): Work<Advice[]> {
  const found = withoutSharedCpus(time, yield* findStragglers(time));
  if (!found) return [];
  const { slow, others, window } = found;
  yield* sumColumns(window);
  const culprits = sortRanks(slow.map(({ rank }) => rank));
  const [own, theirs] = [slow, others].map((ranks) => meanOver(ranks, ({ useful }) => useful));
  // The others would wait much as they do without these ranks, which wait for the link too.
  if (meanOver(slow, (rank) => rank.waiting) > (own ?? 0) - (theirs ?? 0) && linkSlow(time).length > 0)
    return [];
  const waiting = formatPercent(meanOver(others, (rank) => rank.waiting));
  yield;
  const cause = slowCause(time.step, found);
  yield;
  const extent =
    (theirs ?? 0) < LEAST_USEFUL
      ? `${agree(culprits, 'does', 'do')} nearly all of the work`
      : `${agree(culprits, 'takes', 'take')} ${((own ?? 0) / (theirs ?? 1)).toFixed(1)} times as long as the rest between MPI calls`;
  const cost =
    rankCountOf(others) === 1
      ? `the other rank waits ${waiting} of the time`
      : `the other ${formatCount(rankCountOf(others))} ranks wait ${waiting} of the time`;
  const shares = `Useful time, outside MPI, over the last ${formatDuration(window.elapsedMs)}: ${formatPercent(own ?? 0)} against ${formatPercent(theirs ?? 0)} for the rest.`;
  return [
    {
      kind: 'rank-slow',
      culprits,
      hosts: cause.hosts,
      summary: `${subject(time, culprits)} ${extent}${cause.clause}, so ${cost}.`,
      evidence: shownIn('time', [
        { text: shares, ranks: culprits },
        ...cause.evidence,
        ...waitingPlace(found),
      ]),
      nextStep: cause.nextStep,
    },
  ];
}

/** One cause is told once, and `cpu-shared` says more. */
function withoutSharedCpus(time: StepTime, found: Stragglers | undefined): Stragglers | undefined {
  if (!found) return undefined;
  const sharing = ranksSharingCpus(time);
  const slow = found.slow.filter(({ rank }) => !sharing.has(rank));
  return slow.length > 0 ? { ...found, slow } : undefined;
}

function waitingPlace({ window }: Stragglers): Evidence[] {
  const [top] = window.places().toSorted((a, b) => b.waitingMs - a.waitingMs);
  const allMs = sumOver(
    window.hosts.flatMap((host) => host.groupsBy('samples', 'runningMs')),
    ({ waiting, runningMs }) => waiting * runningMs,
  );
  if (!top || top.waitingMs === 0) return [];
  const share = formatPercent(Math.min(1, top.waitingMs / allMs));
  return [{ text: `${share} of the waiting is in ${callAt(top)}.`, ranks: [] }];
}
