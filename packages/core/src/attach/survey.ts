/** Groups a job's ranks by what they do, and names the odd ones out. With no probe there are no counts, so nothing here is a finding. */
import { groupBy } from '../collections/memo.ts';
import { formatHostlist } from '../formats/hostlist.ts';
import { describeRetransmits, describeSystemCall } from '../formats/outside.ts';
import { nameRanks, sortRanks } from '../formats/ranks.ts';
import { capitalize } from '../formats/text.ts';
import { formatBytes } from '../formats/units.ts';
import { isUnanswered } from '../model/fabric.ts';
import { limits } from '../model/limits.ts';
import type { CodeRule } from '../model/run.ts';
import { callInPath, frameLabel, pathOf, programThreads } from '../stacks/frames.ts';
import { calledName, placeOf } from '../stacks/place.ts';
import { mergeStacks, type MergedStacks } from '../stacks/tree.ts';
import type { InspectedRank } from './inspection.ts';

const MAX_NOTES = 12;

export interface SurveyGroup {
  ranks: number[];
  hosts: string;
  /** `in MPI_Recv from main (app.c:17)`. */
  doing: string;
  /** Null where there is no stack to tell. */
  isInsideMpi: boolean | null;
}

/** What `attach --json` writes of one step. Scripts depend on it: add fields, never rename one. */
export interface Survey {
  schemaVersion: 1;
  /** Its id in the run, and the launcher's name for it. */
  step: string;
  launcherName: string;
  summary: string;
  worldSize: number;
  oddRanks: number[];
  /** Ranks that have ended, or are on hosts that were not asked. */
  unseenRanks: number[];
  /** The oddest first. */
  groups: SurveyGroup[];
  notes: string[];
  stacks: MergedStacks;
  ranks: InspectedRank[];
}

/** One for each MPI world. Steps with no MPI, such as an interactive shell, count only where there is no other. */
export function surveySteps(all: readonly InspectedRank[], isWhole = false, rule?: CodeRule): Survey[] {
  const names = new Intl.Collator('en', { numeric: true });
  const byName = all.toSorted((a, b) => names.compare(a.job, b.job) || a.rank - b.rank);
  const worlds = [...groupBy(byName, ({ job, size }) => `${job} ${size}`).values()];
  const withMpi = worlds.filter((ranks) => ranks.some(({ hasMpi }) => hasMpi));
  return (withMpi.length > 0 ? withMpi : worlds).map((ranks, index) =>
    surveyStep(ranks, String(index), isWhole, rule),
  );
}

function surveyStep(found: InspectedRank[], step: string, isWhole: boolean, rule?: CodeRule): Survey {
  // A host that was given under two names answers twice.
  const ranks = found.filter(({ rank }, index) => rank !== found[index - 1]?.rank);
  const worldSize = Math.min(ranks[0]?.size ?? 0, limits.ranks);
  const seen = new Set(ranks.map(({ rank }) => rank));
  const groups = groupsOf(ranks, rule);
  const odd = oddAmong(groups);
  return {
    schemaVersion: 1,
    step,
    launcherName: ranks[0]?.job ?? '',
    summary: summarize(groups, odd),
    worldSize,
    oddRanks: sortRanks(odd.flatMap((group) => group.ranks)),
    unseenRanks: Array.from({ length: worldSize }, (_, rank) => rank).filter((rank) => !seen.has(rank)),
    groups,
    notes: ranks.flatMap(socketNotes).slice(0, MAX_NOTES),
    stacks: mergeStacks(ranks, isWhole),
    ranks,
  };
}

function groupsOf(ranks: InspectedRank[], rule: CodeRule | undefined): SurveyGroup[] {
  const rankOn = (host: string) => (pid: number) =>
    ranks.find((each) => each.host === host && each.pid === pid)?.rank;
  const described = ranks.map((rank) => ({ ...rank, ...describe(rank, rankOn(rank.host), rule) }));
  return [...groupBy(described, ({ likeness }) => likeness).values()]
    .map((alike) => ({
      ranks: alike.map(({ rank }) => rank),
      hosts: formatHostlist(new Set(alike.map(({ host }) => host))),
      doing: alike[0]?.doing ?? '',
      isInsideMpi: alike[0]?.isInsideMpi ?? null,
    }))
    .toSorted(
      (a, b) =>
        Number(a.isInsideMpi !== false) - Number(b.isInsideMpi !== false) || a.ranks.length - b.ranks.length,
    );
}

