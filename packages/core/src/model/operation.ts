import * as z from 'zod';
import { countSchema, nameSchema, rankSchema } from './scalars.ts';

/** Stands for `MPI_ANY_SOURCE` as a peer and `MPI_ANY_TAG` as a tag, whatever the library's values. */
export const ANY = -1;

export const peerSchema = z.union([rankSchema, z.literal(ANY)]).nullable();
export const tagSchema = z.int32().min(ANY).nullable();

/** One thing a rank asked MPI to do. */
export const operationSchema = z.object({
  kind: z.enum([
    /** A standard or ready send: the library may buffer it and return early. */
    'send',
    'synchronous-send',
    'buffered-send',
    'receive',
    'probe',
    'collective',
    /** `sequence` is that of the `_init` call, and `tag` counts the starts. */
    'persistent-collective',
    /** A wait or test: what it waits for is in the rank's requests. */
    'requests',
    /** On a window, towards `peer`, or with `ANY` towards all of its open epochs' targets. */
    'one-sided',
    /** The wait for the origins of a window's exposure epoch. */
    'exposure',
    /** A call whose partners the probe cannot tell. */
    'opaque',
  ]),
  call: nameSchema,
  /** A communicator's identity, equal on all its members. */
  comm: nameSchema.nullable(),
  /** A world rank. For a collective, its root. */
  peer: peerSchema,
  tag: tagSchema,
  bytes: countSchema.nullable(),
  /** A collective's number on its communicator, or a send's number on its channel, from 1. */
  sequence: countSchema,
  /** Whom a collective cannot return without, in any library. `lower` is the members before it, as in a scan. */
  needs: z.enum(['all', 'root', 'lower', 'nobody']).catch('nobody'),
  /** `file.c:12`, or a function or module where there is no debug information. */
  site: nameSchema.nullable(),
});
export type Operation = z.infer<typeof operationSchema>;

export function isSend(operation: Operation): boolean {
  const { kind } = operation;
  return kind === 'send' || kind === 'synchronous-send' || kind === 'buffered-send';
}
