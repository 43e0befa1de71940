/** A rank's MPI call as its author would name it, where a library has made that call for the program. */
import { truncate } from '../formats/text.ts';
import { limits } from '../model/limits.ts';
import type { Stack } from '../model/outside.ts';
import { currentDetail, currentStack, type StepState } from '../state/step-state.ts';
import { offsetLabel } from './frames.ts';
import { calledName, placeOf, type Place } from './place.ts';

/** `H5Dwrite` at `dump.c:14`. */
export interface ProgramCall {
  call: string;
  site: string;
}

interface MpiCall {
  call: string | null;
  site: string | null;
  isPoll?: boolean;
}

const placesByStack = new WeakMap<Stack, Map<number, Place | undefined>>();

/** Null unless the rank's own stack shows it, and where the program has called MPI itself. */
export function programCallOf(step: StepState, rank: number): ProgramCall | null {
  const stack = currentStack(step, rank);
  if (!stack) return null;
  const mpiCall = {
    call: step.ranks.call(rank),
    site: step.ranks.site(rank),
    isPoll: step.ranks.state(rank) === 'polling',
  };
  // A summary is of the first thread that is in MPI.
  const speaker = currentDetail(step, rank)?.threads.find(({ state }) => state !== 'outside');
  return programCallOfThread(step, stack, speaker?.tid ?? stack.threads[0]?.tid ?? 0, mpiCall);
}

export function programCallOfThread(
  { run }: StepState,
  stack: Stack,
  tid: number,
  mpiCall: MpiCall,
): ProgramCall | null {
  const places = placesByStack.get(stack) ?? new Map<number, Place | undefined>();
  placesByStack.set(stack, places);
  if (!places.has(tid)) places.set(tid, placeOf(stack, run.meta.codeRule, tid));
  const place = places.get(tid);
  return place ? programCallAt(place, mpiCall) : null;
}

function programCallAt(place: Place, mpiCall: MpiCall): ProgramCall | null {
  const { frame, called, isInMpi, isDirect } = place;
  // A loop may be caught between two polls, and then counts only if it is in the library that makes them.
  const isInLoop = mpiCall.isPoll && called?.module && mpiCall.site?.includes(`${called.module}+0x`);
  if (!(isInMpi || isInLoop) || mpiCall.call === null || (isDirect && mpiCall.site !== null)) return null;
  const name = calledName(place);
  // mpi4py's `Comm.Recv` says no more than MPI_Recv.
  const isSameName = name?.toLowerCase().endsWith(mpiCall.call.toLowerCase().replace(/^mpi_/, '.'));
  const call = name && !isSameName ? name : mpiCall.call;
  const site = frame.source ?? truncate(offsetLabel(frame), 2 * limits.nameLength);
  return call === mpiCall.call && site === mpiCall.site ? null : { call, site };
}
