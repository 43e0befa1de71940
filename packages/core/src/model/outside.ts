/** What the agent sees of a rank and its host from outside. */
import * as z from 'zod';
import { limits } from './limits.ts';
import { countSchema, nameSchema, rankSchema, textSchema, listOf } from './scalars.ts';

/** An application thread that is in no MPI call, as the kernel sees it. */
export const outsideThreadSchema = z.object({
  tid: z.uint32(),
  /** `locked` covers mutexes, condition variables and joins; `io` is uninterruptible sleep. */
  activity: z.enum(['running', 'locked', 'io', 'sleeping']),
  /** It is the main thread, or has called MPI before. */
  usesMpi: z.boolean(),
});
export type OutsideThread = z.infer<typeof outsideThreadSchema>;

/** What a thread sleeps in. */
export const systemCallSchema = z.object({
  tid: z.uint32(),
  name: nameSchema,
  file: nameSchema.nullable(),
  /** Of the lock that it waits for: a process for a file's, and another of its threads for a mutex. */
  holder: z.object({ kind: z.enum(['process', 'thread']), id: z.uint32(), program: nameSchema }).nullable(),
});
export type SystemCall = z.infer<typeof systemCallSchema>;

const mountSchema = z.object({ point: nameSchema, type: nameSchema, source: nameSchema });
export type Mount = z.infer<typeof mountSchema>;

/** The rank sleeps on a file, lock, pipe or socket, with no time limit, and neither it nor a child of it works or moves bytes. */
export const blockedSchema = z.object({
  /** The thread whose sleep best explains it. */
  tid: z.uint32(),
  /** Null in a page fault. */
  call: systemCallSchema.nullable(),
  /** Set where that thread is a child's. */
  child: z.object({ pid: z.uint32(), program: nameSchema }).nullable(),
  mount: mountSchema.nullable(),
  /** It has been so for the run's stall limit. */
  isOverdue: z.boolean(),
});
export type Blocked = z.infer<typeof blockedSchema>;

export const deathSchema = z.object({
  /** `aborted` is `MPI_Abort`, and `fatal-error` the library ending the job. */
  how: z.enum(['exited', 'aborted', 'fatal-error', 'signalled', 'unknown']),
  code: z.int32().nullable(),
  signal: nameSchema.nullable(),
  /** By its host's own clock, so it orders only that host's deaths. Null where the agent came too late. */
  atUs: countSchema.nullable(),
});
export type Death = z.infer<typeof deathSchema>;

const frameSchema = z.object({
  /** Null where the file has no name for it. */
  name: nameSchema.nullable(),
  /** The file's name, without its folder. */
  module: nameSchema.nullable(),
  /** `halo.c:17`. */
  source: nameSchema.nullable(),
  /** The same in full. The path is relative where the compiler recorded no folder. */
  sourcePath: textSchema.optional(),
  line: z.uint32().optional(),
  /** The file's path, as the rank sees it. Python's frames have no file. */
  modulePath: textSchema.optional(),
  /** Kept with the offset where there is no source, so that it can be found later. */
  buildId: nameSchema.optional(),
  /** From the start of the file in memory to just past its instruction, as for a return address. */
  offset: countSchema.optional(),
});
export type Frame = z.infer<typeof frameSchema>;
/** What a file's symbols say of an address. */
export type SourceFrame = Pick<Frame, 'name' | 'source' | 'sourcePath' | 'line'>;

/** The uncaught exception on which a Python rank exits. */
export const pythonExceptionSchema = z.object({
  type: nameSchema,
  /** The program's own text, which may hold anything. Null where it is empty, or was not taken. */
  message: textSchema.nullable(),
  /** Its traceback, innermost first. */
  frames: listOf(frameSchema, limits.stackFrames),
});
export type PythonException = z.infer<typeof pythonExceptionSchema>;

export const stackSchema = z.object({
  rank: rankSchema,
  /** The rank's operation counter, and its host's run clock, when it was taken. */
  ops: countSchema,
  clockMs: countSchema,
  /** The main thread first, and in each the innermost frame first. */
  threads: listOf(
    z.object({ tid: z.uint32(), frames: listOf(frameSchema, limits.stackFrames) }),
    limits.stackThreads,
  ),
  /** Why there are none, as a clause. */
  problem: textSchema.nullable(),
  /** Of a process that runs Python: the kind of frames that could not be had, and why, as a clause. */
  missing: z.object({ frames: z.enum(['Python', 'native']), reason: textSchema }).optional(),
});
export type Stack = z.infer<typeof stackSchema>;

export const machineSchema = z.object({
  kernel: nameSchema,
  /** Of rankwatch. */
  version: nameSchema,
  /** Its processors and adapters, with no name or number of its own, so that like hosts read alike. */
  hardware: textSchema.default(''),
  /** Of those adapters. */
  drivers: textSchema.default(''),
  firmware: textSchema.default(''),
  /** Its IP addresses, by which connections are joined to it. */
  addresses: listOf(nameSchema, limits.addressesPerHost),
  /** Which interface has each of them. */
  interfaces: listOf(z.object({ name: nameSchema, ip: nameSchema }), limits.addressesPerHost).default([]),
  /** What has changed on its ports since its ranks began their current waits, as clauses. */
  portChanges: listOf(nameSchema, limits.portChanges),
});
export type Machine = z.infer<typeof machineSchema>;