/** Ranks that compute are alike wherever the look has caught them. */
function describe(
  rank: InspectedRank,
  rankOf: (pid: number) => number | undefined,
  rule: CodeRule | undefined,
): Pick<SurveyGroup, 'doing' | 'isInsideMpi'> & { likeness: string } {
  const { state, systemCall } = rank;
  const paths = programThreads(rank).map(({ frames }) => pathOf(frames));
  const [main = []] = paths;
  const call = callInPath(main);
  const place = placeOf(rank, rule);
  const library = place && calledName(place);
  const caller =
    (place?.frame.name || place?.frame.source || library ? place?.frame : undefined) ??
    main.findLast(({ source }) => source !== null) ??
    main.findLast(({ name, module }) => name !== null && module === main[0]?.module);
  const from = caller ? frameLabel(caller) : undefined;
  const where = library ? `${library} from ${from}` : from;
  const sleep =
    systemCall && (call === undefined || systemCall.file?.startsWith('/'))
      ? describeSystemCall(systemCall, rankOf)
      : undefined;
  const asleep = sleep ?? (state === 'io' ? 'in uninterruptible I/O' : undefined);
  const inCall =
    call === undefined
      ? undefined
      : library
        ? `in ${where}, ${inMpi(call)}`
        : `${inMpi(call)}${where ? ` from ${where}` : ''}`;
  const wouldShowMpi = main.length > 0 && rank.missing?.frames !== 'native';
  const outside = state === 'running' ? (wouldShowMpi ? 'computing' : 'running') : (asleep ?? 'asleep');
  const what =
    inCall === undefined
      ? `${state === 'stopped' ? 'outside MPI' : outside}${where ? `, in ${where}` : ''}`
      : [inCall, asleep].filter(Boolean).join(', ');
  const helper = call === undefined ? paths.map(callInPath).find(Boolean) : undefined;
  const doing = `${state === 'stopped' ? 'stopped by a signal, ' : ''}${what}${helper ? `, with another thread in ${helper}` : ''}`;
  const isComputing = call === undefined && state === 'running';
  return {
    doing,
    likeness: isComputing ? outside : `${doing} ${main.map(frameLabel).join()}`,
    isInsideMpi: state === 'stopped' ? false : wouldShowMpi ? call !== undefined : null,
  };
}

const inMpi = (call: string): string => (call.startsWith('MPI') ? `in ${call}` : call);

/** A few ranks outside MPI are what the rest wait for. Otherwise it is whoever is not with the majority. */
function oddAmong(groups: SurveyGroup[]): SurveyGroup[] {
  const count = (some: SurveyGroup[]): number => some.reduce((sum, { ranks }) => sum + ranks.length, 0);
  const outside = groups.filter(({ isInsideMpi }) => isInsideMpi === false);
  if (outside.length > 0 && 2 * count(outside) <= count(groups)) return outside;
  const [largest, next] = groups.toSorted((a, b) => b.ranks.length - a.ranks.length);
  if (!next) return [];
  if (largest?.ranks.length !== next.ranks.length) return groups.filter((group) => group !== largest);
  const pointToPoint = groups.filter(
    ({ doing }) => !/(^|, )in MPI_(Barrier|Finalize|All|Bcast|Reduce|Gather|Scatter)/.test(doing),
  );
  return pointToPoint.length > 0 ? pointToPoint : groups;
}

function summarize(groups: SurveyGroup[], odd: SurveyGroup[]): string {
  const tell = ({ ranks, hosts, doing }: SurveyGroup): string =>
    `${nameRanks(ranks)} on ${hosts} ${ranks.length === 1 ? 'is' : 'are'} ${doing}`;
  const [first] = odd.length > 0 ? odd : groups;
  if (!first) return 'No rank was found.';
  if (odd.length === 0) return `No rank stands out: ${tell(first)}.`;
  const rest = odd.slice(1).flatMap(({ ranks }) => ranks);
  return `${capitalize(tell(first))}${rest.length > 0 ? `; ${nameRanks(rest)} ${rest.length === 1 ? 'stands' : 'stand'} out too` : ''}.`;
}

function socketNotes({ rank, sockets }: InspectedRank): string[] {
  return sockets.flatMap((socket) => {
    if (isUnanswered(socket))
      return `Rank ${rank}'s socket to ${socket.remoteAddress} ${describeRetransmits(socket)}: the network is losing packets.`;
    return socket.unreadBytes > 0 && socket.state === 'established'
      ? `Rank ${rank} has not read ${formatBytes(socket.unreadBytes)} from ${socket.remoteAddress}.`
      : [];
  });
}
