/** Two stacks of one rank, taken at different times. They are two samples, and the sentence claims no more than those show. */
import { formatDuration } from '../formats/units.ts';
import type { Frame, Stack } from '../model/outside.ts';
import {
  callInPath,
  frameLabel,
  GAP_FRAME,
  isInCLibrary,
  offsetLabel,
  pathOf,
  programThreads,
} from './frames.ts';

/** Frames go from the outermost inwards. Those inside MPI are folded into the call, since a rank that waits spins through them. */
export interface ThreadComparison {
  tid: number;
  common: string[];
  /** What follows those in each stack. Null where that stack does not have the thread. */
  earlier: string[] | null;
  later: string[] | null;
  isSame: boolean;
}

export interface StackComparison {
  /** By the clock of the rank's host. */
  earlierMs: number;
  laterMs: number;
  /** Those that differ first. None if the two cannot be compared. */
  threads: ThreadComparison[];
  sentence: string;
}

export function compareStacks(one: Stack, other: Stack): StackComparison {
  const [earlier, later] = one.clockMs <= other.clockMs ? [one, other] : [other, one];
  const times = { earlierMs: earlier.clockMs, laterMs: later.clockMs };
  const obstacle = whyIncomparable(earlier, later);
  if (obstacle) return { ...times, threads: [], sentence: `These two cannot be compared: ${obstacle}.` };
  const tids = new Set([earlier, later].flatMap(programThreads).map(({ tid }) => tid));
  const threads = [...tids]
    .map((tid) => compareThread(tid, pathIn(earlier, tid), pathIn(later, tid)))
    .toSorted((a, b) => Number(a.isSame) - Number(b.isSame));
  return { ...times, threads, sentence: describe(threads, earlier, later) };
}

function whyIncomparable(earlier: Stack, later: Stack): string | undefined {
  const problem = earlier.problem ?? later.problem;
  if (problem !== null)
    return `the ${earlier.problem === null ? 'later' : 'earlier'} one was not taken, since ${problem}`;
  const lacking = earlier.missing?.frames ?? later.missing?.frames;
  return earlier.missing?.frames === later.missing?.frames ? undefined : `one lacks its ${lacking} frames`;
}

function pathIn({ threads }: Stack, tid: number): Frame[] | null {
  const thread = threads.find((each) => each.tid === tid);
  return thread ? pathOf(thread.frames) : null;
}

/** A deep stack keeps a fixed number of inner frames, and MPI's insides take more of those at one time than at another. */
function cutAlike(one: Frame[], other: Frame[]): [Frame[], Frame[]] {
  const gap = Math.max(...[one, other].map((path) => path.findIndex(({ name }) => name === GAP_FRAME.name)));
  const inner = Math.min(one.length, other.length) - gap - 1;
  if (gap === -1 || inner < 1) return [one, other];
  const cut = (path: Frame[]): Frame[] => [...path.slice(0, gap), GAP_FRAME, ...path.slice(-inner)];
  return [cut(one), cut(other)];
}

function compareThread(tid: number, one: Frame[] | null, other: Frame[] | null): ThreadComparison {
  const [earlier, later] = one && other ? cutAlike(one, other) : [one, other];
  const parting = (earlier ?? []).findIndex((frame, depth) => !isSameFrame(frame, later?.[depth]));
  const depth = parting === -1 ? (earlier?.length ?? 0) : parting;
  return {
    tid,
    common: (earlier ?? []).slice(0, depth).map(frameLabel),
    earlier: earlier?.slice(depth).map(placeLabel) ?? null,
    later: later?.slice(depth).map(placeLabel) ?? null,
    isSame: earlier?.length === depth && later?.length === depth,
  };
}

/** Without a source line, only the offset tells two places in one function apart. */
function placeLabel(frame: Frame): string {
  const isByOffset = frame.source === null && frame.offset !== undefined && !isInCLibrary(frame);
  return isByOffset ? offsetLabel(frame) : frameLabel(frame);
}

/** An MPI call's name is missing from some samples, which is no sign that the rank has moved. */
function isSameFrame(a: Frame, b: Frame | undefined): boolean {
  if (!b) return false;
  const calls = [callInPath([a]), callInPath([b])];
  return placeLabel(a) === placeLabel(b) || (calls.includes('inside MPI') && !calls.includes(undefined));
}

function describe(threads: ThreadComparison[], earlier: Stack, later: Stack): string {
  const lead = `The two stacks, ${formatDuration(later.clockMs - earlier.clockMs)} apart,`;
  const differing = threads.filter(({ isSame }) => !isSame).length;
  const hasCalled = earlier.ops !== later.ops;
  // A rank that the probe does not watch counts no calls.
  const calls = hasCalled
    ? ' The rank entered or left an MPI call between them.'
    : earlier.ops > 0
      ? ' No MPI call was seen to begin or end between them.'
      : '';
  if (differing > 0) {
    const where = threads.length > 1 ? ` in ${differing} of ${threads.length} threads` : '';
    return `${lead} differ${where}, so the rank ran.${calls} Two samples cannot tell work that will end from a loop that will not.`;
  }
  const reading = !hasCalled
    ? 'That fits a wait, but also a loop that was caught at the same place twice.'
    : `That fits a loop that comes back here${threads.length > 1 ? ', or a wait in one thread while another goes on' : ', and not one long wait'}.`;
  return `${lead} are at the same place.${calls} ${reading}`;
}
