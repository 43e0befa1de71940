import type { CopiedEvents, PassRequest } from '@rankwatch/coordinator';
import type { Diagnosis, RunMeta } from '@rankwatch/core';

export type CopyRequest =
  | { type: 'open'; meta: RunMeta }
  | { type: 'take'; events: CopiedEvents }
  | { type: 'diagnose'; request: PassRequest }
  | { type: 'close' };

export type ToThread = CopyRequest & { copy: number };

/** One answers each `diagnose`, in order. */
export type FromThread = { diagnosis: Diagnosis } | { problem: string };
