/**
 * The files through which an agent and a job's own `watch` talk. Files outlast a restart of either, and reach a
 * compute node that can reach no hub.
 */
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import {
  factSchema,
  jobSpecSchema,
  outputSchema,
  parseAs,
  limits,
  rankDetailSchema,
  rankSchema,
  runMetaSchema,
  samplesSchema,
  stackSchema,
  ticketSchema,
} from '@rankwatch/core';
import * as z from 'zod';
import type { RunFeed } from '../uplink/run-feed.ts';

const ORDER = 'order.json';
const STATUS = 'status.json';
const WISHES = 'wishes.json';

const orderSchema = z.object({ meta: runMetaSchema, spec: jobSpecSchema });
export type JobOrder = z.infer<typeof orderSchema>;

const statusSchema = z.object({
  /** Rises with every writing, so that a file that stands still shows. */
  beat: z.number(),
  isOver: z.boolean(),
  seq: z.number(),
  facts: z.array(factSchema),
  hosts: z.array(
    samplesSchema.omit({ answered: true }).extend({
      name: z.string(),
      silent: z.boolean(),
      details: z.array(rankDetailSchema),
      stacks: z.array(stackSchema),
    }),
  ),
  output: outputSchema.optional(),
  ticket: ticketSchema.optional(),
});
export type JobStatus = z.infer<typeof statusSchema>;

/** What the hub's viewers ask of the job. Stacks are taken once for each `stacksAskedAt`. */
const wishesSchema = z.object({
  focus: z.array(rankSchema).max(limits.focusedRanks),
  stacks: z.array(rankSchema).max(limits.stacksPerRequest),
  stacksAskedAt: z.number(),
});
export type Wishes = z.infer<typeof wishesSchema>;

export function writeOrder(folder: string, order: JobOrder): void {
  mkdirSync(folder, { mode: 0o700 });
  writeFileSync(path.join(folder, ORDER), JSON.stringify(order));
}

export function readOrder(folder: string): JobOrder {
  return parseAs(orderSchema, JSON.parse(readFileSync(path.join(folder, ORDER), 'utf8')), "the job's order");
}

export function writeStatus(folder: string, feed: RunFeed, isOver: boolean): void {
  const { world, ticket } = feed;
  const hosts = [...feed.relayed].map(([name, host]) => {
    const { clockMs, silent } = host;
    return { name, world, clockMs, silent, ...host.changesAfter(0) };
  });
  const status: JobStatus = {
    beat: performance.now(),
    isOver,
    ...feed.factsAfter(0),
    hosts,
    output: feed.output?.value,
    ticket,
  };
  replace(path.join(folder, STATUS), status);
}

export const writeWishes = (folder: string, wishes: Wishes): void =>
  replace(path.join(folder, WISHES), wishes);

/** Nothing until the job has started. */
export const readStatus = (folder: string): Promise<JobStatus | undefined> =>
  readIfThere(folder, STATUS, statusSchema);

export const readWishes = (folder: string): Promise<Wishes | undefined> =>
  readIfThere(folder, WISHES, wishesSchema);

function replace(file: string, value: unknown): void {
  writeFileSync(`${file}.new`, JSON.stringify(value));
  renameSync(`${file}.new`, file);
}

async function readIfThere<Value>(
  folder: string,
  name: string,
  schema: z.ZodType<Value>,
): Promise<Value | undefined> {
  try {
    // NFS trusts its cache of a folder until the folder is opened.
    if (!(await readdir(folder)).includes(name)) return undefined;
    return schema.parse(JSON.parse(await readFile(path.join(folder, name), 'utf8')));
  } catch {
    return undefined;
  }
}
