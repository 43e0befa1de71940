import { MemberIndex } from '../diagnosis/members.ts';
import type { Communicator } from '../model/detail.ts';
import type { StepState } from '../state/step-state.ts';

/** A communicator's world ranks in its own order, or null unless all of them are known. */
export function joinedMembers(step: StepState, communicator: Communicator): number[] | null {
  const members = new MemberIndex(step).of(communicator);
  return members?.unknownCount === 0 ? members.known : null;
}
