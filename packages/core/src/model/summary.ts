import * as z from 'zod';
import { peerSchema, tagSchema } from './operation.ts';
import { countSchema, nameSchema, rankSchema } from './scalars.ts';

/** `unknown` comes first: a column of zeroes must not read as healthy. */
export const rankStates = [
  'unknown',
  'unwatched',
  'starting',
  'computing',
  'waiting',
  'polling',
  'finalizing',
  'finished',
  'stopped',
  'died',
  /** It keeps entering and leaving calls, and its agent does not say which. Only large steps report it; pages also show it for any rank that has just moved. */
  'running',
] as const;
export type RankState = (typeof rankStates)[number];

/** What an agent sends for every rank that changed. The call is the current one, or else the last. */
export const rankSummarySchema = z.object({
  rank: rankSchema,
  pid: z.uint32(),
  state: z.enum(rankStates),
  /** The operation counter. It changes whenever the rank enters or leaves a call, but not on an empty poll. */
  ops: countSchema,
  /** Calls that have returned. */
  completed: countSchema,
  /** The host's run clock when `ops` last changed. */
  sinceMs: countSchema,
  call: nameSchema.nullable(),
  peer: peerSchema,
  tag: tagSchema,
  bytes: countSchema.nullable(),
  site: nameSchema.nullable(),
  /** A hash of its library's name and its transport settings, or 0 until those are known. */
  setup: z.uint32().default(0),
});
export type RankSummary = z.infer<typeof rankSummarySchema>;

/** Of a rank of which only that it runs is told. */
export function asRunning({
  rank,
  pid,
  completed,
  sinceMs,
  setup,
}: Pick<RankSummary, 'rank' | 'pid' | 'completed' | 'sinceMs' | 'setup'>): RankSummary {
  return {
    rank,
    pid,
    state: 'running',
    ops: 0,
    completed,
    sinceMs,
    call: null,
    peer: null,
    tag: null,
    bytes: null,
    site: null,
    setup,
  };
}

/** It is between `MPI_Init` and `MPI_Finalize`, and nothing has stopped it. */
export function isActive(state: RankState): boolean {
  return state === 'running' || state === 'computing' || state === 'waiting' || state === 'polling';
}

export function isInsideMpi(state: RankState): boolean {
  return state === 'waiting' || state === 'polling' || state === 'finalizing';
}
