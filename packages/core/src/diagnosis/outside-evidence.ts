/** Evidence that any rule may add: what the kernel and the stacks say of some ranks. */
import { groupBy, remember } from '../collections/memo.ts';
import { describeMount, describeSystemCall } from '../formats/outside.ts';
import { nameRanks, sortRanks } from '../formats/ranks.ts';
import { capitalize, truncate } from '../formats/text.ts';
import { shownIn, type Evidence } from '../model/finding.ts';
import type { SystemCall } from '../model/outside.ts';
import type { Outline } from '../model/outline.ts';
import { frameLabel, programThreads } from '../stacks/frames.ts';
import { describeMissingFrames } from '../stacks/missing-frames.ts';
import { isInSharedObject, isPythonFrame } from '../stacks/own-code.ts';
import { calledName, pathToPlace, placeOf } from '../stacks/place.ts';
import { currentStack, hostOf, latestTraits } from '../state/step-state.ts';
import { whyUnprovable } from './gaps.ts';
import type { Observation } from './observation.ts';
import { callAt } from './phrases.ts';

const MAX_CITED = 4;
const INNERMOST_FRAMES = 4;

/** One line for each distinct sentence, with the ranks that share it folded together. */
function fold(ranks: readonly number[], sentencesOf: (rank: number) => string[]): Evidence[] {
  const said: { rank: number; text: string }[] = [];
  for (const rank of ranks) {
    const sentences = sentencesOf(rank);
    for (const text of sentences.length > 1 ? new Set(sentences) : sentences) said.push({ rank, text });
  }
  return [...groupBy(said, ({ text }) => text)].slice(0, MAX_CITED).map(([text, alike]) => {
    const group = alike.map(({ rank }) => rank);
    return { text: truncate(`${capitalize(nameRanks(group))}: ${text}.`, 2000), ranks: group };
  });
}

/** Returns a search for the rank that has some pid on another rank's host. */
export function createRankFinder(
  observation: Observation,
): (near: number, pid: number) => number | undefined {
  const { step } = observation;
  const nameOf = (rank: number, pid: number): string => `${hostOf(step, rank)?.index} ${pid}`;
  let processes: Map<string, number> | undefined;
  return (near, pid) => {
    processes ??= new Map(observation.ranks().map((rank) => [nameOf(rank, step.ranks.get(rank).pid), rank]));
    return processes.get(nameOf(near, pid));
  };
}

/** What the ranks' threads sleep in, and for a rank that is blocked, the child that it waits for and the file's mount. */
export function citeSystemCalls(observation: Observation, ranks: readonly number[]): Evidence[] {
  const findRank = createRankFinder(observation);
  const sentencesOf = (rank: number): string[] => {
    const { outsideThreads, systemCalls, blocked } = observation.tables(rank)?.detail ?? {};
    const describe = (call: SystemCall): string => describeSystemCall(call, (pid) => findRank(rank, pid));
    const idlers = new Set(outsideThreads?.filter(({ usesMpi }) => !usesMpi).map(({ tid }) => tid));
    const own = (systemCalls ?? [])
      .filter(
        ({ tid, file, holder }) =>
          tid !== blocked?.call?.tid && (!idlers.has(tid) || file?.startsWith('/') || holder),
      )
      .map(describe);
    if (!blocked?.call) return own;
    const { call, child } = blocked;
    return [`${child ? `its child, pid ${child.pid} (${child.program}), is ` : ''}${describe(call)}`, ...own];
  };
  // Like ranks say the same, unless they wait for a lock, whose holder each finds on its own host.
  const ofOutline = new Map<Outline, string[]>();
  const calls = fold(ranks, (rank) => {
    const outline = observation.outline(rank);
    const hasHolder =
      outline?.shared.blocked?.call?.holder ?? outline?.shared.systemCalls?.some(({ holder }) => holder);
    return outline && !hasHolder ? remember(ofOutline, outline, () => sentencesOf(rank)) : sentencesOf(rank);
  });
  const mounts = fold(ranks, (rank) => {
    const mount = observation.traits(rank)?.blocked?.mount;
    return mount ? [`the file's path is on the mount ${describeMount(mount)}`] : [];
  });
  return [...calls, ...mounts];
}

export function citeStacks({ step }: Observation, ranks: readonly number[]): Evidence[] {
  const cited = fold(ranks, (rank) => {
    const stack = currentStack(step, rank);
    if (stack?.problem) return [`no stack, since ${stack.problem}`];
    if (!stack) return [];
    const paths = programThreads(stack).map((thread) => pathToPlace(stack, step.run.meta.codeRule, thread));
    return paths
      .filter((path) => path.length > 0)
      .map((path) => `in ${path.slice(-INNERMOST_FRAMES).map(frameLabel).toReversed().join(', from ')}`);
  });
  return shownIn('stacks', cited);
}

/** Without them, a finding cannot give the script's line. */
export function citeMissingFrames({ step }: Observation): Evidence[] {
  const stacks = [...step.stacks.keys()].flatMap((rank) => currentStack(step, rank) ?? []);
  return shownIn('stacks', describeMissingFrames(stacks).slice(0, MAX_CITED));
}

/**
 * `, in dgemm_ from solve (solve.c:14),` for ranks outside MPI whose stacks show them in a library or in Python. A program's own
 * loop is caught at any of its lines, so that is left to the evidence.
 */
export function outsideClause({ step }: Observation, ranks: readonly number[]): string {
  const seen = ranks.flatMap((rank) => {
    const stack = currentStack(step, rank);
    const place = stack && placeOf(stack, step.run.meta.codeRule);
    if (!place || place.isInMpi) return [];
    const [{ frame }, called] = [place, calledName(place)];
    if (called) return { rank, text: `${called} from ${frameLabel(frame)}` };
    const isTelling = frame.name !== null && (isPythonFrame(frame) || isInSharedObject(frame));
    return isTelling ? { rank, text: frameLabel(frame) } : [];
  });
  const [first] = seen;
  if (!first) return '';
  const alike = seen.filter(({ text }) => text === first.text).map(({ rank }) => rank);
  return `, ${alike.length < ranks.length ? `${nameRanks(alike)} ` : ''}in ${first.text},`;
}

/** An error path that leaves the others waiting starts with one of these. */
export function citeFailedCalls(observation: Observation, ranks: readonly number[]): Evidence[] {
  return fold(ranks, (rank) => {
    const failure = latestTraits(observation.step, rank)?.failure;
    return failure
      ? [`${callAt(failure.operation)} failed with ${failure.text || `error ${failure.code}`}`]
      : [];
  });
}

/** One line, for the first reason that any of these ranks has. A gap never closes, so old tables count. */
export function citeGaps({ step }: Observation, ranks: readonly number[]): Evidence[] {
  const reasonOf = (rank: number): string | undefined => {
    const detail = latestTraits(step, rank);
    return detail && whyUnprovable(detail);
  };
  const unprovable = sortRanks(ranks.filter((rank) => reasonOf(rank) !== undefined));
  const reason = unprovable[0] === undefined ? undefined : reasonOf(unprovable[0]);
  if (!reason) return [];
  const alike = unprovable.filter((rank) => reasonOf(rank) === reason);
  return [{ text: `No proof can rest on ${nameRanks(alike)}: ${reason}.`, ranks: alike }];
}
