/** What a process with many runs gives their coordinators, so that no diagnosis holds up its agents and its pages. */
import type { Diagnosis, RunEvent, RunMeta } from '@rankwatch/core';

export interface DiagnosisPort {
  /** Calls `pass` soon, between I/O, and once however often it is given until then. Urgent ones go first. */
  schedule(pass: () => void, isUrgent: boolean): void;
  /** A run on another thread, with no events yet. Without this, large steps are scheduled like small ones. */
  openCopy?: ((meta: RunMeta) => RemoteCopy) | undefined;
}

/** Events that came while one observation round was the latest that had been asked for. */
export interface CopiedEvents {
  round: number;
  /** Outlines are shared objects, which no other thread can have, so they go as JSON. */
  events: (RunEvent | string)[];
}

export interface PassRequest {
  step: string;
  round: number;
  /** Of each host, by its index. */
  answered: number[];
}

/** A `RunCopy` elsewhere. What it is given arrives in order. */
export interface RemoteCopy {
  take(events: CopiedEvents): void;
  /** Rejects if the copy is gone, as with its thread. */
  diagnose(request: PassRequest): Promise<Diagnosis>;
  close(): void;
}
