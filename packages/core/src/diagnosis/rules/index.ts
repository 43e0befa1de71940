import { addressInvalid } from './address-invalid.ts';
import { collectiveMismatch } from './collective-mismatch.ts';
import { deadlock } from './deadlock.ts';
import { handshakeConflict } from './handshake-conflict.ts';
import { jobBlocked } from './job-blocked.ts';
import { messageMismatch } from './message-mismatch.ts';
import { messageMissing } from './message-missing.ts';
import { peerUnreachable } from './peer-unreachable.ts';
import { progressMissing } from './progress-missing.ts';
import { rankBusy } from './rank-busy.ts';
import { rankDied } from './rank-died.ts';
import { rankStopped } from './rank-stopped.ts';
import type { Rule } from './rule.ts';
import { teardownStall } from './teardown-stall.ts';
import { transportStall } from './transport-stall.ts';
import { windowDeadlock } from './window-deadlock.ts';

/** Where kinds overlap, the first rule that explains a cause wins. */
export const rules: readonly Rule[] = [
  rankDied,
  rankStopped,
  handshakeConflict,
  addressInvalid,
  peerUnreachable,
  progressMissing,
  transportStall,
  teardownStall,
  windowDeadlock,
  messageMismatch,
  collectiveMismatch,
  messageMissing,
  deadlock,
  jobBlocked,
  rankBusy,
];
